"""Markdown as Flyswat shows it: `rendering` is the way in, `references` finds mentions."""
