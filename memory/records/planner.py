"""Decides what each record of a write does, given those before it."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import tzinfo
from typing import NamedTuple, cast

from pydantic_core import from_json

from ...events.records import RecordType, RecordWritten, Value
from ...events.times import from_micros
from ...graph.records import Values, ends_of, id_in, key_of, reference, schema_row, values_of
from ...graph.snapshot import Snapshot
from ...runtime.errors import InvalidInput
from ...runtime.priority import give_way
from ..access.fields import Sight
from ..views.records import Outcome
from .directory import Directory, Holder, one_named
from .requests import GivenName, RecordRequest, check_permitted, permitted_request
from .results import AcceptedRecord, RejectedRecord

_OUR_ID = re.compile(r"r[0-9a-f]{16}")

Given = dict[str, Value | None]


class Origin(NamedTuple):
    episode: str
    at: int
    now: int
    attempt: int = 1


class RecordsPlanned(NamedTuple):
    events: list[RecordWritten]
    accepted: list[AcceptedRecord]
    rejected: list[RejectedRecord]


class _PlannedWrite(NamedTuple):
    record: str
    values: Given | None
    """None deletes it."""
    key: Values | None = None
    at: int | None = None
    borrows_key: bool = False


def plan_records(
    graph: Snapshot, sight: Sight, origin: Origin, given: Sequence[object], zone: tzinfo
) -> RecordsPlanned:
    requests: dict[int, RecordRequest] = {}
    rejected: list[RejectedRecord] = []
    for index, record in enumerate(given):
        try:
            requests[index] = permitted_request(sight, record, zone)
        except InvalidInput as error:
            rejected.append(RejectedRecord(index=index, type=_type_in(record), reason=str(error)))
    planned = _plan(graph, sight, origin, requests)
    rejected = sorted([*rejected, *planned.rejected], key=lambda each: each.index)
    return planned._replace(rejected=rejected)


def _plan(
    graph: Snapshot, sight: Sight, origin: Origin, requests: Mapping[int, RecordRequest]
) -> RecordsPlanned:
    """`requests` are by their place in the write. The same inputs give the same plan."""
    directory, salt = Directory(graph, origin.at), schema_row(graph).salt
    for request in requests.values():  # This spares a plain bulk load a second pass.
        if key := key_of(request.kind, request.values):
            directory.holder(key)
            directory.states(_made_from(request.kind, f"{salt}:{key}"))
    directory.fetch()
    return directory.settled(lambda: _Planner(directory, sight, origin, salt).run(requests))


def missing_from(kind: RecordType, values: Mapping[str, object]) -> list[str]:
    return [f.name for f in kind.fields if f.required and values.get(f.name) is None]


class _Planner:
    def __init__(self, directory: Directory, sight: Sight, origin: Origin, salt: str) -> None:
        self._stored, self._sight, self._origin, self._salt = directory, sight, origin, salt
        # What this write has changed so far.
        self._states: dict[str, Values | None] = {}
        self._holders: dict[str, Holder | None] = {}
        self._links: dict[str, list[str]] = defaultdict(list)

    def run(self, requests: Mapping[int, RecordRequest]) -> RecordsPlanned:
        planned = RecordsPlanned([], [], [])
        linked: dict[str, tuple[RecordType, int]] = {}
        for index, request in requests.items():
            give_way()
            kind = request.kind
            try:
                writes = (self._link if kind.is_relation else self._object)(kind, request, index)
            except InvalidInput as error:
                planned.rejected.append(
                    RejectedRecord(index=index, type=kind.name, reason=str(error))
                )
                continue
            for write in writes:
                planned.accepted.append(self._apply(kind, index, write))
                planned.events.append(self._event(kind, write, len(planned.events)))
                if kind.is_relation and kind.keys:
                    linked[write.record] = kind, index
        for end in self._ends_of_late_links({link: kind for link, (kind, _) in linked.items()}):
            kind, index = linked[end.record]
            planned.accepted.append(
                AcceptedRecord(
                    index=index, type=kind.name, id=id_in(end.record), outcome="deleted", missing=[]
                )
            )
            planned.events.append(self._event(kind, end, len(planned.events)))
        return planned

    def _event(self, kind: RecordType, write: _PlannedWrite, number: int) -> RecordWritten:
        return RecordWritten(
            episode=self._origin.episode,
            attempt=self._origin.attempt,
            number=number,
            record_type=kind.name,
            record=id_in(write.record),
            values=write.values or {},
            key=write.key or {},
            borrows_key=write.borrows_key,
            deletes=write.values is None,
            at=None if write.at is None else from_micros(write.at),
        )

    def _object(self, kind: RecordType, request: RecordRequest, index: int) -> list[_PlannedWrite]:
        given = request.values | {
            name: value.strip()
            for name in kind.key
            if isinstance(value := request.values.get(name), str)
        }
        record = self._named_by(kind, request)
        before = self._state(record) if record else None
        key = key_of(kind, kind.defaults | (before or {}) | given)
        holder = self._holder(key) if key else None
        if record is None and holder:
            record, before = holder.alone(), self._state(holder.record)
        if self._sight.is_narrowed:
            check_permitted(self._sight, request, before)
        if request.deletes:
            if record is None or before is None:
                raise InvalidInput(_absent(kind, request, key))
            self._check_stays_deleted(record)
            return [_PlannedWrite(record, None)]
        for name, value in given.items():
            if name in kind.key and (value is None or not str(value).strip()):
                raise InvalidInput(f"{name} is part of the key, so it cannot be empty.")
            if value is None and kind.by_name[name].required and name not in kind.defaults:
                raise InvalidInput(f"{name} is required, so it cannot be cleared.")
        if before is None:
            self._check_new(kind, request, record, key)
        elif not given:
            raise InvalidInput("values is empty: there is nothing to write.")
        if record and holder and holder.record != record and not holder.is_past:
            raise InvalidInput(
                f"Another {kind.name}, {id_in(holder.record)}, has this {', '.join(kind.key)}."
            )
        if record is None or before is None:
            return [_PlannedWrite(record or self._new_record(kind, index, key), given)]
        if request.id is None and request.key is None:  # The key only names it: no respelling.
            given = {name: value for name, value in given.items() if name not in kind.key}
        had = {n: before[n] for n in kind.key if n in before and before[n] != kind.defaults.get(n)}
        return [_PlannedWrite(record, given, had, borrows_key=request.id is not None)]

    def _check_stays_deleted(self, record: str) -> None:
        """Calling the update off with a later delete would also end a record made again by then."""
        later = self._stored.later_writes(record)
        first = [write for write in later if write.at == later[0].at]
        if first and first[-1].at > self._origin.now and not first[-1].deletes:
            raise InvalidInput(
                f"A write that is scheduled for {from_micros(first[-1].at).isoformat()} would "
                "bring it back. First retract that write, or delete the record at that time too."
            )

    def _named_by(self, kind: RecordType, request: RecordRequest) -> str | None:
        if request.key is not None:
            return self._existing(request.key)
        return None if request.id is None else reference(kind.name, request.id)

    def _check_new(
        self, kind: RecordType, request: RecordRequest, record: str | None, key: str | None
    ) -> None:
        values = kind.defaults | request.values
        lacking = [name for name in kind.key if name not in values]
        if record and request.id and record not in self._states and not self._stored.states(record):
            # An id of the caller's own starts a record, unless it looks like a slip.
            lacking = lacking if kind.key else self._missing(kind, values)
            if lacking or _OUR_ID.fullmatch(request.id):
                hint = f" To create it, give its {', '.join(lacking)}." if lacking else ""
                raise InvalidInput(_absent(kind, request, key) + hint)
        if lacking:
            raise InvalidInput(f"Give the record's id, or its whole key: {', '.join(lacking)}.")
        if not request.values:
            raise InvalidInput("values is empty: there is nothing to write.")

    def _link(self, kind: RecordType, request: RecordRequest, index: int) -> list[_PlannedWrite]:
        given: Given = {
            role: name and id_in(self._existing(name)) for role, name in request.ends.items()
        }
        record = self._named_by(kind, request)
        before = self._state(record) if record else None
        if request.deletes:
            found = [record] if record and before else [] if record else self._sharing(kind, given)
            if not found:
                raise InvalidInput(f"There is no such {kind.name} link at that time.")
            return [_PlannedWrite(each, None) for each in found]
        if record and before is None and _OUR_ID.fullmatch(id_in(record)):
            raise InvalidInput(_absent(kind, request, None))
        key = key_of(kind, given)
        if record is None and key and (holder := self._holder(key)):
            record, before = holder.record, self._state(holder.record)
        # All its roles are stored, so that each write to a link stands alone.
        values: Given = {role: (before or {}).get(role) for role in kind.by_name} | given
        for field in kind.fields:
            if values[field.name] is None and (before is None or field.on_delete == "cascade"):
                raise InvalidInput(f"The link needs its {field.name}.")
        rivals = {
            rival
            for roles in kind.keys
            if all(values[role] for role in roles)
            for rival in self._sharing(kind, {role: values[role] for role in roles})
        }
        record = record or self._new_record(kind, index, key)
        return [
            *(_PlannedWrite(rival, None) for rival in sorted(rivals - {record})),
            _PlannedWrite(record, values),
        ]

    def _ends_of_late_links(self, written: Mapping[str, RecordType]) -> list[_PlannedWrite]:
        """Had the writes come in order, a later link with their key would have replaced them."""
        rivals: dict[str, list[tuple[str, Given]]] = defaultdict(list)
        for link, kind in written.items():
            values = self._state(link) or {}
            for names in kind.keys:
                if not values.keys() >= set(names):
                    continue
                if names == kind.key:
                    holder = self._stored.holder(key_of(kind, values) or "")
                    if holder is None or holder.is_past or holder.record == link:
                        continue
                roles: Given = {name: values[name] for name in names}
                for other in self._stored.links_to(next(iter(ends_of(kind, roles).values()))):
                    if other != link and other.startswith(f"{kind.name}/"):
                        rivals[link].append((other, roles))
        later = self._stored.later_writes
        ends: list[_PlannedWrite] = []
        for link, own in rivals.items():
            starts = [
                write.at
                for other, roles in own
                for write in later(other)
                if roles.items() <= from_json(write.values).items()
            ]
            if starts and all(min(starts) < write.at for write in later(link)):
                ends.append(_PlannedWrite(link, None, at=min(starts)))
        return ends

    def _sharing(self, kind: RecordType, roles: Given) -> list[str]:
        """The links that have these records in these roles."""
        if roles.keys() == set(kind.key) and (key := key_of(kind, roles)):
            candidates = [holder.record] if (holder := self._holder(key)) else []
        elif end := next(iter(ends_of(kind, roles).values()), None):
            candidates = [*self._stored.links_to(end), *self._links[end]]
        else:
            raise InvalidInput("Give the link's id, or at least one of its roles.")
        return [
            link
            for link in dict.fromkeys(candidates)
            if link.startswith(f"{kind.name}/")
            and (state := self._state(link)) is not None
            and all(state.get(role) == value for role, value in roles.items())
        ]

    def _existing(self, name: GivenName) -> str:
        if record := one_named(name, self._holder, lambda each: self._state(each) is not None):
            return record
        hint = "" if name.kind.key else " It has no key to name it by, so give its id."
        raise InvalidInput(f"There is no {name.kind.name} {name.spoken} at that time.{hint}")

    def _apply(self, kind: RecordType, index: int, write: _PlannedWrite) -> AcceptedRecord:
        record, before = write.record, self._state(write.record)
        after = None
        if write.values is not None:
            merged = ((before or {}) | write.values).items()
            after = kind.defaults | {name: value for name, value in merged if value is not None}
            for end in ends_of(kind, after).values() if kind.is_relation else ():
                self._links[end].append(record)
        self._states[record] = after
        if before is not None and (key := key_of(kind, before)):
            self._holders[key] = Holder(record, is_past=True) if after is None else None
        if after is not None and (key := key_of(kind, after)):
            self._holders[key] = Holder(record, is_past=False)
        return AcceptedRecord(
            index=index,
            type=kind.name,
            id=id_in(record),
            outcome=self._outcome(record, before, after),
            missing=[] if after is None else self._missing(kind, after),
        )

    def _outcome(self, record: str, before: Values | None, after: Values | None) -> Outcome:
        if after is not None:
            return "created" if before is None else "updated"
        now = self._origin.now
        is_written_again = any(write.at <= now for write in self._stored.later_writes(record))
        stands = any(row.starts <= now < row.ends for row in self._stored.states(record))
        return "interrupted" if is_written_again and stands else "deleted"

    def _missing(self, kind: RecordType, values: Mapping[str, object]) -> list[str]:
        return missing_from(self._sight.schema.by_name[kind.name], values)

    def _state(self, record: str) -> Values | None:
        if record in self._states:
            return self._states[record]
        row = self._stored.state(record)
        return row and values_of(row)

    def _holder(self, key: str) -> Holder | None:
        return self._holders[key] if key in self._holders else self._stored.holder(key)

    def _new_record(self, kind: RecordType, index: int, key: str | None) -> str:
        """A key gives the same id again, even when no state is left to find it by. A record that
        has since been renamed keeps that id."""
        record = _made_from(kind, f"{self._salt}:{key}")
        if key is None or record in self._states or self._stored.states(record):
            record = _made_from(kind, f"{self._origin.attempt}:{index}:{self._origin.episode}")
        self._states[record] = None
        return record


def _made_from(kind: RecordType, seed: str) -> str:
    return reference(kind.name, f"r{hashlib.sha256(seed.encode()).hexdigest()[:16]}")


def _absent(kind: RecordType, request: RecordRequest, key: str | None) -> str:
    if request.id is None and key is None:
        by_key = f", or its {', '.join(kind.key)}" if kind.key else ""
        return f"Give the record's id{by_key}."
    named = f"the id {request.id}" if request.id else f"this {', '.join(kind.key)}"
    return f"There is no {kind.name} with {named} at that time."


def _type_in(record: object) -> str | None:
    named = cast(Mapping[str, object], record).get("type") if isinstance(record, Mapping) else None
    return named[:64].encode(errors="replace").decode() if isinstance(named, str) else None
