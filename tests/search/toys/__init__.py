"""Models that have nothing to do with bugs, to show that the engine serves any."""
