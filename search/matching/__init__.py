"""Which rows a query matches, for one viewer."""
