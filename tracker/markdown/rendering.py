"""Texts to safe HTML, in bounded time and a few SQL queries however many there are."""

import time
from collections.abc import Mapping, Sequence
from contextlib import suppress

import nh3
from markupsafe import Markup

from tracker import limits
from tracker.markdown import parser
from tracker.markdown.highlighting import KINDS
from tracker.markdown.references import links_for
from tracker.models import Project
from tracker.models.people import Viewer

TAGS = (
    "a b blockquote br code dd del details div dl dt em h1 h2 h3 h4 h5 h6 hr i img input kbd li "
    "ol p pre s span strong sub summary sup table tbody td th thead tr ul"
)


def _own_images_only(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "src" and not parser.ATTACHMENT.fullmatch(value) else value


_sanitiser = nh3.Cleaner(
    tags=set(TAGS.split()),
    attributes={
        "a": {"href", "title"},
        "img": {"src", "alt"},
        "input": {"checked", "data-box", "aria-label"},
        "ol": {"start"},
        "details": {"open"},
        "td": {"align"},
        "th": {"align"},
    },
    allowed_classes={
        "a": {"reference", "reference-closed", "mention"},
        "li": {"task"},
        "span": {"brace", *KINDS.values()},
    },
    attribute_filter=_own_images_only,
    # What scrolls sideways must be reachable from the keyboard.
    set_tag_attribute_values={
        "pre": {"tabindex": "0"},
        "table": {"tabindex": "0"},
        "input": {"type": "checkbox", "disabled": ""},
    },
    url_schemes={"http", "https", "mailto"},
    link_rel="nofollow noopener noreferrer",
)


def render_all(
    texts: Sequence[str],
    viewer: Viewer,
    project: Project,
    numbered: Mapping[str, str] | None = None,
) -> list[Markup]:
    """The start of each text as HTML. One that would take too long is shown as it was typed."""
    starts = [text[: limits.SHOWN_LENGTH] for text in texts]
    page_deadline = time.thread_time() + limits.PAGE_RENDER_SECONDS

    def deadline() -> float:
        return min(page_deadline, time.thread_time() + limits.RENDER_SECONDS)

    parsed, rendered = {}, {}
    # Shortest first, so that a few slow texts cannot use up the time of the others.
    for text in sorted(set(starts), key=len):
        if time.thread_time() < page_deadline:
            with suppress(parser.OutOfTime):
                parsed[text] = parser.parse(text, deadline())
    references = set().union(*map(parser.references_in, parsed.values()))
    links = links_for(references, viewer, project, numbered or {})
    page_deadline = time.thread_time() + limits.PAGE_RENDER_SECONDS
    for text, tokens in parsed.items():
        if time.thread_time() < page_deadline:
            with suppress(parser.OutOfTime):
                rendered[text] = Markup(_sanitiser.clean(parser.to_html(tokens, links, deadline())))
    return [rendered.get(text) or _as_typed(text) for text in starts]


def _as_typed(text: str) -> Markup:
    return Markup('<p class="as-typed">{}</p>').format(text) if text.strip() else Markup()
