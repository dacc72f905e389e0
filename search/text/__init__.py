"""Words, spelling and highlighting. Nothing here knows Django or Redis."""
