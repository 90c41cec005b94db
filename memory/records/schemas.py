"""Changing a schema. Additions just apply; whatever could lose a value needs a stated plan."""

import secrets
from collections import Counter
from collections.abc import Collection, Mapping
from typing import NamedTuple, cast

from ...events.errors import Conflict, InvalidInput
from ...events.record_values import fitted
from ...events.records import RecordField, RecordType, Schema, SchemaChanged, Value
from ...graph.records import FOREVER, key_of, schema_at, schema_row, values_of
from ...graph.rows import RecordRow
from ...graph.snapshot import Snapshot
from ..checks import check_text, shown
from ..engine import Engine
from .committing import commit_planned
from .results import SchemaSet


class Plan(NamedTuple):
    """Each names a `Type` or a `Type.field` of the schema as it stands."""

    rename: Mapping[str, str]
    convert: Collection[str]
    clear: Collection[str]
    drop: Collection[str]
    rekey: Collection[str]


def checked_plan(rename: object, **parts: object) -> Plan:
    def paths(name: str, given: object) -> list[str]:
        listed = [given] if isinstance(given, str) else given
        if not isinstance(listed, Collection):
            raise InvalidInput(f"{name} must be a list of names, not {shown(given)}.")
        return [check_text(each, f"A name in {name}") for each in cast(Collection[object], listed)]

    if not isinstance(rename, Mapping | None):
        raise InvalidInput(f"rename must map old names to new ones, not {shown(rename)}.")
    pairs = cast(Mapping[object, object], rename or {})
    renames = dict(zip(paths("rename", pairs), paths("rename", pairs.values()), strict=True))
    return Plan(renames, **{name: paths(name, given) for name, given in parts.items()})


def set_schema(engine: Engine, namespace: str, new: Schema, plan: Plan, dry_run: bool) -> SchemaSet:
    def decide(now: Snapshot) -> tuple[list[SchemaChanged], SchemaSet]:
        old, version = schema_at(now), schema_row(now).version
        if version and old.model_dump() == new.model_dump():
            return [], SchemaSet(position=0, version=version, dry_run=dry_run, changes=[])
        comparison = _Comparison(now, old, new, plan)
        event = SchemaChanged(
            change=secrets.token_hex(8),
            definition=new,
            renamed=comparison.renamed,
            retyped=tuple(comparison.retyped),
        )
        changes = comparison.changes or ["Changes no table."]
        result = SchemaSet(position=0, version=version + 1, dry_run=dry_run, changes=changes)
        return [] if dry_run else [event], result

    position, result = commit_planned(engine, namespace, decide)
    return result.model_copy(update={"position": position})


