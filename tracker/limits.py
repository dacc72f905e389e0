"""What Flyswat accepts. Past a limit, the refusal is quick and names it."""

TITLE_LENGTH = 1_000
TEXT_LENGTH = 10_000_000  # characters in a description or a comment
NAME_LENGTH = 255  # of a label, a milestone or a file
LABELS_PER_ITEM = 200
ESTIMATE = 1_000_000_000
ATTACHMENT_BYTES = 25 * 1024 * 1024
BULK_EDIT_ITEMS = 50_000
