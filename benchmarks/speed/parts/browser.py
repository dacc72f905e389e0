"""From a key going down to the new rows being painted, in headless Chromium."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlencode

from django.conf import settings
from playwright.sync_api import Page, sync_playwright

from benchmarks.speed.bench import Bench
from benchmarks.speed.keystrokes import Keystroke
from benchmarks.speed.site import HOST, Site, serving
from benchmarks.speed.timing import Spread

TITLES = 8
LETTERS = 25
MOST_MILLISECONDS = 50
# A task that is queued in an animation frame runs once that frame has been painted.
WATCH = """() => {
  let pressed;
  const painted = () => (window.took = performance.now() - pressed);
  addEventListener("keydown", (event) => ((pressed = event.timeStamp), (window.took = null)), true);
  document.addEventListener("view-shown", () => requestAnimationFrame(() => setTimeout(painted)));
}"""


def measure(bench: Bench) -> None:
    warm_up, *titles = bench.titles("browser", 1 + min(TITLES, bench.options.titles))
    with serving(bench) as site, _signed_in(site) as page:
        list(_type(page, warm_up))
        times = [took for title in titles for took in _type(page, title)]
    took = Spread.of(times)
    bench.figures.costs["Key press to paint"] = took.median
    bench.figures.aim("Key press to paint, median, ms", took.median, MOST_MILLISECONDS)
    bench.report.table(
        "Key press to painted rows",
        ("Browser", "Keystrokes", "Median, ms", "95th, ms"),
        [("Chromium, headless", len(times), *took)],
    )


@contextmanager
def _signed_in(site: Site) -> Iterator[Page]:
    url = f"http://{HOST}:{site.port}/"
    installed = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=next(installed, None)) as browser,
    ):
        page = browser.new_page(base_url=url)
        cookie = settings.SESSION_COOKIE_NAME
        page.context.add_cookies([{"name": cookie, "value": site.session, "url": url}])
        yield page


def _type(page: Page, title: Keystroke) -> Iterator[float]:
    page.goto(f"/?{urlencode({'q': title._replace(typed='').query})}")
    page.press("#q", "End")
    page.evaluate(WATCH)
    for letter in title.typed[:LETTERS]:
        page.keyboard.press(letter)
        yield page.wait_for_function("() => window.took", polling=50).json_value()
