"""Signing in, one's own account, the list of people and invitations."""
