"""Writing a backup, while writers go on."""

import re
import shutil
from contextlib import closing, suppress
from pathlib import Path

from ....events.journal import Journal
from ....events.sqlite_log import SqliteLog
from ....events.times import from_micros
from ....runtime.errors import InvalidInput, Unavailable
from ...core.home import Home
from ...core.namespace import Namespace
from ...documents import uploads
from ...erasure.ledger import removals_in_home
from ...files.delivery import deliver
from ...files.textfiles import File, user_path
from ...settings import CONFIG_FILE
from ...storage import LOG_FILE
from ..results import Backup
from .archive import CARRIED, MANIFEST_FILE, Manifest, check_whole, files_in, heads_of, zipped
from .ledger_file import LEDGER_FILE, ledger_of
from .scratch import scratch

_ATTEMPTS = 5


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


def back_up(home: Home, log_name: str, file: File) -> Backup:
    _check(home, log_name, file)
    with scratch(home.folder) as folder:
        taken_at = from_micros(home.now())
        # A bookmark must not be ahead of the log. An upload may be read or sent meanwhile.
        _copy_files(home.folder, CARRIED, folder)
        with closing(_ScratchLog(folder / LOG_FILE)) as log:
            log.skip_syncs()
            for name in home.log.namespaces():
                _copy_namespace(Namespace(home, name), log)
        _copy_files(home.folder, uploads.PLACE, folder)
        with closing(SqliteLog(folder / LOG_FILE)) as log:
            manifest = Manifest(taken_at=taken_at, heads=heads_of(log))
            check_whole(copied := Journal(log, home.now))
            ledger = ledger_of(copied, removals_in_home(home.folder), taken_at)
        (folder / LEDGER_FILE).write_bytes(ledger.encoded())
        (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        members = [folder / MANIFEST_FILE, folder / LEDGER_FILE, folder / LOG_FILE]
        members += [home.folder / CONFIG_FILE, *files_in(folder, CARRIED)]
        deliver(zipped([path for path in members if path.exists()], folder), file)
    return manifest.result(log_name, [])


def back_up_ledger(home: Home, log_name: str, file: File) -> Backup:
    _check(home, log_name, file)
    manifest = Manifest(taken_at=from_micros(home.now()), heads=heads_of(home.log))
    noted = removals_in_home(home.folder)
    deliver([ledger_of(home.journal, noted, manifest.taken_at).encoded()], file)
    return manifest.result(log_name, ["This is only the ledger. It holds no memory to restore."])


def _check(home: Home, log_name: str, file: File) -> None:
    if isinstance(file, str | Path):
        path = user_path(file).resolve()
        if path.is_dir():
            raise InvalidInput(f"{file} is a folder. Name a file, such as {path / 'backup.zip'}.")
        if path.parent == home.folder.resolve():
            raise InvalidInput(f"{file} is in the home. Keep a backup somewhere else.")
    # Most likely a mistyped home or topic, whose backup would replace a good one.
    if not home.log.namespaces():
        raise InvalidInput(f"The log in {log_name} is empty, so no backup was written.")


def _copy_files(home: Path, places: re.Pattern[str], folder: Path) -> None:
    for path in files_in(home, places):
        copy = folder / path.relative_to(home)
        copy.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileNotFoundError):  # An upload that was read meanwhile.
            shutil.copyfile(path, copy)


def _copy_namespace(live: Namespace, log: _ScratchLog) -> None:
    """An erasure that lands meanwhile would leave its keys in the copy, or only half of them."""
    for _ in range(_ATTEMPTS):
        upto = live.head().position
        for commit, keys, _ in live.entries(0, upto):
            log.append(live.name, commit, keys)
        live.head()  # Brings the erasures up to date.
        if live.erasures().position <= upto:
            return
        log.drop(live.name)
    raise Unavailable(f"Erasures kept overtaking the copy of {live}. No backup was written.")
