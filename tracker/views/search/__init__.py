"""The search page and its three views of a query: the list, insights and explain."""
