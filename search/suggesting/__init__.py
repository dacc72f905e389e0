"""What to offer someone who is typing, or has found nothing."""
