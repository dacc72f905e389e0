from django.http import Http404

from tracker.models import Item
from tracker.models.people import Viewer


def get_item_or_404(viewer: Viewer, key: str) -> Item:
    """An item that the viewer may not see is answered exactly as one that does not exist."""
    items = Item.objects.visible_to(viewer).with_keys([key])
    for item in items.select_related("project", "owner", "reporter", "milestone"):
        return item
    raise Http404("There is no such item, or you cannot see it.")
