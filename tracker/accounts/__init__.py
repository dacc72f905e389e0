"""Who gets in and with which role. The pages in tracker.views apply these rules."""
