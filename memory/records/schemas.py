"""Changing a schema. Additions just apply; whatever could lose a value needs a stated plan."""

import secrets
from collections.abc import Collection, Mapping
from typing import NamedTuple, cast

from pydantic_core import from_json

from ...events.records import RecordField, RecordType, Schema, SchemaChanged, Value, fitted
from ...graph.records import Values, key_of, schema_at, schema_row, values_of
from ...graph.rows import RecordRow, WriteRow
from ...graph.snapshot import Snapshot
from ...projector.record_timelines import in_order
from ...runtime.errors import Conflict, InvalidInput
from ..core.checks import check_text, shown
from ..core.namespace import Namespace
from .changes import bears_on_records, overlaps
from .results import SchemaChange, SchemaDetail
from .tables import Tables


class Migration(NamedTuple):
    """Each names a `Type` or a `Type.field` of the schema as it stands."""

    rename: Mapping[str, str]
    convert: Collection[str]
    clear: Collection[str]
    drop: Collection[str]
    rekey: Collection[str]


def checked_migration(rename: object, **parts: object) -> Migration:
    def paths(name: str, given: object) -> list[str]:
        listed = [given] if isinstance(given, str) else given
        if not isinstance(listed, Collection):
            raise InvalidInput(f"{name} must be a list of names, not {shown(given)}.")
        return [check_text(each, f"A name in {name}") for each in cast(Collection[object], listed)]

    if not isinstance(rename, Mapping | None):
        raise InvalidInput(f"rename must map old names to new ones, not {shown(rename)}.")
    pairs = cast(Mapping[object, object], rename or {})
    renames = dict(zip(paths("rename", pairs), paths("rename", pairs.values()), strict=True))
    return Migration(renames, **{name: paths(name, given) for name, given in parts.items()})


def detail(tables: Tables) -> SchemaDetail:
    graph, parts = tables.graph, tables.sight.schema.model_dump()
    return SchemaDetail(position=graph.position, version=schema_row(graph).version, **parts)


def set_schema(namespace: Namespace, new: Schema, plan: Migration, dry_run: bool) -> SchemaChange:
    def decide(now: Snapshot) -> tuple[list[SchemaChanged], SchemaChange]:
        old, version = schema_at(now), schema_row(now).version
        if version and old.model_dump() == new.model_dump():
            return [], SchemaChange(position=0, version=version, dry_run=dry_run, changes=[])
        moment = namespace.viewpoint().as_of
        comparison = _Comparison(now, moment, old, new, plan)
        event = SchemaChanged(
            change=secrets.token_hex(8),
            definition=new,
            renamed=comparison.renamed,
            retyped=tuple(comparison.retyped),
        )
        changes = comparison.changes or ["Changes no table."]
        result = SchemaChange(position=0, version=version + 1, dry_run=dry_run, changes=changes)
        return [] if dry_run else [event], result

    position, result = namespace.commit(decide, bears_on_records)
    return result.model_copy(update={"position": position})


class _TypeValues(NamedTuple):
    written: dict[tuple[str, str, Value], None]
    """Each record, field and value, of any time."""
    live: list[tuple[RecordRow, Values]]
    """The present and scheduled states, with their values but not their defaults."""


