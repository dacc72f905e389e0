"""A team at work on a real server. It remembers what it was told is saved, and checks by that."""

import json

from tests.installation import eventually

FRUITS = ("apple", "banana", "cherry")

SET_UP = """
from django.core.management import call_command
User.objects.create_superuser("root")
Project.objects.create(key="WEB", name="Website")
call_command("create_token", "root")
"""


def found_team(flyswat):
    """Give an empty installation what `Team` needs in it, or in its template."""
    flyswat.token = flyswat.shell(SET_UP)
    return flyswat


class Team:
    def __init__(self, flyswat):
        self.flyswat = flyswat
        self.fruits = {}  # Each item's title names one fruit.
        self.token = (flyswat.template or flyswat).token
        self.servers = []
        self.server = self.serve()
        for fruit in FRUITS:
            self.create(fruit)

    def serve(self, flyswat=None, **options):
        server = (flyswat or self.flyswat).serve(**options)
        server.token = self.token
        self.servers.append(server)
        return server

    def create(self, fruit):
        reply = self.server.request("POST", "/api/items", {"project": "WEB", "title": fruit})
        assert reply.status == 201, reply.text
        self.fruits[reply.json["key"]] = fruit
        return reply.json["key"]

    def rename(self, key, fruit):
        reply = self.server.request("PATCH", f"/api/items/{key}", {"title": fruit})
        assert reply.status == 200, reply.text
        self.fruits[key] = fruit

    def delete(self, key):
        reply = self.server.request("DELETE", f"/api/items/{key}")
        assert reply.status == 200, reply.text
        del self.fruits[key]

    def work(self):
        """Make one change of each kind."""
        oldest, second, *_ = self.fruits
        self.create("apple")
        self.rename(second, FRUITS[FRUITS.index(self.fruits[second]) - 1])
        self.delete(oldest)

    def write_backlog(self, size):
        """A file of items with enough words that indexing them takes a while."""
        path = self.flyswat.folder / "backlog.jsonl"
        with path.open("w") as file:
            for number in range(1000, 1000 + size):
                key, fruit = f"WEB-{number}", FRUITS[number % len(FRUITS)]
                words = " ".join(f"w{number * step % 5003}" for step in range(1, 30))
                print(json.dumps({"key": key, "title": fruit, "description": words}), file=file)
                self.fruits[key] = fruit
        return path

    def search_answers(self, server=None):
        """Search may say that it is unavailable. Any other answer must be right."""
        for fruit in FRUITS:
            reply = (server or self.server).get("/api/search", q=f'"{fruit}"', limit=1000)
            if reply.status == 503:
                assert reply.json["error"]
                return False
            assert reply.status == 200, reply.text
            expected = {key for key, named in self.fruits.items() if named == fruit}
            assert reply.json["total"] == len(expected)
            assert {item["key"] for item in reply.json["items"]} == expected
        return True

    def assert_recovers(self):
        """With no command from anyone."""
        eventually(self.search_answers)
        assert self.server.get("/healthz").status == 200
        self.flyswat.run("reindex", "--check")
        for server in self.servers:
            assert "Internal Server Error" not in server.output, server.output
