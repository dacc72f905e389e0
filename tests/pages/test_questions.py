"""Questions in plain words, and the queries that are offered for them. Today is 13 May 2026."""

from datetime import date
from random import Random

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from tracker import actions, questions
from tracker.models import Project, User
from tracker.search_index import searcher_for

READINGS = """
open critical android crashes | is:open priority:critical android crashes
The bug about Nginx that Jeff updated a couple of weeks ago | updater:jeff updated:-3w Nginx
bugs assigned to ada about maps | type:bug owner:ada maps
tasks that Ada owns | type:task owner:ada
what is Ada working on? | owner:ada is:open
what does Lovelace own | owner:ada
Ada's open bugs | owner:ada is:open type:bug
my open tasks | owner:@me is:open type:task
assigned to me | owner:@me
bugs I reported last month | type:bug reporter:@me created:2026-04
anything filed by Ada Lovelace | reporter:ada
what did Ada report in 2024? | reporter:ada created:2024
issues Jeff commented on | commenter:jeff
bugs not assigned to jeff | type:bug -owner:jeff
tickets owned by ada or jeff | owner:ada,jeff
crashes from ada | reporter:ada crashes
what did we fix about push notifications in 2019 | resolution:done closed:2019 push notifications
what is still broken in the camera on android | is:open camera android
which login crashes are still open? | is:open login crashes
show me unassigned high priority bugs | no:owner priority:high type:bug
list all new feature requests | status:new type:feature
list view bugs | type:bug list view
critical or high priority tasks | priority:critical,high type:task
bugs that are in progress | type:bug status:in_progress
what is in progress right now | status:in_progress
Please list high-priority tasks, except duplicates | priority:high type:task -resolution:duplicate
bugs that don't have a milestone | type:bug no:milestone
tickets where ada is the assignee | owner:ada
created on 2013-09-18 | created:2013-09-18
open bugs in progress | is:open type:bug status:in_progress
open bugs not about android | is:open type:bug -android
bugs labelled android but not ios | type:bug label:android -ios
bugs that aren't high or critical | type:bug -priority:high,critical
critical or unassigned bugs | (priority:critical OR no:owner) type:bug
bugs with no activity in 6 months | type:bug -updated:-6m
bugs nobody has touched in a year | type:bug -updated:-1y
bugs that don't mention ada | type:bug -ada
bugs I haven't commented on | type:bug -commenter:@me
bugs not fixed in 2015 | type:bug -closed:2015
closed between march and june 2014 | closed:2014-03..2014-06
closed between november and february | closed:2025-11..2026-02
closed last wednesday | closed:2026-05-06
bugs reported in 2014 or 2015 | type:bug created:2014,2015
oldest open bugs with at least 10 comments | is:open type:bug comments:>=10 sort:created-asc
open bugs "memory leak" | is:open type:bug "memory leak"
open bugs about the keyboard not hiding | is:open type:bug keyboard hiding
what's in QA | status:qa
bugs that aren't closed | type:bug -status:closed
tasks with priority low | type:task priority:low
bugs closed as duplicates | type:bug resolution:duplicate
features we won't fix | type:feature resolution:wontfix
duplicates filed since 2020 | resolution:duplicate created:>=2020
fixed memory leaks | resolution:done memory leaks
overdue tasks | is:overdue type:task
open items labelled regression with no milestone | is:open label:regression no:milestone
bugs tagged "help wanted" | type:bug label:"help wanted"
issues labeled help wanted and regression | label:"help wanted" label:regression
bugs without the regression label | type:bug -label:regression
bugs without an owner | type:bug no:owner
open bugs with attachments | is:open type:bug has:attachment
bugs with more than 10 comments | type:bug comments:>10
open bugs in WEB | is:open type:bug project:WEB
tasks in the Website project | type:task project:WEB
what is left for 2.0 | is:open milestone:"release 2.0"
bugs in milestone Release 2.0 | type:bug milestone:"Release 2.0"
bugs for customer Acme | type:bug customer:Acme
open Acme bugs | is:open customer:Acme type:bug
tasks with no customer | type:task no:customer
closed in March 2016 in WEB | closed:2016-03 project:WEB
features reported before 2013 | type:feature created:<2013
bugs created between 2015 and June 2017 | type:bug created:2015..2017-06
closed on 3 March 2016 | closed:2016-03-03
bugs from December | type:bug created:2025-12
what changed yesterday | updated:yesterday
bugs opened in the last 3 days | type:bug created:-3d
what was closed last week | closed:2026-05-04..2026-05-10
updated since Monday | updated:>=2026-05-11
open bugs older than 6 months | is:open type:bug created:<-6m
tasks not updated in a year | type:task -updated:-1y
tasks due next month | type:task due:2026-06
bugs due in 3 days | type:bug due:+3d
bugs where the dialog is closed | type:bug dialog closed
label:ops open bugs sort:created | label:ops is:open type:bug sort:created
"""
DESCRIPTIONS = """
window does not open after the dialog is closed
high memory use with a new image
background task crashes on launch
background tasks in iOS 7 do not run
label text is cut off
I updated the SDK and now it crashes
my app crashes
crash when I close the window
new window opens behind the old one
fixed header jumps while scrolling
duplicate symbols at link time
file created yesterday is not shown
build fails with Visual Studio 2015
request blocked by CORS
what happens when the window is closed
open bugs that are not seen every time
the bug about nginx
bugs OR tasks
tasks
"""


