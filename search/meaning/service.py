"""Run the model: one thread answers searches, and another makes vectors at low priority."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import DatabaseError, close_old_connections, connection

from search.errors import CatchingUp, Unavailable
from search.indexing.status import Status, current
from search.indexing.workers import NICENESS
from search.meaning import model, state
from search.meaning.embedder import Embedder, all_digests, prune
from search.meaning.model import Model
from search.meaning.state import Report, State
from search.schema import Index, indexes
from search.store.disk import packing
from search.store.disk.packing import Arrays
from search.store.redis import questions
from search.store.redis.keys import Keys

SECONDS_BETWEEN_LOOKS = 0.5
SECONDS_TO_RETRY = 30, 3600
"""At first, and at most."""

logger = logging.getLogger(__name__)


def run(stop: threading.Event) -> None:
    """Until told to stop. Without SEARCH_MODEL_DIR it only deletes vectors that are out of use."""
    service = _Service(stop)
    if folder := state.folder():
        service.run(folder)
    while not stop.is_set():
        service.wait_without_model(SECONDS_TO_RETRY[1])


class _Service:
    def __init__(self, stop: threading.Event) -> None:
        self._stop = stop
        self._indexes = [index for index in indexes.values() if index.texts]
        self._model: Model | None = None
        self._embedders: dict[Index, Embedder] = {}
        self._pruned: dict[Index, Keys] = {}
        self._reports = dict.fromkeys(self._indexes, Report(State.LOADING))

    def run(self, folder: Path) -> None:
        embedding = threading.Thread(target=self._load_and_embed, args=[folder], daemon=True)
        embedding.start()
        self._repeat(self._report_and_answer)
        embedding.join(SECONDS_BETWEEN_LOOKS)

    def wait_without_model(self, seconds: float) -> bool:
        """Vectors may remain from when it ran, so each generation is pruned. True means stop."""
        with suppress(DatabaseError):  # Upkeep reports an outage.
            for index in self._indexes:
                if (keys := Status.of(index).keys) != self._pruned.get(index):
                    prune(index, all_digests(index))
                    self._pruned[index] = keys
        connection.close()
        return self._stop.wait(seconds)

    def _repeat(self, work: Callable[[], bool]) -> None:
        """`work` says whether to go on at once."""
        trouble = None
        while not self._stop.is_set():
            try:
                has_more, trouble = work(), None
            except Exception as error:
                is_news = str(error) != trouble and not isinstance(error, Unavailable)
                if is_news:  # Upkeep reports an outage.
                    logger.exception("The search model's work failed.")
                has_more, trouble = False, str(error)
                close_old_connections()
            if not has_more:
                self._stop.wait(SECONDS_BETWEEN_LOOKS)
        connection.close()

    def _report_and_answer(self) -> bool:
        keys = {index: Status.of(index).keys for index in self._indexes}
        for index, each in keys.items():
            self._reports[index].publish(each)
        until = time.monotonic() + SECONDS_BETWEEN_LOOKS
        while self._model and time.monotonic() < until:
            if question := questions.take(keys.values(), SECONDS_BETWEEN_LOOKS):
                self._answer(self._model, question)
        return bool(self._model)

    def _answer(self, sentences: Model, question: Arrays) -> None:
        """Replies with no rows if the asker is on another generation of the index."""
        namespace, generation, text = packing.to_value(question["about"])
        allowed = np.unpackbits(question["allowed"]).view(bool)
        reply: Arrays = {}
        for embedder in list(self._embedders.values()):
            if embedder.keys == Keys(namespace, generation) and sentences.can_read(text):
                found = embedder.vectors.compare(embedder.vector(text), question["rows"], allowed)
                reply = dict(zip(("rows", "similarity"), found, strict=True))
        questions.answer(question, reply)

    def _load_and_embed(self, folder: Path) -> None:
        if sys.platform == "linux":  # Elsewhere a priority is the whole process's.
            os.nice(NICENESS)
        seconds, longest = SECONDS_TO_RETRY
        while not (sentences := self._load(folder)):
            if self.wait_without_model(seconds):
                return
            seconds = min(2 * seconds, longest)
        self._model = sentences
        self._repeat(lambda: sum(self._embed(index, sentences) for index in self._indexes) > 0)

    def _load(self, folder: Path) -> Model | None:
        try:
            model.check_libraries()
            if getattr(settings, "SEARCH_MODEL_FETCH", False):
                model.fetch(folder)
            sentences, report = Model(folder), Report(State.READY)
        except Exception as error:
            sentences, report = None, Report(State.UNAVAILABLE, str(error))
            if report not in self._reports.values():
                logger.warning("Search goes by words alone, without its model. %s", error)
        self._reports = dict.fromkeys(self._indexes, report)
        return sentences

    def _embed(self, index: Index, sentences: Model) -> bool:
        with suppress(CatchingUp):
            reader = current(index)[1]
            revision = "" if reader.columns.waiting else reader.revision
            embedder = self._embedders.get(index)
            if not (embedder and embedder.keys == reader.keys):
                embedder = self._embedders[index] = Embedder(index, reader, sentences)
            has_more = embedder.step(reader)
            progress = embedder.done, embedder.total, "" if has_more else revision
            self._reports[index] = Report(State.READY, "", *progress)
            return has_more
        return False
