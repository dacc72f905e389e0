"""The one write path. Each action checks permission and values, records history and notifies.

Fields take item-format values. A refusal (PermissionDenied, ValidationError) writes nothing.
"""

from tracker.actions.attachments import attach, delete_attachment, upload
from tracker.actions.bulk import bulk_edit, check_bulk_size
from tracker.actions.checklists import tick
from tracker.actions.comments import add_comment, delete_comment, edit_comment
from tracker.actions.conflicts import Conflict, version_of, versions
from tracker.actions.custom_fields import check_field_name, define_field, delete_field, edit_field
from tracker.actions.deleting import (
    delete_item,
    delete_label,
    delete_milestone,
    delete_project,
    delete_user,
)
from tracker.actions.items import create_item, edit_item
from tracker.actions.labels import edit_label
from tracker.actions.loading import (
    LoadedComment,
    Reload,
    fill_labels,
    fill_milestones,
    link_items,
    load_items,
    reload_items,
)
from tracker.actions.milestones import close_milestone, reopen_milestone
from tracker.actions.relinking import restore_link
from tracker.actions.reporting import TooFast
from tracker.actions.undo import undo_bulk_edit

__all__ = [
    "Conflict",
    "LoadedComment",
    "Reload",
    "TooFast",
    "add_comment",
    "attach",
    "bulk_edit",
    "check_bulk_size",
    "check_field_name",
    "close_milestone",
    "create_item",
    "define_field",
    "delete_attachment",
    "delete_comment",
    "delete_field",
    "delete_item",
    "delete_label",
    "delete_milestone",
    "delete_project",
    "delete_user",
    "edit_comment",
    "edit_field",
    "edit_item",
    "edit_label",
    "fill_labels",
    "fill_milestones",
    "link_items",
    "load_items",
    "reload_items",
    "reopen_milestone",
    "restore_link",
    "tick",
    "undo_bulk_edit",
    "upload",
    "version_of",
    "versions",
]
