"""Every URL, and the first of the cast who may use it. A new URL needs a line here.

Names in braces are ids from conftest.py. All that is private belongs to ada: the project WEB,
and the confidential items PUB-2 and PUB-4.
"""

from dataclasses import dataclass
from enum import IntEnum

from tracker.markdown.checklists import name_of

BOX = "- [ ] Check"
PARTS = ["comments", "history", "links", "attachments", "code"]


class Who(IntEnum):
    ANONYMOUS = 0
    OUTSIDER = 1
    VIEWER = 2
    MEMBER = 3
    ADMIN = 4
    NONE_OF_THEM = 5


ANONYMOUS, OUTSIDER, VIEWER, MEMBER, ADMIN, NONE_OF_THEM = Who


@dataclass(frozen=True)
class Visit:
    least: Who
    method: str
    url: str
    data: dict | None = None


def get(least, *urls):
    return [Visit(least, "GET", url) for url in urls]


def post(least, url, /, **data):
    return [Visit(least, "POST", url, data)]


def call(least, method, url, **data):
    return [Visit(least, method, url, data)]


def changing(least, url, **data):
    return call(least, "PATCH", url, **data) + call(least, "DELETE", url)


def tool(name, **arguments):
    params = {"name": name, "arguments": arguments}
    return post(OUTSIDER, "/mcp", id=1, method="tools/call", params=params)


def form(least, url, /, **data):
    return get(least, url) + post(least, url, **data)


# Each would find private text: as a prefix, a typo, a key, a value, or a count.
QUERIES = [
    "",
    "zanzib",
    "zanzibor+",
    "crash+zanzibor+",
    "WEB-1",
    "project:WEB+",
    "project:WE",
    "label:",
    "label:zanzibor+",
    "owner:zanzib",
    "owner:{imported}+",
    "milestone:zanzib*",
    "-crash+",
    "PUB-2",
    "is:confidential+",
    "milestone:launch+",
    "was-in:launch+",
    "label:former+OR+milestone:former+OR+was-in:former+OR+former:x+",
    "customer:",
    "customer:zanzibor+",
    "has:custome+",
    "group:stage+",
    "is:blocked+",
    "has:parent,related+",
    "blocked-by:WEB-1+",
    "related:",
    "group:parent+",
    "abcdef1",
    "has:commit+",
    "duplicates:>0+",
    "milestone:@current+",
    "group:milestone+",
    "group:owner+",
]


def searching(least, url):
    return get(least, *(url + query for query in QUERIES))


SEARCH = [
    *searching(ANONYMOUS, "/?q="),
    *searching(ANONYMOUS, "/?caret=99&find-label=zanzib&find-owner=zanzib&q="),
    *searching(ANONYMOUS, "/insights?by=label&measure=sum&q="),
    *searching(ANONYMOUS, "/board?q="),
    *searching(ANONYMOUS, "/explain?q="),
    *get(ANONYMOUS, "/?keep={item}", "/snippets?q=crash&keep={item}", "/searches"),
    *post(ANONYMOUS, "/shorten"),
    *get(ANONYMOUS, *(f"/places?find={text}" for text in ("", "zanzib", "WEB", "WEB-1", "PUB-2"))),
    *get(ANONYMOUS, "/markdown?q=group:label", "/markdown?view=board", "/board?keep={item}"),
    *call(ANONYMOUS, "POST", "/api/search", q="crash", close=True),
    *form(OUTSIDER, "/searches/new", name="Crashes", query="crash"),
    *form(ADMIN, "/searches/{saved_search}", name="Renamed", query="crash", project="WEB"),
    *post(ADMIN, "/searches/{saved_search}/delete"),
    *searching(ANONYMOUS, "/export?format=jsonl&q="),
    *get(ANONYMOUS, "/export?format=csv", "/healthz"),
]

