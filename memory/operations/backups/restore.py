"""Reading a backup into a home, with the erasures and revocations that came after it."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, closing
from os import PathLike
from pathlib import Path
from typing import BinaryIO

from ....events.commits import Head
from ....events.journal import Journal
from ....events.log import RESERVED, Log
from ....events.sqlite_log import SqliteLog
from ....runtime.errors import Conflict, Damaged, InvalidInput
from ...core.checks import parse
from ...core.home import Home
from ...core.namespace import Namespace
from ...documents import uploads
from ...erasure.ledger import (
    Removal,
    keep_removals,
    origin_of,
    removals_in_home,
    removals_in_log,
)
from ...erasure.scrubber import Scrubber
from ...files.delivery import deliver, keep
from ...files.textfiles import File, first_bytes, reading, rewindable, user_path
from ...settings import CONFIG_FILE, Settings, read_config
from ...storage import CHOSEN_BY, LOG_FILE, Storage
from .. import replay
from ..copies import copy_commits
from ..results import Backup
from . import ledger_file
from .archive import CARRIED, MANIFEST_FILE, check_whole, files_in, heads_of, unpack
from .ledger_file import LEDGER_FILE, LedgerFile
from .scratch import scratch

_ASIDE = "config.restored.yaml"


def restore(
    scrubber: Scrubber, storage: Storage, settings: Settings, file: File, ledger: File | None
) -> Backup:
    """Checks all of the backup, and that it fits this log, before it writes."""
    home = scrubber.home
    with reading(file) as (name, stream), scratch(home.folder) as folder, ExitStack() as stack:
        manifest = unpack(name, stream, folder)
        config = next((path.read_bytes() for path in folder.glob(CONFIG_FILE)), None)
        try:
            source = Journal(stack.enter_context(closing(SqliteLog(folder / LOG_FILE))), home.now)
            if heads_of(source.log) != manifest.heads:
                raise Damaged(f"Its log does not end where {MANIFEST_FILE} says.")
            check_whole(source)
        except Damaged as error:
            raise InvalidInput(f"{name} cannot be restored. {error}") from error
        ahead = _ahead(source.log, home.log, manifest.heads)
        storage.check_graph(home.graph)
        given = [] if ledger is None else [_given_ledger(home, ledger, source.log)]
        inside = [_parsed(name, path.read_bytes()) for path in folder.glob(LEDGER_FILE)]
        # Kept first, so that a restore which is cut short or repeated still knows of them.
        keep_removals(home.folder, (each for held in (*given, *inside) for each in held.removals))
        known, revoked = removals_in_home(home.folder), 0
        # API keys first, so that no memory is ever here without them.
        for namespace in sorted(manifest.heads, key=lambda each: each != RESERVED):
            upto = manifest.heads[namespace].position
            copy_commits(source, namespace, upto, Namespace(home, namespace))
            if namespace == RESERVED:
                revoked = ledger_file.revoke_again(home, known)
        for path in files_in(folder, CARRIED):
            # A log that went past the backup has the later bookmarks that go with it.
            if not ((own := home.folder / path.relative_to(folder)).exists() and ahead):
                keep(home.folder, own, path.read_bytes())
    notices, erased = _place_config(home, settings, config), 0
    for restored in (Namespace(home, each) for each in sorted(manifest.heads.keys() - {RESERVED})):
        notices += _unlisted(restored, known, scrubber.progress.scrubbed(restored.name))
        scrubber.progress.reset(restored.name)
        # Not a catch-up: the graph may be ahead, left from the log that was lost.
        replay.rebuild(restored)
        told = ledger_file.erase_as_known(scrubber, restored, known)
        erased += told is not None
        uploads.sweep(restored)
        notices += [*(told or ()), *scrubber.finish(restored.name)]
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
    return manifest.result(storage.log_name, list(dict.fromkeys(notices)), until)


def _given_ledger(home: Home, file: File, backup: Log) -> LedgerFile:
    if isinstance(file, str | PathLike) and user_path(file).is_dir():
        name, ledger = str(file), ledger_file.ledger_of_home(user_path(file), home.now)
    else:
        with reading(file) as (name, stream), scratch(home.folder) as folder:
            ledger = _ledger_in(home, name, stream, folder)
    origins = {origin_of(backup, namespace) for namespace in backup.namespaces()}
    if origins.isdisjoint(ledger.origins):
        raise InvalidInput(f"{name} knows nothing of this backup's log. Nothing was written.")
    return ledger


def _ledger_in(home: Home, name: str, given: BinaryIO, folder: Path) -> LedgerFile:
    """The file is a ledger, or a newer backup."""
    with rewindable(given, folder) as stream:
        if first_bytes(stream, 2) != b"PK":
            return _parsed(name, stream.read())
        taken_at = unpack(name, stream, folder).taken_at
    if (folder / LEDGER_FILE).exists():
        return _parsed(name, (folder / LEDGER_FILE).read_bytes())
    with closing(SqliteLog(folder / LOG_FILE)) as log:  # A backup without one still has its log.
        return ledger_file.ledger_of(Journal(log, home.now), (), taken_at)


def _parsed(name: str, content: bytes) -> LedgerFile:
    try:
        return LedgerFile.model_validate_json(content)
    except ValueError as error:
        raise InvalidInput(
            f"{name} holds no whole Hitherto ledger. Nothing was written."
        ) from error


def _unlisted(namespace: Namespace, known: Collection[Removal], scrubbed: int) -> Iterator[str]:
    """A home may have counted erasures for which its ledger has no entry."""
    both = [
        *ledger_file.concerning(namespace, known),
        *removals_in_log(namespace.home.journal, namespace.name),
    ]
    listed = {each.recorded_at for each in both}
    if (count := scrubbed - len(listed)) > 0:
        yield (
            f"This home saw {count} more erasures in namespace {namespace}, and does not know "
            "what they took. Repeat them."
        )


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


def _place_config(home: Home, settings: Settings, content: bytes | None) -> list[str]:
    """They never replace a home's own, nor point it at other servers. Returns notices."""
    if content is None:
        return []
    aside, live = home.folder / _ASIDE, home.folder / CONFIG_FILE
    deliver([content], aside)
    try:
        given, own = read_config(aside), read_config(live)
        saved = parse(Settings, {name: each for name, each in given.items() if each is not None})
    except InvalidInput as error:
        return [f"The backup's settings are in {aside}, and not in use. {error}"]
    if own and given in (own, {}):
        aside.unlink()
        return []
    named = CHOSEN_BY & saved.model_fields_set
    if own:
        why = "this home has settings of its own"
    elif any(getattr(saved, name) != getattr(settings, name) for name in named):
        why = "they name other servers, topics or databases than those restored to"
    else:
        aside.replace(live)
        return []
    return [f"The backup's settings are in {aside}, and not in use: {why}."]
