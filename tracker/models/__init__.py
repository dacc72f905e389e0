"""Everything that the tracker stores in SQL."""

from tracker.models.attachments import Attachment
from tracker.models.credentials import ApiToken, Invitation, SignInAttempt
from tracker.models.history import BulkEdit, Change, FormerMilestone
from tracker.models.imports import (
    ImportedPerson,
    ImportedRow,
    ImportJob,
    ImportPiece,
    ImportSettings,
    SourceName,
)
from tracker.models.items import (
    Comment,
    FormerKey,
    Item,
    Markup,
    Mention,
    Priority,
    Resolution,
    Status,
    Type,
)
from tracker.models.names import Colour, CustomField, Label, Milestone
from tracker.models.notifications import Notification, Reason, Subject, Watch
from tracker.models.people import FormerUsername, User
from tracker.models.projects import Membership, Project, Role
from tracker.models.repositories import CodeLink, ForgeAccount, GitDelivery, Repository
from tracker.models.searches import SavedSearch
from tracker.models.submissions import Submission
from tracker.models.tasks import Task
from tracker.models.webhooks import Happening, Message, Webhook

__all__ = [
    "ApiToken",
    "Attachment",
    "BulkEdit",
    "Change",
    "CodeLink",
    "Colour",
    "Comment",
    "CustomField",
    "ForgeAccount",
    "FormerKey",
    "FormerMilestone",
    "FormerUsername",
    "GitDelivery",
    "Happening",
    "ImportJob",
    "ImportPiece",
    "ImportSettings",
    "ImportedPerson",
    "ImportedRow",
    "Invitation",
    "Item",
    "Label",
    "Markup",
    "Membership",
    "Mention",
    "Message",
    "Milestone",
    "Notification",
    "Priority",
    "Project",
    "Reason",
    "Repository",
    "Resolution",
    "Role",
    "SavedSearch",
    "SignInAttempt",
    "SourceName",
    "Status",
    "Subject",
    "Submission",
    "Task",
    "Type",
    "User",
    "Watch",
    "Webhook",
]
