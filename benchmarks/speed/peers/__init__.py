"""Other engines, each set up to do a keystroke's work as fast as it can."""
