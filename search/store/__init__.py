"""The only code that talks to Redis or to the mapped files."""
