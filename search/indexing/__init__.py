"""From rows in SQL to the sets that they belong in."""