ITEMS = [
    *get(ANONYMOUS, "/items/PUB-1", "/items/PUB-1?q=crash", "/items/PUB-1/similar"),
    *get(ANONYMOUS, "/items/similar?title=crash"),
    *get(VIEWER, "/items/WEB-1", "/items/WEB-1/similar", "/attachments/{attachment}"),
    *get(VIEWER, "/items/WEB-1/description", "/items/WEB-1/description/{change}"),
    *get(VIEWER, "/items/WEB-1/comments/{comment}"),
    *get(NONE_OF_THEM, "/items/PUB-1/comments/{comment}", "/items/PUB-1/description/{change}"),
    *get(OUTSIDER, "/items/new?q=project:WEB+label:former+parent:WEB-1+milestone:@current"),
    *get(OUTSIDER, "/items/new", "/items/bulk-edit?item=WEB-1", "/items/bulk-edit?q=zanzibor+"),
    *post(MEMBER, "/items/new", project="WEB", title="New", type="bug", status="new"),
    *post(MEMBER, "/items/preview", project="PUB", text="WEB-1 and #1"),
    *post(MEMBER, "/items/preview", project="WEB", text="#1"),
    *get(MEMBER, "/items/WEB-1/edit", "/items/quick-edit?item=WEB-1&field=owner"),
    *get(MEMBER, "/items/quick-edit?project=WEB&field=labels"),
    *post(MEMBER, "/items/quick-edit", item="WEB-1", field="status", value="qa"),
    *post(MEMBER, "/items/WEB-1/comments", body="Hello"),
    *post(MEMBER, "/items/WEB-1/sub-items", title="Step"),
    *post(MEMBER, "/items/WEB-1/tick", box=name_of(1, BOX), ticked="true"),
    *post(ADMIN, "/items/WEB-1/comments/{comment}/tick", box=name_of(1, BOX), ticked="true"),
    *post(MEMBER, "/attachments", file=True),
    *form(ADMIN, "/items/WEB-1/comments/{comment}/edit", body="Reworded"),
    *post(ADMIN, "/items/WEB-1/comments/{comment}/delete"),
    *post(ADMIN, "/items/WEB-1/attachments/{attachment}/delete"),
    *form(ADMIN, "/items/WEB-1/delete"),
    *form(ADMIN, "/items/bulk-edit/{bulk_edit}"),
    *post(VIEWER, "/items/WEB-1/watch"),
]

CONFIDENTIAL = [
    *get(ANONYMOUS, "/items/PUB-3", "/api/items/PUB-3", "/items/PUB-3/similar"),
    *get(ANONYMOUS, "/?keep={secret}", "/snippets?q=crash&keep={secret}", "/milestones?show=done"),
    *get(VIEWER, "/items/PUB-2", "/items/PUB-2/similar", "/attachments/{secret_attachment}"),
    *get(VIEWER, "/items/PUB-2/description", "/items/PUB-2/description/{secret_change}"),
    *get(VIEWER, "/items/PUB-2/comments/{secret_comment}"),
    *get(VIEWER, "/api/items/PUB-2", "/api/similar?to=PUB-2"),
    *post(VIEWER, "/items/PUB-2/watch"),
    *get(OUTSIDER, "/items/bulk-edit?item=PUB-2"),
    *post(MEMBER, "/items/preview", project="PUB", text="PUB-2 and #2"),
    *get(MEMBER, "/items/PUB-2/edit", "/items/quick-edit?item=PUB-2&field=owner"),
    *get(MEMBER, "/items/quick-edit?project=PUB&field=labels"),
    *post(MEMBER, "/items/quick-edit", item="PUB-2", field="status", value="qa"),
    *post(MEMBER, "/items/PUB-2/comments", body="Hello"),
    *post(MEMBER, "/api/items/PUB-2/comments", body="Hello"),
    *call(MEMBER, "PATCH", "/api/items/PUB-2", confidential=False),
    *get(VIEWER, *(f"/api/items/PUB-2/{part}" for part in PARTS)),
    *get(VIEWER, "/api/items/PUB-2/attachments/{secret_attachment}"),
    *form(ADMIN, "/items/PUB-2/delete"),
    *get(NONE_OF_THEM, "/inbox/{secret_notification}"),
]

IMPORTS = get(ADMIN, "/import", "/import/{job}", "/import/{job}/report")

