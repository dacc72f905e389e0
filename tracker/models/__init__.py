"""Everything that the tracker stores in SQL."""

from tracker.models.attachments import Attachment
from tracker.models.credentials import ApiToken, Invitation, SignInAttempt
from tracker.models.imports import (
    ImportedPerson,
    ImportedRow,
    ImportJob,
    ImportPiece,
    ImportSettings,
)
from tracker.models.items import (
    BulkEdit,
    Change,
    Comment,
    Item,
    Label,
    Markup,
    Priority,
    Status,
    Type,
)
from tracker.models.mail import Mail
from tracker.models.notifications import Notification, Reason, Subject, Watch
from tracker.models.people import FormerUsername, User
from tracker.models.projects import Membership, Milestone, Project, Role
from tracker.models.searches import SavedSearch
from tracker.models.submissions import Submission

__all__ = [
    "ApiToken",
    "Attachment",
    "BulkEdit",
    "Change",
    "Comment",
    "FormerUsername",
    "ImportJob",
    "ImportPiece",
    "ImportSettings",
    "ImportedPerson",
    "ImportedRow",
    "Invitation",
    "Item",
    "Label",
    "Mail",
    "Markup",
    "Membership",
    "Milestone",
    "Notification",
    "Priority",
    "Project",
    "Reason",
    "Role",
    "SavedSearch",
    "SignInAttempt",
    "Status",
    "Subject",
    "Submission",
    "Type",
    "User",
    "Watch",
]
