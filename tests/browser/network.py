"""Ways in which a real network treats a page worse than localhost does."""

from contextlib import contextmanager

from playwright.sync_api import expect

# After a failure, the page ignores keys until the typing has paused for 400 ms.
PAUSE = 500


def delay(page, milliseconds=200):
    session = page.context.new_cdp_session(page)
    session.send("Network.enable")
    unlimited = {"offline": False, "downloadThroughput": -1, "uploadThroughput": -1}
    session.send("Network.emulateNetworkConditions", {"latency": milliseconds, **unlimited})


def intercept(page, url, handle, times=None):
    """As `page.route`, but it returns only once the page's own requests pass through the routes.

    The probe's route stays, so that interception is not switched off under a request either.
    """
    page.route(url, handle, times=times)
    page.route("**/probe", lambda route: route.fulfill(status=204))
    while page.evaluate("fetch('/probe').then((reply) => reply.status)") != 204:
        page.wait_for_timeout(10)


@contextmanager
def held(page, url, then="continue_"):
    """The next request for `url` waits for the block to end, however slow the machine is."""
    routes = []
    intercept(page, url, lambda route: routes.append(route), times=1)
    yield
    while not routes:
        page.wait_for_timeout(10)
    getattr(routes[0], then)()


@contextmanager
def lost_reply(page, url):
    """The server does what the block asks of `url`, but the page never hears of it."""

    def lose(route):
        route.fetch()
        route.abort()

    intercept(page, url, lose, times=1)
    yield
    expect(page.locator(".toast.error")).to_contain_text("Can’t reach Flyswat")
    page.wait_for_timeout(PAUSE)
