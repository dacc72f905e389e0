"""The shapes that the OpenAPI document describes.

They check nothing: tracker.actions checks what comes in, and tests check what goes out.
"""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field, SkipValidation

from tracker.models import Priority, Status, Type


class Error(BaseModel):
    error: str


class Comment(BaseModel):
    author: str | None
    created: datetime
    body: str


class ItemSummary(BaseModel):
    key: str = Field(description="The project's key and a number, such as WEB-12.")
    type: Type
    status: Status
    priority: Priority | None
    owner: str | None
    reporter: str | None
    labels: list[str]
    milestone: str | None
    estimate: float | None
    created: datetime
    updated: datetime
    title: str
    original: dict[str, str] = Field({}, description="Imported values with no equivalent here.")


class Item(ItemSummary):
    description: str
    comments: list[Comment]


class FacetValue(BaseModel):
    value: str | None = Field(description="Null stands for “none”. People are usernames.")
    count: int


class SearchResults(BaseModel):
    total: int
    items: list[ItemSummary]
    facets: dict[str, list[FacetValue]] = Field(description="The largest values, by field.")
    corrections: dict[str, list[str]] = Field(description="What a misspelt word also matched.")


class SimilarItems(BaseModel):
    items: list[ItemSummary]


class Group(FacetValue):
    sum: float
    average: float | None
    minimum: float | None
    maximum: float | None


class Groups(BaseModel):
    groups: list[Group]


class ItemChanges(BaseModel):
    model_config = ConfigDict(extra="allow")

    title: SkipValidation[str] = ""
    description: SkipValidation[str] = Field("", description="Markdown.")
    type: SkipValidation[Type] = Type.BUG
    status: SkipValidation[Status] = Status.NEW
    priority: SkipValidation[Priority | None] = None
    owner: SkipValidation[str | None] = Field(None, description="A username.")
    milestone: SkipValidation[str | None] = Field(None, description="A new name makes a milestone.")
    estimate: SkipValidation[float | None] = None
    labels: SkipValidation[list[str]] = Field([], description="Replaces all of the labels.")
    add_labels: SkipValidation[list[str]] = []
    remove_labels: SkipValidation[list[str]] = []
    duplicate_of: SkipValidation[str | None] = Field(None, description="A key. Closes the item.")

    def given(self) -> dict[str, object]:
        return {name: value for name, value in self if name in self.model_fields_set}


class NewItem(ItemChanges):
    project: str = Field(description="The project's key.")
    title: SkipValidation[str]


class NewComment(BaseModel):
    model_config = ConfigDict(extra="forbid")

    body: SkipValidation[str] = Field(description="Markdown.")
