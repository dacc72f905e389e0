"""Times Flyswat beside other search engines, on one corpus and one set of queries."""
