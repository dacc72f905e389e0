"""A list as Markdown, grouped as it is shown, for release notes and weekly reports."""

from collections.abc import Iterator, Sequence

from django.http import HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from more_itertools import chunked

from search import QueryError, Unavailable
from tracker import fields, limits
from tracker.fields import FIELDS
from tracker.markdown.plain import escaped
from tracker.search_index import local_searcher
from tracker.views.badges import value_name
from tracker.views.highlights import CODE_SPAN
from tracker.views.requests import Request
from tracker.views.responses import plain_text
from tracker.views.search import outline
from tracker.views.search.rank import Rank

BATCH = 4_000


@require_safe
@never_cache
def as_markdown(request: Request) -> HttpResponse:
    searcher, rank = local_searcher(request.user), Rank.named(request.GET.get("rank", ""))
    whole = outline.WHOLE._replace(by="status" if request.GET.get("view") == "board" else None)
    try:
        results = searcher.search(
            request.GET.get("q", ""), limit=None, sections=whole, **rank.options
        )
    except (QueryError, Unavailable) as error:
        return plain_text(str(error), 400 if isinstance(error, QueryError) else 503)
    if results.listed > limits.MARKDOWN_ITEMS:
        return plain_text(f"Copy at most {limits.MARKDOWN_ITEMS:,} items, or export them.", 400)
    if not (sections := results.sections):
        return plain_text("".join(_lines(request, results.pks)))
    title = searcher.grammar.title(sections.by)
    parts = (
        f"## {escaped(value_name(sections.by, title, group.value))}\n\n"
        + "".join(_lines(request, sections.pks[group.value]))
        for group in outline.in_list_order(sections, request.user)
    )
    return plain_text("\n".join(parts))


def _lines(request: Request, pks: Sequence[int]) -> Iterator[str]:
    items = request.build_absolute_uri("/items/")
    for some in chunked(pks, BATCH):
        for item in fields.read(some, [FIELDS["title"]], request.user).values():
            yield f"- [{item['key']}]({items}{item['key']}) {_title(item['title'])}\n"


def _title(title: str) -> str:
    """Its code spans stay code, and all else stays text."""
    pieces, end = [], 0
    for span in CODE_SPAN.finditer(title):
        pieces += [escaped(title[end : span.start()]), span[0]]
        end = span.end()
    return "".join(pieces) + escaped(title[end:])
