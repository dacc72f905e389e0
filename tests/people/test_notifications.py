import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from tests.conftest import make_user
from tracker import actions
from tracker.models import Item, Notification, Reason, Role, User
from tracker.notifications import Event, announce, is_watching, unread_count


def told():
    return list(Notification.objects.order_by("pk").values_list("user__username", "reason"))


def many_items(project, count, **fields):
    return Item.objects.bulk_create(
        Item(project=project, number=n, title=f"Item {n}", **fields) for n in range(1, count + 1)
    )


def test_the_new_owner_is_told_once(ada, jeff, project):
    actions.create_item(ada, project, title="Fix it", owner="jeff", description="Please, @jeff")
    assert told() == [("jeff", Reason.ASSIGNED)]


def test_nobody_is_told_of_their_own_action(ada, project):
    actions.create_item(ada, project, title="Fix it", owner="ada", description="@ada")
    assert told() == []


def test_a_mention_notifies_in_any_case_but_not_in_code(ada, jeff, vera, make_item):
    actions.add_comment(ada, make_item("Bug"), "Thanks, @Vera. Try `@jeff`, or ada@jeff.example")
    assert told() == [("vera", Reason.MENTIONED)]


def test_a_mention_does_not_reach_an_outsider(ada, otto, make_item):
    actions.add_comment(ada, make_item("Secret"), "@otto")
    assert told() == []


def test_a_mention_in_a_public_project_reaches_anyone(ada, otto, make_item, public_project):
    actions.add_comment(ada, make_item("Open", project=public_project), "@otto")
    assert told() == [("otto", Reason.MENTIONED)]


def test_those_who_take_part_watch(ada, jeff, vera, make_item):
    item = make_item("Bug", reporter=vera)
    actions.add_comment(jeff, item, "Seen it too")
    actions.edit_item(ada, item, status="closed")
    assert told()[0] == ("vera", Reason.COMMENTED)
    assert set(told()[1:]) == {("vera", Reason.CHANGED), ("jeff", Reason.CHANGED)}


def test_imported_people_are_not_told(ada, make_item, public_project):
    item = make_item("Old", project=public_project, reporter=User.objects.create_user("imported"))
    actions.add_comment(ada, item, "@imported")
    assert told() == []


def test_a_viewer_can_watch(client, ada, vera, make_item):
    item = make_item("Bug")
    client.force_login(vera)
    client.post(f"/items/{item.key}/watch", {"watching": "1"})
    actions.edit_item(ada, item, priority="high")
    assert told() == [("vera", Reason.CHANGED)]


def test_someone_who_stops_watching_hears_only_mentions(client, ada, jeff, make_item):
    item = make_item("Bug", reporter=jeff)
    client.force_login(jeff)
    client.post(f"/items/{item.key}/watch", {"watching": "0"})
    assert not is_watching(jeff, item)
    actions.add_comment(ada, item, "Quietly")
    actions.add_comment(ada, item, "Loudly, @jeff")
    assert told() == [("jeff", Reason.MENTIONED)]


def test_a_bulk_edit_is_one_message_a_person(ada, jeff, vera, project, smtp):
    items = many_items(project, 60, reporter=vera)
    actions.bulk_edit(ada, [item.pk for item in items], owner="jeff")
    assert {message.to[0]: message.subject for message in smtp()} == {
        "jeff@example.com": "ada assigned you 60 items",
        "vera@example.com": "ada changed 60 items",
    }
    assert len(smtp()) == 2
    assert "And 40 more" in smtp()[0].body


def test_announcing_five_thousand_items_takes_few_queries(ada, jeff, project):
    events = [Event(item.pk, is_new=True) for item in many_items(project, 5000, owner=jeff)]
    with CaptureQueriesContext(connection) as queries, transaction.atomic():
        announce(ada, events)
    assert len(queries) <= 21
    assert Notification.objects.get().subjects.count() == 5000


def test_opening_a_notification_reads_it_and_leads_to_the_item(client, ada, jeff, project):
    item = actions.create_item(ada, project, title="Fix the <form>", owner="jeff")
    client.force_login(jeff)
    assert "Fix the &lt;form&gt;" in client.get("/inbox").text
    assert unread_count(jeff) == 1
    assert client.get(f"/inbox/{Notification.objects.get().pk}").url == f"/items/{item.key}"
    assert unread_count(jeff) == 0


def test_marking_all_as_read_spares_what_has_arrived_since(client, ada, jeff, project):
    actions.create_item(ada, project, title="Seen", owner="jeff")
    newest = Notification.objects.get().pk
    actions.create_item(ada, project, title="Unseen", owner="jeff")
    client.force_login(jeff)
    client.post("/inbox/read", {"newest": newest})
    assert unread_count(jeff) == 1


@pytest.mark.parametrize("loss", ["membership", "item"])
def test_nothing_is_left_of_what_one_can_no_longer_see(client, ada, jeff, project, smtp, loss):
    item = actions.create_item(ada, project, title="Secret plan", owner="jeff")
    told = Notification.objects.get()
    (jeff.memberships.all() if loss == "membership" else item).delete()
    client.force_login(jeff)
    assert "Secret plan" not in client.get("/inbox").text
    assert client.get(f"/inbox/{told.pk}").status_code == 404
    assert (unread_count(jeff), smtp()) == (0, [])


