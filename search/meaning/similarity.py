"""Ask the model, in the background process, how similar some rows are to a text."""

from contextlib import suppress

import numpy as np

from search.arrays import Floats, Integers, Mask
from search.errors import Unavailable
from search.meaning import state
from search.store.disk import packing
from search.store.redis import questions
from search.store.redis.keys import Keys
from search.text import languages
from search.text.prose import prose

SECONDS_TO_ANSWER = 0.5
LONGEST_TITLE = 1_000


def passage(title: str, text: str = "") -> str:
    """What the model reads."""
    whole = ". ".join(filter(None, [title[:LONGEST_TITLE].strip(), prose(text)]))
    return whole.encode(errors="replace").decode()


def add_nearest(
    keys: Keys, rows: Integers, allowed: Mask, title: str, text: str = ""
) -> tuple[Integers, Floats]:
    """These rows and the allowed ones nearest in meaning, ascending, with their cosines.

    A row with no vector gets NaN, and so do all if the model does not answer, or if the text
    is in another language than English.
    """
    about = packing.from_value([*keys, passage(title, text)])
    is_ready = state.report(keys).state == state.State.READY
    if is_ready and not languages.guess(f"{title}\n{text}", only_if_sure=True):
        question = {"about": about, "rows": rows, "allowed": np.packbits(allowed)}
        with suppress(Unavailable):
            if reply := questions.put(keys, question, SECONDS_TO_ANSWER):
                return reply["rows"], reply["similarity"]
    return rows, np.full(len(rows), np.nan)
