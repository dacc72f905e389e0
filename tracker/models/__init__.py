from tracker.models.items import Change, Comment, Item, Label, Priority, Status, Type
from tracker.models.people import User
from tracker.models.projects import Membership, Milestone, Project, Role

__all__ = [
    "Change",
    "Comment",
    "Item",
    "Label",
    "Membership",
    "Milestone",
    "Priority",
    "Project",
    "Role",
    "Status",
    "Type",
    "User",
]
