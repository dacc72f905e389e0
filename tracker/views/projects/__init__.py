"""Projects, their members, fields, labels and milestones."""
