"""Where an index is kept: `redis` has its sets, and `disk` holds its `segments` and `columns`.

A `reader` is one process's view of them all.
"""
