"""Takes events from GitHub, GitLab, Gitea and Forgejo. Flyswat never calls them."""