PEOPLE = [
    *get(ANONYMOUS, "/sign-in", "/password/forgotten", "/password/MQ/expired"),
    *get(ANONYMOUS, "/invitations/{public_invitation}"),
    *post(ANONYMOUS, "/sign-out"),
    *get(NONE_OF_THEM, "/sign-up"),
    *get(OUTSIDER, "/account", "/account/password", "/account/tokens"),
    *post(ADMIN, "/account/tokens/{token}/revoke"),
    *get(OUTSIDER, "/people", "/people?show=imported", "/people?q=zanzib"),
    *post(NONE_OF_THEM, "/people/{jeff}/active"),
    *post(NONE_OF_THEM, "/people/{jeff}/reset-link"),
    *form(NONE_OF_THEM, "/people/{imported}/merge", account="otto", role=3),
    *form(ADMIN, "/people/invite", project="WEB", role=3),
    *get(ADMIN, "/people/invite?claims=%7Aanzibar.person"),  # No address holds the marker.
    *post(ADMIN, "/people/invitations/{invitation}/revoke"),
    *get(OUTSIDER, "/inbox"),
    *post(OUTSIDER, "/inbox/read", newest=10**6),
    *get(ADMIN, "/inbox/{notification}"),
]

PROJECTS = [
    *get(ANONYMOUS, "/projects", "/projects/PUB", "/milestones", "/milestones?project=WEB"),
    *get(VIEWER, "/projects/WEB"),
    *form(ADMIN, "/projects/WEB/settings", name="Renamed", is_public="on"),
    *form(ADMIN, "/projects/WEB/delete", key="WEB"),
    *post(ADMIN, "/projects/WEB/members", username="otto", role=3),
    *post(ADMIN, "/projects/WEB/members/{jeff}", role=3),
    *post(ADMIN, "/projects/PUB/members/{jeff}", role=3),
    *form(NONE_OF_THEM, "/projects/new", key="NEW", name="New"),
    *form(NONE_OF_THEM, "/demo/remove"),
    *form(MEMBER, "/milestones/new", project="WEB", name="Next"),
    *form(MEMBER, "/milestones/{milestone}", name="Renamed"),
    *form(MEMBER, "/milestones/{milestone}/delete"),
    *form(MEMBER, "/milestones/{milestone}/close", open_items="none"),
    *post(MEMBER, "/milestones/{milestone}/reopen"),
    *get(ADMIN, "/projects/WEB/fields", "/projects/PUB/fields"),
    *form(ADMIN, "/projects/WEB/fields/new", name="Sprint", kind="choice"),
    *form(ADMIN, "/projects/WEB/fields/{custom_field}", name="Renamed"),
    *form(ADMIN, "/projects/WEB/fields/{custom_field}/delete"),
    *get(NONE_OF_THEM, "/projects/PUB/fields/{custom_field}"),
    *get(ANONYMOUS, "/labels", "/labels?project=WEB", "/labels?q=zanzib"),
    *form(ADMIN, "/labels/{label}", name="Renamed"),
    *form(ADMIN, "/labels/{label}/delete"),
    *post(MEMBER, "/items/WEB-1/history/{lost_link}/undo"),
]

