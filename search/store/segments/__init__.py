"""Which words each row has, in what order."""
