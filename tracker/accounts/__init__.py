"""Changes to accounts: invitations, roles, passwords, and taking over an imported account."""
