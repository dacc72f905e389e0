"""The query language: its tree, parser and printer. Nothing here knows Django or Redis."""
