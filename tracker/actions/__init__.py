"""The one write path. Each action checks permission and values, records history and notifies.

Fields take item-format values. A refusal (PermissionDenied, ValidationError) writes nothing.
"""

from tracker.actions.attachments import delete_attachment, upload
from tracker.actions.bulk import bulk_edit, undo_bulk_edit
from tracker.actions.comments import add_comment, delete_comment, edit_comment
from tracker.actions.items import assignable, create_item, delete_item, edit_item
from tracker.actions.values import Conflict, fingerprint

__all__ = [
    "Conflict",
    "add_comment",
    "assignable",
    "bulk_edit",
    "create_item",
    "delete_attachment",
    "delete_comment",
    "delete_item",
    "edit_comment",
    "edit_item",
    "fingerprint",
    "undo_bulk_edit",
    "upload",
]
