"""How rows get from SQL into the index."""
