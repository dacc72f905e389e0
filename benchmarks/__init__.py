"""Measurements of Flyswat. Each module that can be run says how with --help."""
