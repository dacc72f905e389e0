"""Items as other programs read them: the item format, and CSV."""
