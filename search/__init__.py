"""Search as you type for any Django model, with the index in Redis."""
