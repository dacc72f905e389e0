"""Merges an imported account into another, so that one person has one login."""

from django.db import transaction
from django.db.models import ManyToOneRel

from tracker.account_permissions import require_claimable
from tracker.accounts import members
from tracker.models import Change, FormerUsername, Invitation, Role, User


@transaction.atomic
def take_over(actor: User, account: User, imported: User) -> None:
    """Give `account` everything that refers to `imported`, and delete that."""
    # Held so that nothing new can refer to it, and be lost with it.
    User.objects.select_for_update().filter(pk=imported.pk).first()
    require_claimable(actor, imported)

    # What cannot simply move, because the account may have its own.
    Invitation.objects.filter(claims=imported).delete()
    imported.watches.filter(item__in=account.watches.values("item")).delete()
    for membership in imported.memberships.select_related("project"):
        members.grant(membership.project, account, Role(membership.role))
        membership.delete()

    for relation in User._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and not relation.related_model._meta.auto_created:
            name = relation.field.name
            relation.related_model._base_manager.filter(**{name: imported}).update(
                **{name: account}
            )
    # History names owners and closers by username, which Undo looks up.
    for side in ("old", "new"):
        named = Change.objects.filter(field__in=("owner", "closer"), **{side: imported.username})
        named.update(**{side: account.username})

    FormerUsername.objects.update_or_create(username=imported.username, defaults={"user": account})
    imported.delete()
