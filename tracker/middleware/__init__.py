"""What holds for every form: it is done once, and a full disk loses nothing that was typed."""
