"""A whole home as one ZIP file: the log as SQLite, the settings, waiting uploads, and the heads."""

import json
import shutil
import zipfile
import zlib
from collections import deque
from collections.abc import Collection, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from datetime import datetime
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING, BinaryIO

from ....events.claims import Frozen
from ....events.commits import Head
from ....events.journal import Journal
from ....events.log import RESERVED, Log
from ....events.sqlite_log import SqliteLog
from ....events.times import from_micros
from ....runtime.errors import Conflict, Damaged, InvalidInput, Unavailable
from ....runtime.files import FORMAT
from ...core.namespace import Namespace
from ...documents import uploads
from ...erasure import removals
from ...erasure.progress import Ledger
from ...erasure.removals import Removal
from ...erasure.scrubber import finish
from ...files.delivery import deliver
from ...files.textfiles import File, reading, user_path
from ...settings import CONFIG_FILE
from ...storage import LOG_FILE
from .. import replay
from ..copies import copy
from ..results import Backup
from . import ledger_file
from .ledger_file import LEDGER_FILE, LedgerFile
from .restore import place_config

if TYPE_CHECKING:
    from ...engine import Engine


_MANIFEST = "backup.json"
_ATTEMPTS = 5
_CHUNK_BYTES = 1 << 20
_BROKEN = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


class _Manifest(Frozen):
    hitherto_backup: int = FORMAT
    taken_at: datetime
    heads: dict[str, Head]

    def result(self, engine: "Engine", notices: list[str], until: datetime | None = None) -> Backup:
        positions = {name: head.position for name, head in self.heads.items() if name != RESERVED}
        return Backup(
            taken_at=self.taken_at,
            log=engine.storage.log_name,
            namespaces=positions,
            erasures_until=until or self.taken_at,
            notices=notices,
        )


class _ScratchLog(SqliteLog):
    def skip_syncs(self) -> None:
        """One thread uses it, and so one connection."""
        with self._database.read() as connection:
            connection.execute("PRAGMA synchronous = OFF")

    def drop(self, namespace: str) -> None:
        with self._database.write() as connection:
            for table in ("commits", "events", "keys"):
                connection.execute(f"DELETE FROM {table} WHERE namespace = ?", (namespace,))
        self._database.scrub()