class _Comparison:
    """Raises unless the plan covers exactly the changes that need one."""

    def __init__(
        self, now: Snapshot, moment: int, old: Schema, new: Schema, plan: Migration
    ) -> None:
        self._now, self._moment, self._plan = now, moment, plan
        self.changes: list[str] = []
        self.retyped: list[str] = []
        self._needs: list[str] = []
        self._held: dict[str, _TypeValues] = {}
        self.renamed = _checked_renames(old, new, plan)
        kept: set[str] = set()
        for kind in old.types:
            if successor := new.by_name.get(self.renamed.get(kind.name, kind.name)):
                kept.add(successor.name)
                self._compare(kind, successor)
            else:
                self._dropped(
                    kind.name, len({row.record for row, _ in self._of(kind).live}), "records"
                )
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
                self._dropped(path, len(self._live_values(old, field)), "values")
        kept = {field.name for field in successors.values()}
        self.changes += [f"Adds {new.name}.{name}." for name in new.by_name if name not in kept]
        carried = [{successors[n].name if n in successors else n for n in key} for key in old.keys]
        fresh = [key for key in new.keys if set(key) not in carried]
        if fresh or len(new.keys) != len(old.keys):
            self.changes.append(f"Changes the keys of {old.name}.")
            if old.name not in self._plan.rekey:
                self._needs.append(f"The keys of {old.name} change: name it in rekey.")
        if fresh or any(
            f"{old.name}.{name}" in self.retyped or old.by_name[name].default != field.default
            for name, field in successors.items()
            if field.name in new.key
        ):
            self._check_keys(old, new, successors)

    def _compare_field(self, kind: RecordType, old: RecordField, new: RecordField) -> None:
        path = f"{kind.name}.{old.name}"
        if old.target and self.renamed.get(old.target, old.target) != new.target:
            self._needs.append(f"The role {path} cannot take another type: add a new role.")
        if old.default != new.default:
            self.changes.append(f"Changes the default of {path}.")
        is_retyped = (old.type, old.on_delete) != (new.type, new.on_delete)
        if not is_retyped and old.enum == new.enum:
            return
        if not is_retyped and all(fitted(new, v) == v for v in self._live_values(kind, old)):
            self.changes.append(f"Changes the choices of {path}.")
            return
        # Past values are converted too.
        values = [value for _, name, value in self._of(kind).written if name == old.name]
        misfits = [value for value in values if fitted(new, value) is None]
        self.retyped.append(path)
        self.changes.append(
            f"Retypes {path}: converts {len(values) - len(misfits):,} values and clears "
            f"{len(misfits):,}."
        )
        if misfits and path not in self._plan.clear:
            self._needs.append(
                f"{len(misfits):,} values of {path} do not fit, such as {shown(misfits[0])}: "
                "name it in clear. Past values count too."
            )
        elif path not in (*self._plan.convert, *self._plan.clear):
            self._needs.append(f"{path} is retyped: name it in convert.")

    def _dropped(self, path: str, count: int, noun: str) -> None:
        self.changes.append(f"Drops {path}, with {count:,} {noun}.")
        if path not in self._plan.drop:
            self._needs.append(f"{path} is gone, with {count:,} {noun}: name it in rename or drop.")

    def _check_keys(
        self, old: RecordType, new: RecordType, successors: Mapping[str, RecordField]
    ) -> None:
        for key in new.keys:
            keyed = RecordType(name=new.name, is_relation=new.is_relation, fields=(), keys=(key,))
            keys: dict[RecordRow, str | None] = {}
            for row, values in self._of(old).live:
                carried = {
                    field.name: value
                    for name, field in successors.items()
                    if name in values and (value := fitted(field, values[name])) is not None
                }
                keys[row] = key_of(keyed, new.defaults | carried)
            keyless = {row.record for row in keys if keys[row] is None and not new.is_relation}
            pairs = overlaps([row for row in keys if keys[row] is not None], keys.get)
            clashing = {row.record for pair in pairs for row in pair}
            for records, fault in ((clashing, "share"), (keyless, "lack")):
                if records:
                    self._needs.append(
                        f"{len(records):,} records of {old.name} would {fault} their "
                        f"{', '.join(key)}: correct or delete them first."
                    )

    def _live_values(self, kind: RecordType, field: RecordField) -> list[Value]:
        live = self._of(kind).live
        held = {(row.record, values[field.name]): 0 for row, values in live if field.name in values}
        return [value for _, value in held]

    def _of(self, kind: RecordType) -> _TypeValues:
        if kind.name not in self._held:
            written = dict.fromkeys(
                (write.record, name, value)
                for write in sorted(self._now.having(WriteRow, "type", [kind.name]), key=in_order)
                for text in filter(None, (write.key, write.values))
                for name, value in from_json(text).items()
                if value is not None
            )
            rows = self._now.select(
                RecordRow, ("type", "=", kind.name), ("ends", ">", self._moment)
            )
            live = [
                (row, {n: v for n, v in values_of(row).items() if (row.record, n, v) in written})
                for row in rows
            ]
            self._held[kind.name] = _TypeValues(written, live)
        return self._held[kind.name]


def _checked_renames(old: Schema, new: Schema, plan: Migration) -> dict[str, str]:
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
