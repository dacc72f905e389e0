"""The search page and its views of a query: the list, the board, insights and explain."""
