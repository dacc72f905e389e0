"""The one write path. Each action checks permission and values, records history and notifies.

Fields take item-format values. A refusal (PermissionDenied, ValidationError) writes nothing.
"""

from tracker.actions.attachments import delete_attachment, upload
from tracker.actions.bulk import bulk_edit, check_bulk_size, undo_bulk_edit
from tracker.actions.comments import add_comment, delete_comment, edit_comment
from tracker.actions.conflicts import Conflict, fingerprint, versions
from tracker.actions.deleting import (
    delete_item,
    delete_label,
    delete_milestone,
    delete_project,
    delete_user,
)
from tracker.actions.items import create_item, edit_item
from tracker.actions.loading import LoadedComment, Reload, load_items, reload_items

__all__ = [
    "Conflict",
    "LoadedComment",
    "Reload",
    "add_comment",
    "bulk_edit",
    "check_bulk_size",
    "create_item",
    "delete_attachment",
    "delete_comment",
    "delete_item",
    "delete_label",
    "delete_milestone",
    "delete_project",
    "delete_user",
    "edit_comment",
    "edit_item",
    "fingerprint",
    "load_items",
    "reload_items",
    "undo_bulk_edit",
    "upload",
    "versions",
]
