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


class Question:
    """The model starts on the text at once, while the asker chooses rows to compare it with."""

    def __init__(self, keys: Keys, title: str, text: str = "") -> None:
        self._keys, self._about = keys, packing.from_value([*keys, passage(title, text)])
        self._is_heard = False
        if state.report(keys).state == state.State.READY:
            with suppress(Unavailable):
                questions.announce(keys, {"about": self._about})
                self._is_heard = True

    def ask(self, rows: Integers, allowed: Mask) -> tuple[Integers, Floats] | None:
        """These rows and the most alike of those allowed, ascending, each with a cosine or NaN."""
        question = {"about": self._about, "rows": rows, "allowed": np.packbits(allowed)}
        with suppress(Unavailable):
            if found := self._is_heard and questions.put(self._keys, question, SECONDS_TO_ANSWER):
                return found["rows"], found["likeness"]
        return None
