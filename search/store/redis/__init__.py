"""Which rows have each value and each word, and the feed of writes. Only this talks to Redis."""
