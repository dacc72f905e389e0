"""Imports other trackers' exports. Data flows one way, and nothing is written until all is checked.

`formats` reads bytes as cells or JSON values, `sources` turns those into rows in the item format's
terms, `values` reads dates and statuses, and `load` checks, matches and writes the rows.
"""
