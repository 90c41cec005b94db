"""Carrying out the erasures that are in the log. Every step may be repeated."""

import logging
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from threading import Event
from typing import TYPE_CHECKING

from ...events.commits import Head
from ...events.erasure import FROZEN, Erased, erasure_event_id
from ...runtime.errors import HithertoError
from ...runtime.threads import NamespaceLocks
from ..core.namespace import Namespace
from ..documents import uploads
from ..edits.builders import bears_on_edits
from ..engine import Engine
from ..extraction.queue import unfinished
from . import removals
from .progress import Ledger

if TYPE_CHECKING:
    from ..engine import Engine


_SWEEP_EVERY_S = 30

_scrubbing = NamespaceLocks()
_logger = logging.getLogger("hitherto")


def finish(namespace: Namespace, *, insist: bool = False) -> list[str]:
    """Returns notices. Unless told to `insist`, it trusts the ledger on what is done."""
    ledger, head = Ledger(namespace.home.folder), namespace.head()
    count = namespace.erasures().count
    notices: list[str] = []
    if count:
        removals.note(namespace.home.folder, namespace.home.journal, namespace.name)
    if count and (insist or not ledger.is_scrubbed(namespace.name, count)):
        with _scrubbing[f"{namespace} {namespace.home.folder}"]:
            if insist or not ledger.is_scrubbed(namespace.name, count):
                ledger.begin(namespace.name, count)
                notices += _destroy_keys(namespace)
                notices += _scrub_derived(namespace, head.position)
                notices += _extract_again(namespace, ledger.scrubbed(namespace.name) + 1)
    ledger.finish(namespace.name, count)
    return notices


def finish_begun(engine: "Engine") -> None:
    """In the background, for which closing waits."""

    def work(namespace: str) -> None:
        with _tried_again_later():
            finish(engine.namespace(namespace))

    for namespace in set(Ledger(engine.folder).begun()):
        engine.background.submit(partial(work, namespace))


def sweep(engine: "Engine", until: Event | None) -> None:
    """Finds the erasures that were made through other homes too."""
    if until is None:
        for namespace in _erased_from(engine):
            finish(engine.namespace(namespace))
            _put_marks_back(engine.namespace(namespace), first=1)
        return
    ledger, journal = Ledger(engine.folder), engine.journal
    while not until.is_set():
        with _tried_again_later():
            for namespace in _erased_from(engine):
                is_done = ledger.is_scrubbed(namespace, journal.erasures(namespace).count)
                if not is_done and not until.is_set():
                    with _tried_again_later():
                        finish(engine.namespace(namespace))
        until.wait(_SWEEP_EVERY_S)


@contextmanager
def _tried_again_later() -> Generator[None]:
    try:
        yield
    except HithertoError as error:
        _logger.warning("Scrubbing after an erasure must wait, and will be tried again: %s", error)


def _erased_from(engine: "Engine") -> list[str]:
    log, first = engine.journal.log, [erasure_event_id(1)]
    return [name for name in log.heads() if log.positions(name, first, as_far_as=Head())]


def _destroy_keys(namespace: Namespace) -> list[str]:
    """Those of erased events, and those of commits that lost their position and never landed."""
    journal, log = namespace.home.journal, namespace.home.journal.log
    erasures = journal.erasures(namespace.name)
    (last,) = journal.read(namespace.name, erasures.position - 1, erasures.position)
    doomed = log.key_ids(namespace.name, before=last.keys[0].id)
    # Checked, since a key that a damaged commit failed to name would be destroyed.
    for commit in journal.commits(namespace.name, 0, log.head(namespace.name).position):
        for envelope in commit.envelopes:
            is_erased = erasures.cover(envelope.id, commit.head.position)
            (doomed.add if is_erased else doomed.discard)(envelope.key_id)
    return log.destroy(namespace.name, doomed)


def _scrub_derived(namespace: Namespace, position: int) -> list[str]:
    namespace.home.projector.catch_up(namespace.name, position)
    uploads.sweep(namespace)
    return namespace.home.caches.purge(namespace.name)


def _extract_again(namespace: Namespace, first: int) -> list[str]:
    log = namespace.home.journal.log
    if log.positions(namespace.name, [FROZEN]):
        return []
    before = log.head(namespace.name).position
    pending = unfinished(namespace, ("pending",))
    # A mark needs its episode's new claims now, even if another thread is at it too.
    wanted = {mark.episode for each in _with_marks(namespace, first) for mark in each.marks}
    wanted.update(namespace.home.extractions.underway.untaken(namespace.name, pending))
    due = [each for each in pending if each in wanted]
    namespace.home.extractions.extract(namespace, due)
    _put_marks_back(namespace, first)
    notices = namespace.home.searcher.index(namespace.name, before, namespace.catch_up())
    if failed := set(due) & set(unfinished(namespace, ("failed",))):
        notices.append(
            f"{len(failed)} episodes could not be extracted again. Run "
            f"`hitherto retry -n {namespace}`, and then `hitherto erasures --finish` to put their "
            "pins and forgets back."
        )
    return notices


def _put_marks_back(namespace: Namespace, first: int) -> None:
    from .carry_over import put_back

    if namespace.is_frozen():
        return
    for erased in _with_marks(namespace, first):
        edits = partial(put_back, erased, namespace.now())
        namespace.commit(lambda now, of=edits: (of(now), None), bears_on_edits)


def _with_marks(namespace: Namespace, first: int) -> list[Erased]:
    numbers = range(first, namespace.erasures().count + 1)
    found = namespace.find(list(map(erasure_event_id, numbers)))
    return [each for each in found.values() if isinstance(each, Erased) and each.marks]
