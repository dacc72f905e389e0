"""Ask the model how alike some rows are to a text. With any trouble, there is just no answer."""

from contextlib import suppress

import numpy as np

from search.arrays import Floats, Integers, Mask
from search.errors import Unavailable
from search.meaning import state
from search.store import packing, questions
from search.store.keys import Keys
from search.text.prose import prose

SECONDS_TO_ANSWER = 0.5
LONGEST_TITLE = 1_000


def passage(title: str, text: str = "") -> str:
    """What the model reads."""
    whole = ". ".join(filter(None, [title[:LONGEST_TITLE].strip(), prose(text)]))
    return whole.encode(errors="replace").decode()


def ask(
    keys: Keys, title: str, text: str, rows: Integers, allowed: Mask
) -> tuple[Integers, Floats] | None:
    """These rows and the most alike of those allowed, ascending, each with a cosine or NaN."""
    if state.report(keys).state != state.State.READY:
        return None
    about = packing.from_value([*keys, passage(title, text)])
    question = {"about": about, "rows": rows, "allowed": np.packbits(allowed)}
    with suppress(Unavailable):
        if found := questions.put(keys, question, SECONDS_TO_ANSWER):
            return found["rows"], found["likeness"]
    return None
