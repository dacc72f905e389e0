"""Projects, their members and their milestones."""