API = [
    *get(ANONYMOUS, "/api/docs", "/api/status", "/api/openapi.json", "/api/items/PUB-1"),
    *get(NONE_OF_THEM, "/api/", "/api/nothing"),
    *searching(ANONYMOUS, "/api/search?q="),
    *searching(ANONYMOUS, "/api/trend?q="),
    *get(ANONYMOUS, "/api/similar?title=crash", "/api/similar?to=PUB-1"),
    *get(ANONYMOUS, "/api/aggregate?by=label&sum=estimate", "/api/aggregate?by=owner"),
    *get(ANONYMOUS, "/api/items/PUB-1/suggestions"),
    *get(VIEWER, "/api/items/WEB-1/suggestions", "/api/items/PUB-2/suggestions"),
    *get(VIEWER, "/api/items/WEB-1", "/api/similar?to=WEB-1"),
    *post(MEMBER, "/api/items", project="WEB", title="New"),
    *post(MEMBER, "/api/items/WEB-1/comments", body="Hello"),
    *post(MEMBER, "/api/items/PUB-1/comments", body="Hello"),
    *call(MEMBER, "PATCH", "/api/items/WEB-1", status="qa"),
    *call(ADMIN, "DELETE", "/api/items/WEB-1"),
    *get(ANONYMOUS, *(f"/api/items/PUB-1/{part}" for part in PARTS)),
    *get(VIEWER, *(f"/api/items/WEB-1/{part}" for part in PARTS)),
    *get(VIEWER, "/api/items/WEB-1/attachments/{attachment}"),
    *get(NONE_OF_THEM, "/api/items/PUB-1/attachments/{attachment}"),
    *post(MEMBER, "/api/items/WEB-1/attachments", file=True),
    *call(ADMIN, "DELETE", "/api/items/WEB-1/attachments/{attachment}"),
    *changing(ADMIN, "/api/items/WEB-1/comments/{comment}", body="Reworded"),
    *post(MEMBER, "/api/bulk-edits", keys=["WEB-1"], changes={"status": "qa"}),
    *post(ADMIN, "/api/bulk-edits/{bulk_edit}/undo"),
    *get(ANONYMOUS, "/api/projects", "/api/projects/PUB", "/api/labels", "/api/searches"),
    *get(ANONYMOUS, "/api/projects/PUB/milestones"),
    *get(OUTSIDER, "/api/me", "/api/people"),
    *get(VIEWER, "/api/projects/WEB", "/api/projects/WEB/milestones"),
    *get(VIEWER, "/api/projects/WEB/members", "/api/projects/PUB/members"),
    *post(NONE_OF_THEM, "/api/projects", key="NEW", name="New"),
    *changing(ADMIN, "/api/projects/WEB?confirm=WEB", name="Renamed"),
    *call(ADMIN, "PUT", "/api/projects/WEB/members/otto", role="admin"),
    *call(NONE_OF_THEM, "DELETE", "/api/projects/WEB/members/nobody"),
    *post(MEMBER, "/api/projects/WEB/milestones", name="Next"),
    *changing(MEMBER, "/api/milestones/{milestone}", closed=True),
    *changing(ADMIN, "/api/labels/{label}", colour="blue"),
    *get(MEMBER, "/api/projects/WEB/fields", "/api/projects/PUB/fields"),
    *post(ADMIN, "/api/projects/WEB/fields", name="sprint"),
    *changing(ADMIN, "/api/projects/WEB/fields/customer", name="client"),
    *post(OUTSIDER, "/api/searches", name="Crashes", query="crash"),
    *changing(ADMIN, "/api/searches/{saved_search}", name="Renamed"),
]

INTEGRATIONS = [
    *post(NONE_OF_THEM, "/hooks/git/WEB"),
    *form(ADMIN, "/projects/WEB/repositories", url="https://git.example.com/new"),
    *form(ADMIN, "/projects/WEB/repositories/{repository}", url="https://git.example.com/new"),
    *form(ADMIN, "/projects/WEB/repositories/{repository}/delete"),
    *get(NONE_OF_THEM, "/projects/PUB/repositories/{repository}"),
    *form(ADMIN, "/projects/WEB/forge-accounts/{forge_account}", user="jeff"),
    *get(NONE_OF_THEM, "/projects/PUB/forge-accounts/{forge_account}"),
    *form(ADMIN, "/api/projects/WEB/repositories", url="https://git.example.com/new"),
    *changing(ADMIN, "/api/projects/WEB/repositories/{repository}", public=True),
    *get(NONE_OF_THEM, "/webhooks", "/webhooks/{webhook}", "/api/webhooks/{webhook}/deliveries"),
    *form(NONE_OF_THEM, "/webhooks/new", url="http://chat.invalid"),
    *form(NONE_OF_THEM, "/webhooks/{webhook}/edit", url="http://chat.invalid"),
    *form(NONE_OF_THEM, "/webhooks/{webhook}/delete"),
    *post(NONE_OF_THEM, "/webhooks/{webhook}/test"),
    *form(NONE_OF_THEM, "/api/webhooks", query="", url="http://chat.invalid"),
    *changing(NONE_OF_THEM, "/api/webhooks/{webhook}", active=False),
    *post(NONE_OF_THEM, "/api/webhooks/{webhook}/test"),
    *get(NONE_OF_THEM, "/oidc/start", "/oidc/callback", "/oidc/connect", "/sign-in/expired"),
    *get(NONE_OF_THEM, "/account/address/expired"),
    *tool("search", query="crash zanzibor"),
    *tool("find_duplicates", title="crash"),
    *tool("read_item", key="PUB-1"),
    *tool("read_item", key="PUB-2"),
    *tool("read_attachment", key="PUB-2", file="trace.log"),
]

VISITS = [*SEARCH, *ITEMS, *CONFIDENTIAL, *IMPORTS, *PEOPLE, *PROJECTS, *API, *INTEGRATIONS]