class _Comparison:
    """Raises unless the plan covers exactly the changes that need one."""

    def __init__(self, now: Snapshot, old: Schema, new: Schema, plan: Plan) -> None:
        self._now, self._plan = now, plan
        self.changes: list[str] = []
        self.retyped: list[str] = []
        self._needs: list[str] = []
        self._present: dict[str, list[dict[str, Value]]] = {}
        self.renamed = _checked_renames(old, new, plan)
        kept: set[str] = set()
        for kind in old.types:
            if successor := new.by_name.get(self.renamed.get(kind.name, kind.name)):
                kept.add(successor.name)
                self._compare(kind, successor)
            else:
                self._dropped(kind.name, len(self._records(kind)), "records")
        self.changes += [f"Adds {each.name}." for each in new.types if each.name not in kept]
        self.changes += [f"Renames {name} to {to}." for name, to in self.renamed.items()]
        if self._needs:
            raise Conflict(f"The change needs a plan. {' '.join(self._needs)} Nothing was written.")

    def _compare(self, old: RecordType, new: RecordType) -> None:
        if old.is_relation != new.is_relation:
            raise Conflict(f"{old.name} cannot change between object and relation. Drop it first.")
        successors: dict[str, RecordField] = {}
        for field in old.fields:
            path = f"{old.name}.{field.name}"
            if successor := new.by_name.get(self.renamed.get(path, field.name)):
                successors[field.name] = successor
                self._compare_field(old, field, successor)
            else:
                self._dropped(path, len(self._values(old, field)), "values")
        kept = {field.name for field in successors.values()}
        self.changes += [f"Adds {new.name}.{name}." for name in new.by_name if name not in kept]
        carried = [{successors[n].name if n in successors else n for n in key} for key in old.keys]
        fresh = [key for key in new.keys if set(key) not in carried]
        if fresh or len(new.keys) != len(old.keys):
            self.changes.append(f"Changes the keys of {old.name}.")
            if old.name not in self._plan.rekey:
                self._needs.append(f"The keys of {old.name} change: name it in rekey.")
        if fresh or any(f"{old.name}.{name}" in self.retyped for name in old.key):
            self._check_unique(old, new, successors)

    def _compare_field(self, kind: RecordType, old: RecordField, new: RecordField) -> None:
        path = f"{kind.name}.{old.name}"
        if old.target and self.renamed.get(old.target, old.target) != new.target:
            self._needs.append(f"The role {path} cannot take another type: add a new role.")
        if old.default != new.default:
            self.changes.append(f"Changes the default of {path}.")
        is_retyped = (old.type, old.on_delete) != (new.type, new.on_delete)
        if not is_retyped and old.enum == new.enum:
            return
        values = [each for each in self._values(kind, old) if each != old.default or is_retyped]
        if not is_retyped and all(fitted(new, value) == value for value in values):
            self.changes.append(f"Changes the choices of {path}.")
            return
        misfits = [value for value in values if fitted(new, value) is None]
        self.retyped.append(path)
        self.changes.append(
            f"Retypes {path}: converts {len(values) - len(misfits):,} values and clears "
            f"{len(misfits):,}."
        )
        if misfits and path not in self._plan.clear:
            self._needs.append(
                f"{len(misfits):,} values of {path} do not fit, such as {shown(misfits[0])}: "
                "correct them, or name it in clear."
            )
        elif path not in (*self._plan.convert, *self._plan.clear):
            self._needs.append(f"{path} is retyped: name it in convert.")

    def _dropped(self, path: str, count: int, noun: str) -> None:
        self.changes.append(f"Drops {path}, with {count:,} {noun}.")
        if path not in self._plan.drop:
            self._needs.append(f"{path} is gone, with {count:,} {noun}: name it in rename or drop.")

    def _check_unique(
        self, old: RecordType, new: RecordType, successors: Mapping[str, RecordField]
    ) -> None:
        records = [
            new.defaults
            | {f.name: fitted(f, values[name]) for name, f in successors.items() if name in values}
            for values in self._records(old)
        ]
        for key in new.keys:
            keyed = RecordType(name=new.name, is_relation=new.is_relation, fields=(), keys=(key,))
            counts = Counter(filter(None, (key_of(keyed, values) for values in records)))
            if clashing := sum(count for count in counts.values() if count > 1):
                self._needs.append(
                    f"{clashing:,} records of {old.name} would share their {', '.join(key)}: "
                    "correct or delete them first."
                )

    def _values(self, kind: RecordType, field: RecordField) -> list[Value]:
        return [values[field.name] for values in self._records(kind) if field.name in values]

    def _records(self, kind: RecordType) -> list[dict[str, Value]]:
        if kind.name not in self._present:
            rows = self._now.select(RecordRow, ("type", "=", kind.name), ("ends", "=", FOREVER))
            self._present[kind.name] = list(map(values_of, rows))
        return self._present[kind.name]


def _checked_renames(old: Schema, new: Schema, plan: Plan) -> dict[str, str]:
    before, after = _paths(old), _paths(new)
    for part, paths in plan._asdict().items():
        for path in sorted(set(paths) - before):
            raise InvalidInput(f"{part}: the schema has no {shown(path)}. Name it as it is now.")
    renamed = {path: to.rpartition(".")[2] for path, to in plan.rename.items()}
    taken: set[str] = set()
    for path, to in renamed.items():
        owner = path.rpartition(".")[0]
        was, target = (
            f"{name}.{to}" if owner else to for name in (owner, renamed.get(owner, owner))
        )
        if target not in after:
            raise InvalidInput(f"rename: the new schema has no {shown(target)}.")
        if was in before or target in taken:
            raise InvalidInput(f"rename: the name {target} is taken. Free it in an earlier change.")
        taken.add(target)
    return renamed


def _paths(schema: Schema) -> set[str]:
    fields = (f"{kind.name}.{name}" for kind in schema.types for name in kind.by_name)
    return {*schema.by_name, *fields}