def test_a_bulk_notification_shrinks_to_what_one_can_see(
    client, ada, jeff, project, public_project, make_item
):
    items = [make_item("Secret plan"), *many_items(public_project, 2)]
    actions.bulk_edit(ada, [item.pk for item in items], owner="jeff")
    project.memberships.filter(user=jeff).delete()
    client.force_login(jeff)
    for url in ("/inbox", f"/inbox/{Notification.objects.get().pk}"):
        page = client.get(url).text
        assert "ada assigned you 2 items" in page
        assert "Secret plan" not in page


def test_a_notification_quotes_its_comment_and_leads_to_it(client, ada, jeff, make_item, smtp):
    item = make_item("Bug", reporter=jeff)
    comment = actions.add_comment(ada, item, "Fixed in <main>\nPlease check")
    client.force_login(jeff)
    assert "Fixed in &lt;main&gt;" in client.get("/inbox").text
    actions.delete_comment(ada, actions.add_comment(ada, item, "Taken back"))
    inbox, link = client.get("/inbox").text, f"/items/WEB-1#comment-{comment.pk}"
    assert client.get(f"/inbox/{Notification.objects.earliest('pk').pk}").url == link
    quoting, retracted = smtp()
    assert f"{link}\n\n> Fixed in <main>\n> Please check\n" in quoting.body
    assert "Taken back" not in inbox + retracted.body


def test_a_notification_says_what_changed(client, ada, jeff, make_item, smtp):
    item = make_item("Bug", reporter=jeff)
    actions.edit_item(ada, item, status="closed", add_labels=["<ui> & db"])
    client.force_login(jeff)
    assert "Closed this, added the label &lt;ui&gt; &amp; db<" in client.get("/inbox").text
    actions.bulk_edit(ada, [item.pk], priority="high")
    first, second = smtp()
    assert "\nClosed this, added the label <ui> & db.\n" in first.body
    assert "\nSet the priority to High.\n" in second.body


def test_opening_a_notification_reads_the_others_about_that_item_alone(client, ada, jeff, project):
    first, second = (actions.create_item(ada, project, title=t, owner="jeff") for t in "AB")
    actions.bulk_edit(ada, [first.pk, second.pk], status="qa")
    actions.edit_item(ada, first, description="More")
    client.force_login(jeff)
    assert "Edited the description" in client.get("/inbox").text
    client.get(f"/inbox/{Notification.objects.latest('pk').pk}")
    read = jeff.notifications.order_by("pk").values_list("is_read", flat=True)
    assert list(read) == [True, False, False, True]


def test_a_deactivated_owner_or_watcher_stops_nobody_s_save(ada, jeff, vera, make_item):
    item = make_item("Slow", owner=jeff, reporter=vera)
    User.objects.filter(pk=jeff.pk).update(is_active=False)
    actions.add_comment(ada, item, "Hello @jeff")
    actions.bulk_edit(ada, [item.pk], owner="ada")
    assert told() == [("vera", Reason.COMMENTED), ("vera", Reason.CHANGED)]


@pytest.mark.parametrize("successor", ["ada", None])
def test_an_owner_is_told_when_the_item_is_taken_away(client, ada, jeff, make_item, successor):
    actions.edit_item(ada, make_item("Slow", owner=jeff), owner=successor)
    client.force_login(jeff)
    assert "ada unassigned you from WEB-1" in client.get("/inbox").text


def test_opening_an_item_reads_its_notifications(client, ada, jeff, project):
    for title in "ab":
        actions.create_item(ada, project, title=title, owner="jeff")
    client.force_login(jeff)
    client.get("/items/WEB-2")
    assert list(jeff.notifications.order_by("pk").values_list("is_read", flat=True)) == [
        False,
        True,
    ]


def test_a_username_that_is_an_address_can_be_mentioned(client, ada, project):
    make_user("olga@example.com", Role.VIEWER, [project])
    make_user("olga", Role.VIEWER, [project])
    actions.create_item(ada, project, title="a", description="Ask @olga@example.com.")
    assert told() == [("olga@example.com", Reason.MENTIONED)]
    client.force_login(ada)
    assert ">@olga@example.com</a>." in client.get("/items/WEB-1").text


def test_a_notification_shows_its_own_comment_whatever_the_clock_says(client, ada, jeff, make_item):
    item = make_item("Slow", owner=jeff)
    for body in ("First words", "Second words"):
        actions.add_comment(ada, item, body)
    item.comments.update(created=item.created)
    client.force_login(jeff)
    page = client.get("/inbox").text
    assert (page.count("First words"), page.count("Second words")) == (0, 1)


def test_the_inbox_has_one_row_for_an_item(client, ada, jeff, make_item):
    slow, other = make_item("Slow", reporter=jeff), make_item("Other", reporter=jeff)
    actions.add_comment(ada, slow, "@jeff")
    actions.bulk_edit(ada, [slow.pk, other.pk], priority="low")
    for status in ("open", "qa", "closed"):
        actions.edit_item(ada, slow, status=status)
    client.force_login(jeff)
    for url in ("/inbox", "/inbox?show=unread"):
        page = client.get(url).text
        assert page.count('class="row-title"') == unread_count(jeff) == 2
        assert "3 earlier updates" in page and "Mentioned" in page and "Closed this" in page
    client.get(f"/inbox/{Notification.objects.latest('pk').pk}")
    assert unread_count(jeff) == 1
    assert "earlier update" not in client.get("/inbox").text
