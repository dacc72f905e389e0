"""What #123, WEB-123 and @name point to. What the viewer may not see stays plain text."""

from collections.abc import Collection, Mapping
from itertools import islice

from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse
from markupsafe import Markup

from tracker import permissions
from tracker.models import Project, Status, User
from tracker.models.people import Viewer

MOST_LINKS = 2_000


def links_for(
    references: Collection[str], viewer: Viewer, project: Project, numbered: Mapping[str, str]
) -> dict[str, Markup]:
    """`numbered` has the keys for which `#12` and the like stood when they were written."""
    some = list(islice(sorted(references), MOST_LINKS))
    names = [each for each in some if each.startswith("@")]
    keys = {
        each: numbered.get(each) or each.replace("#", f"{project.key}-")
        for each in some
        if not each.startswith("@")
    }
    links = _item_links(keys, viewer) if keys else {}
    return links | _people_links(names, viewer, project) if names else links


def _item_links(keys: dict[str, str], viewer: Viewer) -> dict[str, Markup]:
    items = permissions.visible_items(viewer).as_links().by_key(keys.values())
    return {
        text: Markup('<a class="{}" href="{}" title="{}">{}</a>').format(
            "reference-closed" if item.status == Status.CLOSED else "reference",
            item.get_absolute_url(),
            f"{item.title} ({item.get_status_display()})",
            text,
        )
        for text, key in keys.items()
        if (item := items.get(key))
    }


def _people_links(names: list[str], viewer: Viewer, project: Project) -> dict[str, Markup]:
    people = User.objects.alias(lowered=Lower("username")).filter(
        permissions.takes_part(viewer, [project]),
        # SQLite knows the case of ASCII letters only.
        Q(lowered__in=[name[1:].lower() for name in names])
        | Q(username__in=[name[1:] for name in names]),
    )
    known = {f"@{person.username.lower()}": person for person in people}
    return {
        name: Markup('<a class="mention" href="{}" title="{}">{}</a>').format(
            reverse("search", query={"q": f"owner:{person.username} "}), person.display_name, name
        )
        for name in names
        if (person := known.get(name.lower()))
    }
