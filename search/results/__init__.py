"""From a query tree to ranked rows, counts and suggestions."""