@pytest.fixture
def read(make_item, jeff, ada, project, monkeypatch):
    monkeypatch.setattr(timezone, "localdate", lambda: date(2026, 5, 13))
    User.objects.filter(pk=ada.pk).update(first_name="Ada", last_name="Lovelace")
    actions.define_field(None, project, "Customer")
    labels, custom = ["regression", "help wanted", "text", "android"], {"customer": "Acme"}
    item = make_item("One", owner=ada, reporter=jeff, labels=labels)
    actions.edit_item(None, item, milestone="Release 2.0")
    actions.edit_item(None, make_item("Two", owner=jeff, reporter=ada), fields=custom)
    actions.add_comment(jeff, item, "Seen")
    searcher_for(None).count("has:customer")  # Fills the new field in.

    def read(text, viewer=jeff):
        searcher = searcher_for(viewer)
        found = questions.reading(searcher, searcher.parse(text), viewer)
        return found and found.query

    return read


def test_a_question_is_read_as_its_filters(read, jeff):
    def meaning(text):
        return searcher_for(jeff).parse(f"{text} ")

    cases = [line.split(" | ") for line in READINGS.strip().splitlines()]
    wrong = {q: read(q) for q, meant in cases if meaning(read(q) or "") != meaning(meant)}
    assert wrong == {}, "\n".join(map(str, wrong.items()))


def test_a_description_gets_no_reading(read):
    assert {q: read(q) for q in DESCRIPTIONS.strip().splitlines() if read(q)} == {}


def test_a_reading_has_no_reading_of_its_own(read):
    readings = [read(line.split(" | ")[0]) for line in READINGS.strip().splitlines()]
    assert {each: read(each) for each in readings if read(each)} == {}


@pytest.mark.parametrize(
    "question",
    [
        "bugs assigned to Ada",
        "bugs that Lovelace reported",
        "bugs labelled regression",
        "bugs for 2.0",
        "bugs in the Website project",
        "bugs in WEB",
        "bugs for customer Acme",
        "my bugs",
    ],
)
def test_only_names_that_the_viewer_sees_are_read(question, read, public_project):
    assert (read(question, AnonymousUser()) or "type:").count(":") == 1
    assert read(question).count(":") == 2


def test_any_mix_of_those_words_gives_a_query_that_runs_or_nothing(read, jeff):
    words = f"{READINGS.replace('|', '')} {DESCRIPTIONS} § {{}} 's 31 feb 9999 ² İ ſ".split()
    plain, random = [each for each in words if ":" not in each], Random(1)
    readings = [read(" ".join(random.choices(plain, k=random.randint(2, 12)))) for _ in range(600)]
    assert len(searcher_for(jeff).counts([each for each in readings if each])) > 50


def test_a_former_name_is_read(read, project):
    actions.edit_label(None, project.labels.get(name="regression"), name="relapse")
    assert read("bugs labelled regression") == "type:bug label:regression "


def test_the_page_and_the_api_offer_it_and_do_not_apply_it(read, visit, client):
    page = visit(q="bugs that Ada owns")
    assert page.query == "bugs that Ada owns" and "type:bug owner:ada 1 item" in page.text
    taken = visit(page.link("type:bug owner:ada"))
    assert taken.keys == ["WEB-1"] and taken.facet("owner")["ada"] == (1, True)

    Project.objects.update(is_public=True)
    reply = client.get("/api/search", {"q": "bugs that Ada owns"}).json()
    assert (reply["total"], reply["reading"]) == (0, "type:bug owner:ada ")
    assert client.get("/api/search", {"q": "one"}).json()["reading"] is None
