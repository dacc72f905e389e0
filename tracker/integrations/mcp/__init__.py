"""Serves the Model Context Protocol, so that coding agents can search, read, file and edit."""
