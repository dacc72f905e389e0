"""Month names in the languages that trackers export in."""

from collections import defaultdict
from functools import cache

from babel import Locale

from tracker.importers.spelling import fold

LANGUAGES = "cs da de es et fi fr hu is it ja ko nb nl pl pt ro ru sk sv tr uk zh"


def month_number(word: str) -> int | None:
    """`word` is folded. English is tried alone first, since the others take a while to load."""
    return _months("en").get(word) or _months(LANGUAGES).get(word)


@cache
def _months(languages: str) -> dict[str, int]:
    """Each name, and each start of one, that means the same month in all of `languages`."""
    meanings = defaultdict(set, mrz={3})  # Java's German, before it took up Unicode's names
    for language in languages.split():
        for widths in Locale(language).months.values():
            for number, name in (*widths["wide"].items(), *widths["abbreviated"].items()):
                word = fold(name)
                for length in range(min(3, len(word)), len(word) + 1):
                    meanings[word[:length]].add(number)
    return {word: numbers.pop() for word, numbers in meanings.items() if len(numbers) == 1}
