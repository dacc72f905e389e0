"""A public project of made-up items, so that a new installation has something to search."""

from tracker.demo.project import create_demo, remove_demo

__all__ = ["EXAMPLES", "create_demo", "remove_demo"]

EXAMPLES = [
    ("the bug about Nginx that Jeff updated a couple of weeks ago", "A question becomes filters"),
    ("nginx updater:jeff updated:-3w", "Or write them yourself"),
    ("exeption", "A typo still finds the word"),
    ("InvoiceMailer", "Part of an identifier"),
    ('"null pointer"', "An exact phrase"),
    ("is:open no:owner sort:priority-desc", "Unowned work, most urgent first"),
    ("milestone:@current group:owner", "This sprint's stand-up"),
    ("closed:-1w group:closer", "What closed last week, and by whom"),
    ("cafe herisson", "Accents do not matter"),
    ("purge_cache.py", "A file name inside a path"),
    ("报表", "Chinese, inside unspaced text"),
    ("(battery OR GPS) -status:closed", "OR, brackets and NOT"),
    ('label:"help wanted" estimate:<=2', "Labels and number ranges"),
]
