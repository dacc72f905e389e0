"""A random tracker, with random edits to it and random queries of it."""

from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from itertools import count
from random import Random

from django.db import transaction

from search.query.tree import Is, Match, Not, Query, Range, Sort, Text, all_of, any_of, walk
from tests.search import model
from tracker import actions
from tracker.models import Change, Comment, Item, Label, Milestone, Project, User

# The first are the commonest, so that some sets are bitmaps, some are SETs, and some cross over.
WORDS = """
    the crash ti.ui.View connect crashes window in server ti.ui.Window.open config crashed
    connection InvoiceMailer app/jobs/purge_cache.py 4.17.2 configure running run 导出报表
    ti.network.HTTPClient connected Café windows purge_cache invoice runs utf8 configuration
    Billing_InvoiceMailerQueue 4.17 crashing service cafe serve happy happiness dying die
    ada@example.org doesn't 报表崩溃 ti.ui getURL pointers agreed agree general generous
    prod-west europe-prod-west mailer.queue view.ti.ui sky skies news new conect servre
    nullpointer PurgeCache invoice_mailer mailer prodwest utf-8 windowin
""".split()  # noqa: SIM905
PHRASES = ["null pointer", "in the window", "when the app is running", "in the wind", "null point"]
LONG_WORDS = ["pneumono" * 8, "pneumono" * 8 + "ultra", "ti.ui." + "pneumono" * 9]
SYLLABLES = ["con", "cra", "ser", "ti", "win", "ba"]
GAPS = [" "] * 12 + [", ", ". ", "\n", " (", ") ", " - "]
PROJECTS = ["WEB", "APP", "OPS"]
CHOICES = {
    "status": model.ORDERS["status"],
    "type": ["bug", "task", "feature"],
    "priority": model.ORDERS["priority"],
    "project": PROJECTS,
    "confidential": ["true"],
    "resolution": model.ORDERS["resolution"],
}
CUSTOM_FIELDS = {"sprint": "choices", "stage": "choice", "users": "number", "ships": "date"}
GROUPS = ["status", "owner", "label", "sprint", "stage", "parent", "related"]
START = datetime(2023, 12, 20, tzinfo=UTC)


