"""Random keys, pressed without a pause over a slow network, do what they do with no delay.

Two projects start alike, each with a member of its own. One waits for the page after every key.
`SEEDS=20` searches longer.
"""

import os
import time
from random import Random

import pytest
from django.core.signals import request_started

from tests.browser.network import delay
from tests.conftest import make_user
from tracker.models import Project, Role

ITEMS = 30
PASTE = "Paste"
QUERIES = ["is:open sort:key-asc ", "fault sort:key-desc ", "status:new sort:key-asc "]
IS_IDLE = """async () => {
    const { isSaving, isSettled } = await import("/static/js/queue.js");
    return isSettled() && !isSaving() && window.requests === 0;
}"""
COUNT_REQUESTS = """
    window.requests = 0;
    const { send } = XMLHttpRequest.prototype;
    XMLHttpRequest.prototype.send = function (body) {
        window.requests++;
        this.addEventListener("loadend", () => setTimeout(() => window.requests--));
        send.call(this, body);
    };"""


def gesture(random, number):
    """Its keys. A pair is text that is pasted, where `{}` stands for the project's key."""
    word, other = f"w{number}x", random.randint(1, ITEMS)
    return random.choice(
        [
            *[["j"]] * 6,
            ["j"] * 9,
            ["k"],
            ["]"],
            ["Enter"],
            ["u"],
            ["v"],
            ["x"],
            ["e"],
            ["e", "j"],
            ["z"],
            ["w"],
            ["l", *"ui", "Enter"],
            ["l", *"u", "Enter"],
            ["m", (PASTE, f"v3.{other}x"), "Enter"],
            ["d", (PASTE, f"{{}}-{other}"), "Enter"],
            ["p", *random.choice(["hi", "low", "zz"]), "Enter"],
            ["p", "ArrowDown", "ArrowDown", "Enter"],
            ["a", "Enter"],
            ["f", *"est", "Enter", *str(other), "Enter"],
            ["Control+k", *"reopen", "Enter"],
            ["r", *"see", (PASTE, word), "Home", "é", "Control+Enter", "Escape"],
            ["r", *"ej", "Control+a", *word, "Control+Enter", *"ok", "Control+Enter", "Escape"],
            ["t", *"je ", "End", (PASTE, f" {word}"), "Enter"],
            ["t", "x", "Control+a", *f"Fault {word}", "Tab", *"jej", "Control+Enter"],
            ["n", *f"Step {word}", "Enter", "Escape"],
            ["/", "Control+a", *"sor", "Tab", *"key-a", "Tab", "Enter"],
            ["/", "Control+a", *random.choice(QUERIES), "Enter"],
        ]
    )


def make_project(key):
    project = Project.objects.create(key=key, name=key)
    user = make_user(key.lower(), Role.MEMBER, [project])
    for name in ("ui", "ux"):
        project.labels.create(name=name)
    for number in range(ITEMS):
        project.items.create(title=f"Fault {number}")
    return project, user


def outcome(project):
    return {
        item.number: (
            *(item.title, item.description, item.status, item.priority, item.estimate),
            *(bool(item.owner), str(item.milestone), [*item.watches.values_list("watching")]),
            *(each and each.number for each in (item.duplicate_of, item.parent)),
            [label.name for label in item.labels.all()],
            [comment.body for comment in item.comments.all()],
        )
        for item in project.items.all()
    }


def settle(page):
    while not page.evaluate(IS_IDLE):
        page.wait_for_timeout(5)


def play(page, project, keys, after_each):
    for key in keys:
        if isinstance(key, tuple):
            page.evaluate("(text) => navigator.clipboard.writeText(text)", key[1].format(project))
            page.keyboard.press("Control+v")
        elif key.isascii():
            page.keyboard.press(key)
        else:
            page.keyboard.insert_text(key)
        after_each(page)
    settle(page)
    return outcome(project)


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 3))))
def test_delays_change_nothing(page, sign_in, seed):
    random = Random(seed)
    gestures = [gesture(random, number) for number in range(30)]
    keys = [key for each in gestures for key in each]
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.add_init_script(COUNT_REQUESTS)

    def start(key):
        project, user = make_project(key)
        sign_in(page, user)
        page.goto(f"/?q=is:open+sort:key-asc+#{key}-1")
        page.evaluate("sessionStorage.clear()")
        page.reload()
        settle(page)
        return project

    def linger(**_):
        time.sleep(random.choice((0, 0, 0.05, 0.3)))

    untouched = outcome(patient := start("ONE"))
    expected = play(page, patient, keys, settle)
    assert expected != untouched

    hasty = start("TWO")
    delay(page, random.choice((20, 100)))
    request_started.connect(linger)
    try:
        found = play(page, hasty, keys, lambda page: page.wait_for_timeout(random.choice((0, 15))))
    finally:
        request_started.disconnect(linger)
    wrong = {
        n: (found.get(n), expected.get(n))
        for n in found | expected
        if found.get(n) != expected.get(n)
    }
    assert wrong == {}, f"{wrong} after {' | '.join(' '.join(map(str, each)) for each in gestures)}"
