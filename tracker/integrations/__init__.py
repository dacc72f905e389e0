"""Other tools that a team uses, a folder each. All work through the same actions as the pages.

Each loads its libraries only when it is first used.
"""
