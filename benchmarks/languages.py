"""How often the guess of a language is right, on the messages of Django's own translations."""

import gettext
from collections.abc import Iterator
from pathlib import Path

import django

from search.text.languages import of_report

LANGUAGES = ("cs", "da", "de", "es", "fi", "fr", "hu", "it", "nl", "pl", "pt", "ro", "sv", "tr")
"""All in the Latin alphabet. Words of another are stemmed whatever the guess."""
LENGTHS = {"2 or 3": range(2, 4), "4 to 6": range(4, 7), "7 to 20": range(7, 21)}


def translations(language: str) -> Iterator[tuple[str, str]]:
    """Each message in English and in this language, but for those with placeholders."""
    for path in sorted(Path(django.__file__).parent.glob(f"**/locale/{language}/*/*.mo")):
        with path.open("rb") as file:
            catalogue = vars(gettext.GNUTranslations(file))["_catalog"]
        for english, text in catalogue.items():
            if isinstance(english, str) and english not in ("", text) and "%" not in text:
                yield english.rpartition("\x04")[2], text


def share(outcomes: list[bool]) -> str:
    return f"{sum(outcomes) / len(outcomes):.1%} of {len(outcomes):,}"


def main() -> None:
    pairs = {each: set(translations(each)) for each in LANGUAGES}
    foreign = {(code, text) for code, own in pairs.items() for _, text in own}
    english = {text for own in pairs.values() for text, _ in own}
    print("| Words | Its language is found | English stays English |\n|---|---:|---:|")
    for name, lengths in LENGTHS.items():
        found = [code in of_report(text) for code, text in foreign if len(text.split()) in lengths]
        kept = [not of_report(text) for text in english if len(text.split()) in lengths]
        print(f"| {name} | {share(found)} | {share(kept)} |")


if __name__ == "__main__":
    main()
