"""Who gets in and with which role. The pages in tracker.views.people apply these rules."""
