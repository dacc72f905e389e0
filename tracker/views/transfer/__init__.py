"""The pages that import and export items."""
