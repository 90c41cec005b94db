"""Cypher without a server: queries run on a ladybug copy of one namespace at one position."""

import hashlib
import json
import os
import shutil
import threading
import time
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from ...runtime.caches import FileCache
from ...runtime.children import Child, Reply, place
from ...runtime.errors import InvalidInput, Unavailable
from ...runtime.extras import needing_extra
from ..analysis.queries import CypherResult, Query, QueryRows
from ..snapshot import Snapshot
from .load_script import SCHEMA, stage

MAX_COPIES = 4
_BUILD_TIMEOUT_S = 900
_START_S = 2
"""What the child gets, beyond the query's timeout, to open its copy."""
_NO_DATETIME = "function DATETIME does not exist"
_TIME_HINT = " Use $as_of for the present, and timestamp('2026-03-01') for another time."

_building = threading.Lock()


class _Unreadable(Unavailable):
    pass


def run(copies: FileCache, snapshot: Snapshot, commit_hash: str, query: Query) -> CypherResult:
    """`commit_hash` is that of the snapshot's last commit."""
    with needing_extra("cypher"):
        engine = version("ladybug")
    identity = json.dumps([snapshot.namespace, commit_hash, snapshot.generation, engine, SCHEMA])
    digest = hashlib.sha256(identity.encode()).hexdigest()[:32]
    copy = copies.path(snapshot.namespace, f"-{digest}.lbug")
    _provide(copy, snapshot)
    try:
        return CypherResult(_ask(copy, snapshot.namespace, query), snapshot.position, [])
    except _Unreadable:  # It is damaged, or other queries' copies have just pushed it out.
        copy.unlink(missing_ok=True)
    _provide(copy, snapshot)
    return CypherResult(_ask(copy, snapshot.namespace, query), snapshot.position, [])


def _provide(copy: Path, snapshot: Snapshot) -> None:
    try:
        if _touched(copy):
            return
        with _building:
            if _touched(copy):
                return
            copy.parent.mkdir(mode=0o700, exist_ok=True)
            with TemporaryDirectory(prefix=copy.stem, dir=copy.parent) as scratch:
                built = Path(scratch, copy.name)
                reply = _in_child(built, stage(snapshot, built.parent), _BUILD_TIMEOUT_S)
                if "error" in reply:
                    raise Unavailable(f"ladybug cannot load the graph: {reply['error']}")
                built.chmod(0o600)
                built.replace(copy)
            _prune(copy.parent)
    except OSError as error:
        raise Unavailable(f"Cannot copy the graph into {copy.parent}: {error}") from error


def _touched(copy: Path) -> bool:
    try:
        os.utime(copy)
    except FileNotFoundError:
        return False
    return True


def _prune(folder: Path) -> None:
    """Keeps the copies that were used last, and clears away what killed builds left behind."""
    used: list[tuple[float, Path]] = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):  # Other processes prune too.
            if not path.is_dir():
                used.append((path.stat().st_mtime, path))
            elif time.time() - path.stat().st_mtime > 2 * _BUILD_TIMEOUT_S:
                shutil.rmtree(path)
    for _, path in sorted(used)[:-MAX_COPIES]:
        with suppress(FileNotFoundError, PermissionError):  # Windows keeps a file that is open.
            path.unlink()


def _ask(copy: Path, namespace: str, query: Query) -> QueryRows:
    try:
        with place(namespace, query.timeout_s):
            reply = _in_child(copy, query, query.timeout_s + _START_S)
    except TimeoutError:
        raise query.timed_out() from None
    if "unreadable" in reply:
        raise _Unreadable(f"ladybug cannot open {copy}: {reply['unreadable']}")
    if reply.get("error") == "Interrupted.":
        raise query.timed_out()
    if "error" in reply:
        cause = reply["error"] + (_TIME_HINT if _NO_DATETIME in reply["error"] else "")
        raise InvalidInput(f"ladybug, the embedded engine, cannot run the query: {cause}")
    return QueryRows(**reply)


def _in_child(file: Path, job: Query | list[str], timeout_s: float) -> Reply:
    with closing(Child(f"{__package__}.worker", file.parent)) as child:
        return child.ask((file.name, job), timeout_s)
