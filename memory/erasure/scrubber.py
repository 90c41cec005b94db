"""Carrying out the erasures that are in the log. Every step may be repeated."""

import logging
from collections.abc import Generator
from contextlib import contextmanager
from functools import partial
from threading import Event

from ...events.commits import Head
from ...events.erasure import Erased, erasure_event_id
from ...events.times import from_micros
from ...runtime.errors import HithertoError
from ...runtime.threads import NamespaceLocks
from ..core.home import Home
from ..core.namespace import Namespace
from ..documents import uploads
from ..edits.builders import bears_on_edits
from ..extraction.backlog import unfinished
from ..extraction.queue import Extractions
from .ledger import erasure_commits, note_removals
from .progress import ScrubProgress
from .results import Erasures, PastErasure

_SWEEP_EVERY_S = 30

_scrubbing = NamespaceLocks()
_logger = logging.getLogger("hitherto")


class Scrubber:
    def __init__(self, home: Home, extractions: Extractions) -> None:
        self.home = home
        self.progress = ScrubProgress(home.folder)
        self.extractions = extractions
        extractions.sequels.append(partial(_put_marks_back, first=1))
        self._purged: dict[str, int] = {}
        """How many of each namespace's erasures this process's own memory is clear of."""

    def finish(self, name: str, *, insist: bool = False) -> list[str]:
        """Returns notices. Unless told to `insist`, it trusts its progress on what is done."""
        namespace, progress = Namespace(self.home, name), self.progress
        namespace.head()  # Brings the erasures up to date.
        count = namespace.erasures().count
        notices: list[str] = []
        if count:
            note_removals(namespace)
        if count and (insist or not progress.is_scrubbed(name, count)):
            with _scrubbing[f"{name} {self.home.folder}"]:
                if insist or not progress.is_scrubbed(name, count):
                    progress.begin(name, count)
                    notices += _destroy_keys(namespace)
                    namespace.catch_up()
                    uploads.sweep(namespace)
                    notices += self.home.caches.purge(name)
                    self._purged[name] = count
                    first = progress.scrubbed(name) + 1
                    notices += _extract_again(namespace, self.extractions, first)
        progress.finish(name, count)
        return notices

    def finish_begun(self) -> None:
        """In the background, for which closing waits."""
        for name in set(self.progress.begun()):
            Namespace(self.home, name).later(partial(self._try_to_finish, name))

    def finish_all(self) -> None:
        """Finds the erasures that were made through other homes too."""
        for name in self._erased_from():
            self.finish(name)
            _put_marks_back(Namespace(self.home, name), first=1)

    def follow(self, until: Event) -> None:
        """Keeps this home, and this process's memory, clear of what others erase."""
        while not until.is_set():
            with _tried_again_later():
                for name in self._erased_from():
                    count = self.home.journal.erasures(name).count
                    if not self.progress.is_scrubbed(name, count) and not until.is_set():
                        self._try_to_finish(name)
                    if self._purged.get(name) != count:
                        self.home.caches.drop_views(name)
                        self._purged[name] = count
            until.wait(_SWEEP_EVERY_S)

    def latest(self, namespace: Namespace, limit: int) -> Erasures:
        head, count = namespace.head(), namespace.erasures().count
        commits = erasure_commits(self.home.journal, namespace.name, count - limit + 1)
        scrubbed = self.progress.scrubbed(namespace.name)
        listed = [
            PastErasure(
                position=commit.head.position,
                recorded_at=from_micros(commit.head.recorded_at),
                api_key=commit.api_key,
                scope=event.scope,
                episodes=[each[8:] for each in event.events if each.startswith("episode:")],
                scrubbed=event.number <= scrubbed,
            )
            for commit, _, events in commits
            for event in events
            if isinstance(event, Erased)
        ]
        return Erasures(position=head.position, erasures=listed)

    def _try_to_finish(self, name: str) -> None:
        with _tried_again_later():
            self.finish(name)

    def _erased_from(self) -> list[str]:
        log, first = self.home.log, [erasure_event_id(1)]
        return [name for name in log.heads() if log.positions(name, first, as_far_as=Head())]


@contextmanager
def _tried_again_later() -> Generator[None]:
    try:
        yield
    except HithertoError as error:
        _logger.warning("Scrubbing after an erasure must wait, and will be tried again: %s", error)


def _destroy_keys(namespace: Namespace) -> list[str]:
    """Those of erased events, and those of commits that lost their position and never landed."""
    home, erasures = namespace.home, namespace.erasures()
    doomed = home.log.key_ids(namespace.name, before=namespace.entry(erasures.position).keys[0].id)
    # Checked, since a key that a damaged commit failed to name would be destroyed.
    for commit in home.journal.commits(namespace.name, 0, namespace.head().position):
        for envelope in commit.envelopes:
            is_erased = erasures.cover(envelope.id, commit.head.position)
            (doomed.add if is_erased else doomed.discard)(envelope.key_id)
    return home.log.destroy(namespace.name, doomed)


def _extract_again(namespace: Namespace, extractions: Extractions, first: int) -> list[str]:
    if namespace.is_frozen():
        return []
    before, pending = namespace.head().position, unfinished(namespace, ("pending",))
    # A mark needs its episode's new claims now, so whoever else is at it is waited for.
    wanted = {mark.episode for each in _with_marks(namespace, first) for mark in each.marks}
    wanted.update(extractions.abandoned(namespace))
    due = [each for each in pending if each in wanted]
    notices = extractions.extract(namespace, due)
    _put_marks_back(namespace, first)
    notices += extractions.index(namespace, before).notices
    if failed := set(due) & set(unfinished(namespace, ("failed",))):
        notices.append(
            f"{len(failed)} episodes could not be extracted again. Run "
            f"`hitherto retry -n {namespace}`, which also puts their pins and forgets back."
        )
    return notices


def _put_marks_back(namespace: Namespace, first: int) -> None:
    if namespace.is_frozen() or not namespace.erasures().count:
        return
    from .carry_over import put_back

    for erased in _with_marks(namespace, first):
        edits = partial(put_back, erased, namespace.now())
        namespace.commit(lambda now, of=edits: (of(now), None), bears_on_edits)


def _with_marks(namespace: Namespace, first: int) -> list[Erased]:
    commits = erasure_commits(namespace.home.journal, namespace.name, first)
    return [e for each in commits for e in each.events if isinstance(e, Erased) and e.marks][::-1]
