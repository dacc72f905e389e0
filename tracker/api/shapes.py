"""What the API's routes share: how a list is paged, a body is given, and a form checks it."""

from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, TypeVar

from django.core.exceptions import ValidationError
from django.db.models import Model, QuerySet
from django.forms import ModelForm
from django.http import HttpResponse
from ninja import Query
from pydantic import BaseModel, ConfigDict, Field, create_model

from tracker import limits
from tracker.api.replies import reply
from tracker.api.schemas import Edit
from tracker.fields import checks
from tracker.forms.base import faults_of

Row = TypeVar("Row", bound=Model)


class Body(Edit):
    """In an edit, what is not sent stays as it is."""

    model_config = ConfigDict(extra="forbid", strict=True)


class PageParameters(BaseModel):
    limit: int = Field(limits.API_PAGE_ITEMS, ge=0, le=limits.API_PAGE_ITEMS)
    offset: int = Field(0, ge=0, le=2**62, description="How many to pass over.")


Paging = Annotated[PageParameters, Query(...)]


def one(shape: type[BaseModel], status: int = 200) -> dict[Any, Any]:
    """A route's replies, for the OpenAPI document."""
    return {status: shape}


def many(name: str, shape: Any) -> dict[Any, Any]:
    members: dict[str, Any] = {"total": int, name: list[shape]}
    return one(create_model(f"{shape.__name__}List", **members))


def listing(
    name: str, rows: QuerySet[Row], asked: PageParameters, describe: Callable[[Row], object]
) -> HttpResponse:
    page: Iterable[Row] = rows[asked.offset : asked.offset + asked.limit]
    return reply({"total": rows.count(), name: [*map(describe, page)]})


def saved(
    form: Callable[..., ModelForm[Row]],
    given: Mapping[str, object],
    instance: Row,
    **renamed: str,
) -> Row:
    """Has the pages' form check and save what is given. `renamed` has its names for the API's."""
    for name, value in given.items():
        if isinstance(value, str):  # JSON can spell what no browser sends.
            checks.text(value, name)
    blank = form(instance=instance)
    data = {name: blank[name].initial for name in blank.fields}
    bound = form(data | {renamed.get(name, name): given[name] for name in given}, instance=instance)
    if not bound.is_valid():
        raise ValidationError(faults_of(bound))
    return bound.save()
