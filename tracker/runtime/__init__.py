"""What it takes to run Flyswat: its settings, its private Redis, its server and its backups."""