class World:
    def __init__(self, seed):
        self.random = Random(seed)
        self._serial = count(1)
        # Its random words would now and then pass for French.
        self.projects = [Project.objects.create(key=k, name=k, languages=["en"]) for k in PROJECTS]
        for project in self.projects:
            for name, kind in CUSTOM_FIELDS.items():
                actions.define_field(None, project, name, kind)
        for _ in range(6):
            self.add_names()

    def skewed(self, options):
        return options[int(len(options) * self.random.random() ** 2.5)]

    def any(self, kind):
        return self.skewed([*kind.objects.order_by("pk")])

    def name(self):
        start = self.random.choice(["jo", "Joe", "server", "help wanted ", "a,b:"])
        return f"{start}{next(self._serial)}"

    def text(self, most):
        def piece():
            kind = self.random.random()
            if kind < 0.1:
                return "".join(self.random.choices(SYLLABLES, k=3))
            return self.skewed(LONG_WORDS if kind < 0.11 else PHRASES if kind < 0.3 else WORDS)

        pieces = (piece() + self.random.choice(GAPS) for _ in range(self.random.randint(1, most)))
        return "".join(pieces)

    def moment(self):
        return START + timedelta(hours=self.random.randrange(0, 2_000, 6))

    def fields(self, people, milestones):
        return {
            "title": self.text(4),
            "description": self.random.choice(["", self.text(14), self.text(14)]),
            "status": self.skewed(CHOICES["status"]),
            "type": self.skewed(CHOICES["type"]),
            "priority": self.skewed(["", *CHOICES["priority"]]),
            "project": self.skewed(self.projects),
            "confidential": self.random.random() < 0.25,
            "owner": self.skewed([None, *people]),
            "reporter": self.skewed([*people, None]),
            "milestone": self.skewed([None, *milestones]),
            "estimate": self.random.choice([None, 0, 0.5, 1, 2.25, 8]),
            "created": self.moment(),
            "updated": self.moment(),
            "closed": self.random.choice([None, self.moment(), self.moment()]),
            "closer": self.skewed([None, *people]),
            "resolution": self.skewed(["", *CHOICES["resolution"]]),
            "due": self.random.choice([None, self.moment().date(), date(2900, 1, 1)]),
            "fields": self.custom_values(),
        }

    def custom_values(self):
        values = {
            "sprint": self.random.sample(
                ["S1", "S2", "Sprint 10", "a,b"], self.random.randint(1, 2)
            ),
            "stage": self.skewed(["Draft", "In review", "done"]),
            "users": self.random.choice([-2, 0, 1.5, 40]),
            "ships": self.moment().date().isoformat(),
        }
        return dict(self.random.sample(list(values.items()), self.random.randint(0, 4)))

    def some_fields(self):
        fields = self.fields(User.objects.order_by("pk"), Milestone.objects.order_by("pk"))
        return dict(self.random.sample(list(fields.items()), 3))

    def some_items(self, most):
        if not Item.objects.exists():
            self.add_items(1)
        pks = list(Item.objects.order_by("pk").values_list("pk", flat=True))
        chosen = self.random.sample(pks, min(len(pks), self.random.randint(1, most)))
        return Item.objects.filter(pk__in=chosen).order_by("pk")

    # Edits

    def add_names(self):
        User.objects.create(username=self.name().replace(" ", "_"))
        Label.objects.create(name=self.name())
        Milestone.objects.create(project=self.projects[0], name=self.name())

    @transaction.atomic
    def add_items(self, number=12):
        people, milestones, labels = ([*k.objects.order_by("pk")] for k in (User, Milestone, Label))
        items = Item.objects.bulk_create(
            Item(number=next(self._serial), **self.fields(people, milestones))
            for _ in range(number)
        )
        Comment.objects.bulk_create(
            Comment(item=item, author=self.skewed([*people, None]), body=self.text(8))
            for item in self.random.choices(items, k=number)
        )
        links = [(item, self.skewed(labels)) for item in self.random.choices(items, k=number)]
        Item.labels.through.objects.bulk_create(
            Item.labels.through(item=item, label=label) for item, label in dict.fromkeys(links)
        )
        self.link(items[:60])

    def link(self, items=None):
        items = items or list(self.some_items(20))
        for item in self.random.sample(items, len(items) // 2):
            other, kind = self.skewed(items), self.random.choice(["parent", "blocks", "related"])
            if kind == "parent":
                Item.objects.filter(pk=item.pk).update(parent=other)
            else:
                getattr(item, kind).add(other)

    def save_items(self):
        for item in self.some_items(3):
            for name, value in self.some_fields().items():
                setattr(item, name, value)
            item.save()

    def update_items(self):
        self.some_items(50).update(**self.some_fields())

    def delete_items(self):
        self.some_items(20).delete()

    def comment(self):
        for item in self.some_items(3):
            Comment.objects.create(item=item, author=self.any(User), body=self.text(8))
            Change.objects.create(item=item, actor=self.any(User), field="title")

    def change_comments(self):
        comments = Comment.objects.filter(item__in=self.some_items(10))
        if self.random.random() < 0.5:
            comments.delete()
        else:
            comments.update(item=self.some_items(1).get(), body=self.text(5))

    def relabel(self):
        label, items = self.any(Label), self.some_items(40)
        self.random.choice([label.items.add, label.items.remove])(*items)
        items[0].labels.set([self.any(Label), self.any(Label)])

    def rename(self):
        kind = self.random.choice([User, Label, Milestone])
        row = self.any(kind)
        setattr(row, "username" if kind is User else "name", self.name().replace(" ", "_"))
        row.save()

    def replace_name(self):
        self.any(self.random.choice([User, Label, Milestone])).delete()
        self.add_names()

    def roll_back(self):
        with suppress(InterruptedError), transaction.atomic():
            self.edit()
            raise InterruptedError

    def commit_several(self):
        with transaction.atomic():
            self.edit()
            self.edit()

    def edit(self):
        edits = [
            *(self.add_items, self.save_items, self.update_items, self.delete_items),
            *(self.comment, self.change_comments, self.relabel, self.rename, self.replace_name),
            *(self.link, self.roll_back, self.commit_several),
        ]
        self.random.choice(edits)()


class Queries:
    """Made of pieces of the rows, so that most have matches."""

    def __init__(self, random, rows):
        everything = {row.pk: row for row in rows}
        self.random, self.rows = random, [model.as_seen(row, everything) for row in rows]

    def query(self):
        clauses = [self.node(2) for _ in range(self.random.choice([0, 1, 1, 1, 2, 2, 3]))]
        if clauses and self.random.random() < 0.3:  # As a pasted stack trace repeats itself.
            clauses.append(self.random.choice(list(walk(clauses[0]))))
        if self.random.random() < 0.3:
            typed = self.text([Match.TYPING])
            # Corrections are reported by word, and those of a half-typed word are its own.
            others = (n.text for n in walk(all_of(clauses)) if isinstance(n, Text))
            if model.spelt(typed.text) not in map(model.spelt, others):
                clauses.append(typed)
        fields = ["created", "updated", "estimate", "comments", "priority", "status", "key"]
        fields += ["owner", "type", "resolution", "closed", "due", "stage", "users", "parent"]
        columns = self.random.sample(fields, self.random.choice([0, 0, 0, 1, 2, 3]))
        return Query(
            all_of(clauses),
            tuple(Sort(c, self.random.random() < 0.5) for c in columns),
            self.random.choice([None] * 12 + GROUPS),
        )

    def node(self, depth):
        kind = self.random.random()
        if depth and kind < 0.25:
            group = self.random.choice([all_of, any_of, any_of])
            return group(self.node(depth - 1) for _ in range(self.random.randint(2, 4)))
        if depth and kind < 0.4:
            child = self.node(depth - 1)
            return child.child if isinstance(child, Not) else Not(child)
        return self.random.choice([self.text, self.text, self.text, self.lookup, self.range])()

    def text(self, matches=(Match.WORD, Match.WORD, Match.PREFIX, Match.QUOTED, Match.QUOTING)):
        match = self.random.choice(matches)
        # Run together, the texts also give phrases that lie across two of them.
        tokens = model.tokens(" ".join(self.random.choice(self.rows).all_texts))
        if match in (Match.QUOTED, Match.QUOTING) and self.random.random() < 0.8:
            text = " ".join(map("".join, self.slice([w for token in tokens for w in token], 5)))
        else:
            words = [*self.slice(self.random.choice(tokens), 4)]
            words[0] = words[0][self.random.randrange(len(words[0])) :]
            words[-1] = words[-1][: self.random.randint(1, len(words[-1]) + 1)]
            text = self.random.choice("._/").join(map("".join, words))
            text = text if text.isascii() else "".join(filter(str.isalpha, text))
        if match not in (Match.WORD, Match.QUOTED):
            text = text[: max(1, len(text) - self.random.randrange(6))].rstrip(" ._/")
        elif len(text) > 5 and text.isalpha() and self.random.random() < 0.1:
            text = text[:2] + text[3:]
        if text.isdigit():  # That would name an item.
            return self.text(matches)
        scopes = [()] * 6 + [("title",), ("body",), ("comments",), ("title", "comments")]
        return Text(text, match, self.random.choice(scopes))

    def slice(self, items, most):
        start = self.random.randrange(len(items))
        return items[start : start + self.random.randint(1, most)]

    def lookup(self):
        if self.random.random() < 0.08:
            return self.random.choice([model.BLOCKED, model.OVERDUE])
        field = self.random.choice(list(self.rows[0].values))
        rows = self.random.choices(self.rows, k=self.random.choice([1, 1, 2, 3]))
        values = [self.random.choice(sorted(row.values[field])) for row in rows]
        if values[0] and field not in CHOICES and self.random.random() < 0.3:
            return Is(field, values[0][: self.random.randint(1, 4)].upper(), prefix=True)
        return any_of(Is(field, value) for value in dict.fromkeys(values))

    def range(self):
        numbers = ["estimate", "comments", "users"]
        field = self.random.choice(
            [*numbers, "created", "updated", "closed", "due", "ships", "open-on"]
        )
        empty = 0 if field in numbers else START.date() if field in ("due", "ships") else START
        rows = self.random.choices(self.rows, k=2)
        values = (row.measures.get(field, row.measures["closed"]) or empty for row in rows)
        low, high = (str(value)[: self.random.choice([4, 7, 10, 10])] for value in sorted(values))
        if field == "open-on":
            return Range(field, low, low)
        inclusive = self.random.random() < 0.5
        return self.random.choice(
            [
                Range(field, low, high),
                Range(field, low, low),
                Range(field, low, None, inclusive),
                Range(field, None, high, inclusive),
                Range(field),
            ]
        )
