"""Carrying out the erasures that are in the log. Every step may be repeated."""

import logging
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from threading import Event

from ...events.commits import Head
from ...events.erasure import FROZEN, Erased, erasure_event_id
from ...events.journal import NamespaceLocks
from ...runtime.errors import HithertoError
from ..core.commit import bears_on_edits, commit_planned
from ..documents import uploads
from ..engine import Engine
from ..extraction import attempts
from . import removals
from .ledger import Ledger

_SWEEP_EVERY_S = 30

_scrubbing = NamespaceLocks()
_logger = logging.getLogger("hitherto")


def finish(engine: Engine, namespace: str, *, insist: bool = False) -> list[str]:
    """Returns notices. Unless told to `insist`, it trusts the ledger on what is done."""
    ledger, head = Ledger(engine.home), engine.journal.log.head(namespace)
    count = engine.journal.erasures(namespace).count
    notices: list[str] = []
    if count:
        removals.note(engine.home, engine.journal, namespace)
    if count and (insist or not ledger.is_scrubbed(namespace, count)):
        with _scrubbing[f"{namespace} {engine.home}"]:
            if insist or not ledger.is_scrubbed(namespace, count):
                ledger.begin(namespace, count)
                notices += _destroy_keys(engine, namespace)
                notices += _scrub_derived(engine, namespace, head.position)
                notices += _extract_again(engine, namespace, ledger.scrubbed(namespace) + 1)
    ledger.finish(namespace, count)
    return notices


def finish_begun(engine: Engine) -> None:
    """In the background, for which closing waits."""

    def work(namespace: str) -> None:
        with _tried_again_later():
            finish(engine, namespace)

    for namespace in set(Ledger(engine.home).begun()):
        engine.in_background(partial(work, namespace))


def sweep(engine: Engine, until: Event | None) -> None:
    """Finds the erasures that were made through other homes too."""
    if until is None:
        for namespace in _erased_from(engine):
            finish(engine, namespace)
            _put_marks_back(engine, namespace, first=1)
        return
    ledger, journal = Ledger(engine.home), engine.journal
    while not until.is_set():
        with _tried_again_later():
            for namespace in _erased_from(engine):
                is_done = ledger.is_scrubbed(namespace, journal.erasures(namespace).count)
                if not is_done and not until.is_set():
                    with _tried_again_later():
                        finish(engine, namespace)
        until.wait(_SWEEP_EVERY_S)


@contextmanager
def _tried_again_later() -> Generator[None]:
    try:
        yield
    except HithertoError as error:
        _logger.warning("Scrubbing after an erasure must wait, and will be tried again: %s", error)


def _erased_from(engine: Engine) -> list[str]:
    log, first = engine.journal.log, [erasure_event_id(1)]
    return [name for name in log.heads() if log.positions(name, first, as_far_as=Head())]


def _destroy_keys(engine: Engine, namespace: str) -> list[str]:
    """Those of erased events, and those of commits that lost their position and never landed."""
    journal, log = engine.journal, engine.journal.log
    erasures = journal.erasures(namespace)
    (last,) = journal.read(namespace, erasures.position - 1, erasures.position)
    doomed = log.key_ids(namespace, before=last.keys[0].id)
    # Checked, since a key that a damaged commit failed to name would be destroyed.
    for commit in journal.commits(namespace, 0, log.head(namespace).position):
        for envelope in commit.envelopes:
            is_erased = erasures.cover(envelope.id, commit.head.position)
            (doomed.add if is_erased else doomed.discard)(envelope.key_id)
    return log.destroy(namespace, doomed)


def _scrub_derived(engine: Engine, namespace: str, position: int) -> list[str]:
    reached = engine.projector.catch_up(namespace, position).position
    uploads.sweep(engine, namespace)
    engine.recall.purge(namespace, reached)
    return engine.caches.purge(namespace)


def _extract_again(engine: Engine, namespace: str, first: int) -> list[str]:
    log = engine.journal.log
    if log.positions(namespace, [FROZEN]):
        return []
    before = log.head(namespace).position
    pending = attempts.unfinished(engine, namespace, ("pending",))
    # A mark needs its episode's new claims now, even if another thread is at it too.
    wanted = {mark.episode for each in _with_marks(engine, namespace, first) for mark in each.marks}
    wanted.update(engine.underway.untaken(namespace, pending))
    due = [each for each in pending if each in wanted]
    attempts.extract(engine, namespace, due)
    _put_marks_back(engine, namespace, first)
    notices = engine.recall.index(namespace, before, engine.catch_up(namespace))
    if failed := set(due) & set(attempts.unfinished(engine, namespace, ("failed",))):
        notices.append(
            f"{len(failed)} episodes could not be extracted again. Run "
            f"`hitherto retry -n {namespace}`, and then `hitherto erasures --finish` to put their "
            "pins and forgets back."
        )
    return notices


def _put_marks_back(engine: Engine, namespace: str, first: int) -> None:
    from .keeping import put_back

    if engine.journal.log.positions(namespace, [FROZEN]):
        return
    for erased in _with_marks(engine, namespace, first):
        edits = partial(put_back, erased, engine.now())
        commit_planned(engine, namespace, lambda now, of=edits: (of(now), None), bears_on_edits)


def _with_marks(engine: Engine, namespace: str, first: int) -> list[Erased]:
    numbers = range(first, engine.journal.erasures(namespace).count + 1)
    found = engine.journal.find(namespace, list(map(erasure_event_id, numbers)))
    return [each for each in found.values() if isinstance(each, Erased) and each.marks]