def back_up(engine: "Engine", file: File) -> Backup:
    _check_target(engine, file)
    with _scratch() as folder:
        taken_at = from_micros(engine.now())
        # Before and after the log, since an upload may be read or sent while that is copied.
        uploads.copy_all(engine.folder, folder)
        _copy_commits(engine, folder / LOG_FILE)
        uploads.copy_all(engine.folder, folder)
        with closing(SqliteLog(folder / LOG_FILE)) as log:
            manifest = _Manifest(taken_at=taken_at, heads=_heads(log))
            _check(copied := _journal(engine, log), manifest.heads)
            ledger = ledger_file.ledger_of(copied, list(removals.in_home(engine.folder)), taken_at)
        _check_not_empty(engine, manifest)
        (folder / LEDGER_FILE).write_bytes(ledger.encoded())
        (folder / _MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        members = [folder / _MANIFEST, folder / LEDGER_FILE, folder / LOG_FILE]
        members += [engine.folder / CONFIG_FILE, *uploads.all_files(folder)]
        deliver(_zipped([path for path in members if path.exists()], folder), file)
    return manifest.result(engine, [])


def back_up_ledger(engine: "Engine", file: File) -> Backup:
    _check_target(engine, file)
    manifest = _Manifest(taken_at=from_micros(engine.now()), heads=_heads(engine.journal.log))
    _check_not_empty(engine, manifest)
    noted = list(removals.in_home(engine.folder))
    deliver([ledger_file.ledger_of(engine.journal, noted, manifest.taken_at).encoded()], file)
    return manifest.result(engine, ["This is only the ledger. It holds no memory to restore."])


def restore(engine: "Engine", file: File, ledger: File | None) -> Backup:
    """Checks all of the backup, and that it fits this log, before it writes."""
    with reading(file) as (name, stream), _scratch() as folder, ExitStack() as stack:
        manifest, config = _unpack(name, stream, folder)
        try:
            source = _journal(engine, stack.enter_context(closing(SqliteLog(folder / LOG_FILE))))
            if _heads(source.log) != manifest.heads:
                raise Damaged(f"Its log does not end where {_MANIFEST} says.")
            _check(source, manifest.heads)
        except Damaged as error:
            raise InvalidInput(f"{name} cannot be restored. {error}") from error
        log = engine.journal.log
        ahead = _ahead(source.log, log, manifest.heads)
        engine.storage.check_graph(engine.graph)
        given = [] if ledger is None else [_given_ledger(engine, ledger, source.log)]
        carried = [each for held in (*given, *_ledger_in(name, folder)) for each in held.removals]
        # Kept first, so that a restore which is cut short or repeated still knows of them.
        removals.keep(engine.folder, carried)
        known, revoked = list(removals.in_home(engine.folder)), 0
        # API keys first, so that no memory is ever here without them.
        for namespace in sorted(manifest.heads, key=lambda each: each != RESERVED):
            copy(source, namespace, manifest.heads[namespace].position, log, namespace)
            if namespace == RESERVED:
                revoked = ledger_file.revoke_again(engine, known)
            for upload, path in uploads.files_of(folder, namespace).items():
                uploads.keep(engine.folder, namespace, upload, path.read_bytes())
    notices, erased = place_config(engine, config), 0
    for namespace in sorted(manifest.heads.keys() - {RESERVED}):
        notices += _unlisted(engine.namespace(namespace), known)
        Ledger(engine.folder).reset(namespace)
        # Not a catch-up: the graph may be ahead, left from the log that was lost.
        replay.rebuild(engine.namespace(namespace))
        told = ledger_file.erase_as_known(engine.namespace(namespace), known)
        erased += told is not None
        uploads.sweep(engine.namespace(namespace))
        notices += [*(told or ()), *finish(engine.namespace(namespace))]
    until = max([manifest.taken_at, *filter(None, (each.complete_at for each in given))])
    if erased or revoked:
        notices.append(
            f"Later erasures and revocations were applied. Namespaces erased from: {erased}. "
            f"Keys revoked: {revoked}."
        )
    if not ahead and not any(each.complete_at for each in given):
        notices.append(
            f"Erasures and revocations of keys are included up to {until.isoformat()}, and later "
            "ones only if this home knew of them. To apply others, restore again with --ledger "
            "and a newer ledger, a newer backup or the old home."
        )
    if ahead:
        notices.append(
            f"This log already went past the backup in {ahead} of its namespaces, and keeps those "
            "commits. To go back to the backup's moment, restore into an empty home, or on "
            "Kafka into new topics."
        )
    return manifest.result(engine, list(dict.fromkeys(notices)), until)


def _given_ledger(engine: "Engine", file: File, backup: Log) -> LedgerFile:
    if isinstance(file, str | PathLike) and user_path(file).is_dir():
        name, ledger = str(file), ledger_file.ledger_of_home(engine, user_path(file))
    else:
        with reading(file) as (name, stream), _scratch() as folder:
            with (folder / "given").open("w+b") as held:
                shutil.copyfileobj(stream, held, _CHUNK_BYTES)
                held.seek(0)
                is_backup = held.read(2) == b"PK"
                taken_at = _unpack(name, held, folder)[0].taken_at if is_backup else None
            if not is_backup:
                (folder / "given").rename(folder / LEDGER_FILE)
            if found := _ledger_in(name, folder):
                (ledger,) = found
            else:  # A backup without a ledger still has its log.
                with closing(SqliteLog(folder / LOG_FILE)) as log:
                    ledger = ledger_file.ledger_of(_journal(engine, log), (), taken_at)
    origins = {removals.origin_of(backup, namespace) for namespace in backup.namespaces()}
    if origins.isdisjoint(ledger.origins):
        raise InvalidInput(f"{name} knows nothing of this backup's log. Nothing was written.")
    return ledger


def _ledger_in(name: str, folder: Path) -> list[LedgerFile]:
    try:
        return [LedgerFile.model_validate_json(p.read_bytes()) for p in folder.glob(LEDGER_FILE)]
    except ValueError as error:
        raise InvalidInput(
            f"{name} holds no whole Hitherto ledger. Nothing was written."
        ) from error


def _unlisted(namespace: Namespace, known: Collection[Removal]) -> Iterator[str]:
    """A home may have counted erasures for which its ledger has no entry."""
    both = [
        *ledger_file.concerning(namespace, known),
        *removals.in_log(namespace.home.journal, namespace.name),
    ]
    listed = {each.recorded_at for each in both}
    if (count := Ledger(namespace.home.folder).scrubbed(namespace.name) - len(listed)) > 0:
        yield (
            f"This home saw {count} more erasures in namespace {namespace}, and does not know "
            "what they took. Repeat them."
        )


def _check_not_empty(engine: "Engine", manifest: _Manifest) -> None:
    """Most likely a mistyped home or topic, whose backup would replace a good one."""
    if not manifest.heads:
        raise InvalidInput(
            f"The log in {engine.storage.log_name} is empty, so no backup was written."
        )


def _check_target(engine: "Engine", file: File) -> None:
    if isinstance(file, str | Path):
        path = user_path(file).resolve()
        if path.is_dir():
            raise InvalidInput(f"{file} is a folder. Name a file, such as {path / 'backup.zip'}.")
        if path.parent == engine.folder.resolve():
            raise InvalidInput(f"{file} is in the home. Keep a backup somewhere else.")


def _copy_commits(engine: "Engine", path: Path) -> None:
    live = engine.journal
    with closing(_ScratchLog(path)) as log:
        log.skip_syncs()
        for namespace in live.log.namespaces():
            _copy_namespace(live, log, namespace)


def _copy_namespace(live: Journal, log: _ScratchLog, namespace: str) -> None:
    """An erasure that lands meanwhile would leave its keys in the copy, or only half of them."""
    for _ in range(_ATTEMPTS):
        upto = live.log.head(namespace).position
        for commit, keys, _ in live.read(namespace, 0, upto):
            log.append(namespace, commit, keys)
        live.log.head(namespace)  # Brings the erasures up to date.
        if live.erasures(namespace).position <= upto:
            return
        log.drop(namespace)
    raise Unavailable(f"Erasures kept overtaking the copy of {namespace}. No backup was written.")


def _journal(engine: "Engine", log: Log) -> Journal:
    return Journal(log, engine.now)


def _heads(log: Log) -> dict[str, Head]:
    return {namespace: log.head(namespace) for namespace in log.namespaces()}


def _check(journal: Journal, heads: Mapping[str, Head]) -> None:
    """Follows every chain and opens every event."""
    for namespace, head in heads.items():
        deque(journal.read(namespace, 0, head.position), maxlen=0)


def _ahead(source: Log, log: Log, heads: Mapping[str, Head]) -> int:
    """In how many namespaces `log` holds more. Raises if it holds another history."""
    count = 0
    for namespace, head in heads.items():
        stored = log.head(namespace).position
        shared = min(stored, head.position)
        if shared and log.head_at(namespace, shared) != source.head_at(namespace, shared):
            what = "The list of API keys" if namespace == RESERVED else f"Namespace {namespace}"
            raise Conflict(
                f"{what} has a history of its own here: it was written to, or an earlier restore "
                "applied later erasures or revocations to it. Nothing was written. Restore into "
                "a new home with `hitherto restore FILE --home NEW_HOME --ledger THIS_HOME`, and "
                "on Kafka into new topics."
            )
        count += stored > head.position
    return count


def _zipped(members: list[Path], folder: Path) -> Iterator[bytes]:
    with TemporaryFile(dir=folder) as spool:
        with zipfile.ZipFile(spool, "w") as archive:
            for path in members:
                name = path.relative_to(folder) if path.is_relative_to(folder) else path.name
                info = zipfile.ZipInfo.from_file(path, name, strict_timestamps=False)
                info.external_attr = 0o100600 << 16
                with path.open("rb") as content, archive.open(info, "w") as member:
                    shutil.copyfileobj(content, member, _CHUNK_BYTES)
        spool.seek(0)
        while chunk := spool.read(_CHUNK_BYTES):
            yield chunk


def _unpack(name: str, stream: BinaryIO, folder: Path) -> tuple[_Manifest, bytes | None]:
    with ExitStack() as stack:
        source = stream
        if not stream.seekable():
            source = stack.enter_context(TemporaryFile(dir=folder))
            shutil.copyfileobj(stream, source)
        try:
            archive = stack.enter_context(zipfile.ZipFile(source))
            if any(info.header_offset < 0 for info in archive.infolist()):
                raise zipfile.BadZipFile("Bytes are missing")  # Or the failed seek blames the disk.
            inside = _folder_in(archive)
            fields = json.loads(archive.read(inside + _MANIFEST))
            if not isinstance(found := fields["hitherto_backup"], int):
                raise ValueError(f"the format in {_MANIFEST} is not a whole number")
            if found <= FORMAT:
                with archive.open(inside + LOG_FILE) as log, (folder / LOG_FILE).open("wb") as out:
                    shutil.copyfileobj(log, out, _CHUNK_BYTES)
                _unpack_uploads(archive, inside, folder)
                if inside + LEDGER_FILE in archive.namelist():
                    (folder / LEDGER_FILE).write_bytes(archive.read(inside + LEDGER_FILE))
                has_config = inside + CONFIG_FILE in archive.namelist()
                config = archive.read(inside + CONFIG_FILE) if has_config else None
                return _Manifest.model_validate(fields), config
        except (*_BROKEN, TypeError) as error:
            cause = str(error).partition("\n")[0]
            raise InvalidInput(
                f"{name} is not a whole Hitherto backup ({cause}). For an export, use "
                "`hitherto import`."
            ) from error
    raise InvalidInput(f"{name} has format {found}; upgrade Hitherto to restore it.")


def _unpack_uploads(archive: zipfile.ZipFile, inside: str, folder: Path) -> None:
    for member in archive.namelist():
        if uploads.PLACE.fullmatch(place := member.removeprefix(inside)):
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(member) as content, (folder / place).open("wb") as out:
                shutil.copyfileobj(content, out, _CHUNK_BYTES)


def _folder_in(archive: zipfile.ZipFile) -> str:
    """One that was unpacked and zipped again may have its files in a folder."""
    found = [name for name in archive.namelist() if name.rpartition("/")[2] == _MANIFEST]
    return found[0].removesuffix(_MANIFEST) if len(found) == 1 else ""


@contextmanager
def _scratch() -> Generator[Path]:
    """Outside the home, where what a killed process left would hold keys past their erasure."""
    try:
        with TemporaryDirectory(prefix="hitherto-backup-") as folder:
            yield Path(folder)
    except BrokenPipeError:
        raise
    except OSError as error:
        where = error.filename or "the temporary folder (TMPDIR)"
        raise Unavailable(f"Cannot use {where}: {error.strerror or error}.") from error
