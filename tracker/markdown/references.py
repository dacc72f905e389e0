"""What #123, WEB-123, @name and imported issues' URLs lead to, if the viewer may see it."""

from collections.abc import Collection, Mapping
from itertools import islice

from django.db.models import Q
from django.db.models.functions import Lower
from django.urls import reverse
from markupsafe import Markup

from tracker import permissions, sql
from tracker.markdown.addresses import address_of
from tracker.models import Item, Project, SourceName, Status, User
from tracker.models.people import Viewer

MOST_LINKS = 2_000


def links_for(
    references: Collection[str], viewer: Viewer, project: Project, numbered: Mapping[str, str]
) -> dict[str, Markup]:
    """For a URL, only the opening tag. `numbered` has what `#12` and the like stood for."""
    some = list(islice(sorted(references), MOST_LINKS))
    names = [each for each in some if each.startswith("@")]
    urls = {each: address for each in some if (address := address_of(each))}
    keys = {
        each: numbered.get(each) or each.replace("#", f"{project.key}-")
        for each in some
        if not each.startswith("@") and "://" not in each
    }
    links = _item_links(keys, urls, viewer, project) if keys or urls else {}
    return links | _people_links(names, viewer, project) if names else links


def _item_links(
    keys: dict[str, str], urls: dict[str, str], viewer: Viewer, project: Project
) -> dict[str, Markup]:
    visible = permissions.visible_items(viewer).as_links()
    here = visible.by_key(keys.values())
    elsewhere = {*keys.values()} - here.keys() | {*urls.values()}
    imported = SourceName.objects.items(elsewhere, visible, project.key) if elsewhere else {}
    return {url: _opening(imported[name]) for url, name in urls.items() if name in imported} | {
        text: _opening(item) + Markup("{}</a>").format(text)
        for text, key in keys.items()
        if (item := here.get(key) or imported.get(key))
    }


def _opening(item: Item) -> Markup:
    return Markup('<a class="{}" href="{}" title="{}">').format(
        "reference-closed" if item.status == Status.CLOSED else "reference",
        item.get_absolute_url(),
        f"{item.title} ({item.get_status_display()})",
    )


def _people_links(names: list[str], viewer: Viewer, project: Project) -> dict[str, Markup]:
    typed = [name[1:] for name in names]
    lowered = [name.lower() for name in typed]
    found = _people(permissions.reader(viewer), project.pk, typed, lowered)
    people = (User(username=name, first_name=first, last_name=last) for name, first, last in found)
    known = {f"@{person.username.lower()}": person for person in people}
    return {
        name: Markup('<a class="mention" href="{}" title="{}">{}</a>').format(
            reverse("search", query={"q": f"owner:{person.username} "}), person.display_name, name
        )
        for name in names
        if (person := known.get(name.lower()))
    }


@sql.prepared
def _people(
    reader: permissions.Reader, project: int, typed: list[str], lowered: list[str]
) -> sql.Rows:
    people = User.objects.alias(lowered=Lower("username")).filter(
        # SQLite knows the case of ASCII letters only.
        Q(lowered__in=lowered) | Q(username__in=typed),
        permissions.takes_part(reader, [project]),
    )
    return people.values_list("username", "first_name", "last_name")
