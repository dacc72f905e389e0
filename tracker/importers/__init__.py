"""Brings other trackers' exports in.

Data flows one way: files → rows → records → staged entries → matched entries → SQL. Nothing is
written until every row has been checked.
"""
