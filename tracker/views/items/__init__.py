"""An item's page, and every way to edit items."""
