"""The shapes that the OpenAPI document describes.

They check nothing: tracker.actions checks what comes in, and tests check what goes out.
"""

from collections.abc import Iterable
from datetime import date, datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SkipValidation, create_model

from tracker.exports.item_format import EXPORTED, SUMMARISED
from tracker.fields import INPUTS
from tracker.fields.base import Field as ItemField


class Error(BaseModel):
    error: str


MarkupNote = Annotated[
    Literal["markdown"] | None,
    Field(description="Only where the text could be taken for Jira's markup."),
]


def _described(field: ItemField, *, required: bool) -> Any:
    return Field(... if required else field.default, description=field.help or None)


def _read(fields: Iterable[ItemField]) -> dict[str, Any]:
    return {
        each.name: (each.annotation, _described(each, required=not each.sparse)) for each in fields
    }


class Comment(BaseModel):
    author: str | None
    created: datetime
    body: str
    markup: MarkupNote = None


ItemSummary: Any = create_model(
    "ItemSummary",
    key=(str, Field(description="The project's key and a number, such as WEB-12.")),
    **_read(SUMMARISED),
)
Item = create_model(
    "Item",
    __base__=ItemSummary,
    **_read(EXPORTED),
    markup=(MarkupNote, None),
    comments=list[Comment],
)


class FacetValue(BaseModel):
    value: str | None = Field(description="Null stands for “none”. People are usernames.")
    count: int


class Counted(BaseModel):
    waiting: int = Field(
        description="Items with new text that the query's words were not sought in."
    )


class Match(ItemSummary):
    exact: bool = Field(True, description="Only with close. False for a close match.")
    lacks: list[str] = Field([], description="Only for a close match: the words that it lacks.")


class SearchResults(Counted):
    total: int = Field(description="Of the exact matches, as the facets are.")
    items: list[Match]
    facets: dict[str, list[FacetValue]] = Field(description="The largest values, by field.")
    corrections: dict[str, list[str]] = Field(description="What a misspelt word also matched.")
    reading: str | None = Field(description="The query that a question seems to mean. Not applied.")
    shortened: str | None = Field(description="The part of a long paste that was searched for.")


class SimilarItems(BaseModel):
    items: list[ItemSummary]


class Suggestions(BaseModel):
    labels: list[str] = Field(description="Only confident ones that the item lacks.")
    owners: list[str]
    similar: list[ItemSummary]


class Group(FacetValue):
    sum: float
    average: float | None
    minimum: float | None
    maximum: float | None


class Groups(Counted):
    groups: list[Group]


class Point(BaseModel):
    date: date
    created: int
    closed: int
    open: int = Field(description="At the end of the point's time.")


class Trend(Counted):
    points: list[Point]
    undated: int = Field(description="Closed matches with no date, which only count as created.")
    median_days: float | None = Field(description="From creation, of those closed in this time.")
    p90_days: float | None = Field(description="Nine in ten of them took no longer.")


class Status(BaseModel):
    model: Literal["off", "loading", "ready", "unavailable"]
    awaiting_model: bool = Field(description="Whether it is loading, or items are waiting for it.")


class Edit(BaseModel):
    model_config = ConfigDict(extra="allow")

    def given(self) -> dict[str, object]:
        return {name: value for name, value in self if name in self.model_fields_set}


WRITTEN: dict[str, Any] = {
    name: (Annotated[field.annotation, SkipValidation], _described(field, required=False))
    for name, field in INPUTS.items()
}
ItemChanges: Any = create_model("ItemChanges", __base__=Edit, **WRITTEN)
NewItem: Any = create_model(
    "NewItem",
    __base__=ItemChanges,
    project=(str, Field(description="The project's key.")),
    title=SkipValidation[str],
)


class NewComment(BaseModel):
    model_config = ConfigDict(extra="forbid")

    body: SkipValidation[str] = Field(description="Markdown.")
