from search.schema import Date, Index, Lookup, Number, Text
from tests.search.toys.models import Book, City, Hotel, Voucher

hotel_extras = []
hotels = Index(
    "hotels",
    Hotel,
    [
        Text("name", "name"),
        Lookup("stars", "stars", choices=("1", "2", "3", "4", "5")),
        Lookup("facility", "facilities__name"),
        Lookup("country", "city__country"),
        Number("price", "price"),
        Number("rooms", "rooms"),
    ],
    sorts={"stars": ("stars",)},
    runtime_fields=lambda: hotel_extras,
    runtime_paths=("extras",),
)
cities = Index(
    "cities",
    City,
    [
        Text("words", "name"),
        Lookup("name", "name"),
        Lookup("country", "country"),
        Number("id", "pk"),
        Number("population", "population"),
    ],
    sorts={"name": ("name",)},
)
books = Index("books", Book, [Text("title", "title"), Date("published", "published")])
vouchers = Index("vouchers", Voucher, [Number("value", "value")])
