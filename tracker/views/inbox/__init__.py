"""Notifications, and watching an item."""
