"""A dream each night in every namespace that has something to look at."""

import logging
import random
import threading
from datetime import date, datetime, time, timedelta, tzinfo

from ...events.edits import DreamRecorded
from ...events.erasure import FROZEN
from ...events.log import RESERVED
from ...events.times import from_micros, to_micros
from ...events.types import event_id
from ...graph.snapshot import Snapshot
from ...runtime.errors import HithertoError
from ..core.home import Home
from ..core.namespace import Namespace
from ..core.options import options_at
from ..edits.builders import DREAM
from .past_plans import due_plans
from .revisions import reconsider
from .run import Dreamer, DreamOvertaken, first_input

_logger = logging.getLogger("hitherto")

_GLANCE_S = 30
"""The longest wait between two looks at the clock, which may be set, or stop with the machine."""
_ATTEMPTS = 3


def dream_nightly(home: Home, dreamer: Dreamer, until: threading.Event) -> None:
    if dreamer.settings.dream_at == "never":
        until.wait()
        return
    at = time.fromisoformat(dreamer.settings.dream_at.zfill(5))
    due = next_night(home.now(), at, home.zone)
    while not until.wait(min(_GLANCE_S, max(0, to_micros(due) - home.now()) / 1e6)):
        if (now := home.now()) >= to_micros(due):
            dream_everywhere(home, dreamer, due.date(), until)
            due = next_night(now, at, home.zone)


def next_night(after: int, at: time, zone: tzinfo) -> datetime:
    today = from_micros(after).astimezone(zone).date()
    nights = (datetime.combine(today + timedelta(days), at, zone) for days in range(3))
    return next(night for night in nights if to_micros(night) > after)


def dream_everywhere(home: Home, dreamer: Dreamer, night: date, until: threading.Event) -> None:
    try:
        namespaces = [name for name in home.log.namespaces() if name != RESERVED]
    except Exception:
        _logger.exception("No dreams on %s: the namespaces cannot be listed.", night)
        return
    # Servers that take different orders share the work instead of racing for each namespace.
    random.shuffle(namespaces)
    for namespace in namespaces:
        if until.is_set():
            return
        try:
            _dream_once(Namespace(home, namespace), dreamer, f"night-{night}")
        except HithertoError as error:
            _logger.error("The dream of %s in namespace %s failed: %s", night, namespace, error)
        except Exception:
            _logger.exception("The dream of %s in namespace %s failed.", night, namespace)


def _dream_once(namespace: Namespace, dreamer: Dreamer, run_id: str) -> None:
    def has_work(graph: Snapshot) -> bool:
        if not options_at(graph).dreaming:
            return False
        given = first_input(namespace, graph, namespace.now())
        return bool(given.changed or given.heard or due_plans(given) or any(reconsider(given)))

    done = event_id(DreamRecorded(dream=run_id, made_at=from_micros(0), author=DREAM))
    for attempt in range(1, _ATTEMPTS + 1):
        if namespace.positions([done, FROZEN]):
            return
        try:
            if namespace.read(has_work):
                dreamt = dreamer.dream(namespace, None, False, run_id)
                for notice in filter(None, [dreamt.held, *dreamt.notices]):
                    _logger.warning("Dream %s in namespace %s: %s", run_id, namespace.name, notice)
            return
        except DreamOvertaken:
            if attempt == _ATTEMPTS:
                raise
