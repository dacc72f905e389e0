"""The forms that check and save stored rows, for the pages, the API and the admin alike."""
