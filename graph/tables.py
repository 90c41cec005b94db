"""Each kind of row's table: its name, its key, and the fields by which stores must find it."""

from dataclasses import dataclass

from . import rows

PROJECTION = 1
"""Raise it when the projector makes something else of stored events, so that graphs are rebuilt."""


@dataclass(frozen=True, slots=True)
class RowTable:
    name: str
    key: tuple[str, ...]
    """Unique among the rows believed at one position."""
    lookups: tuple[tuple[str, ...], ...] = ()


TABLES: dict[type[rows.Row], RowTable] = {
    rows.EpisodeRow: RowTable("episode", ("id",), (("session", "at"), ("at",))),
    rows.StatusRow: RowTable("status", ("episode",), (("status",), ("fingerprint",))),
    rows.ClaimRow: RowTable(
        "claim",
        ("id",),
        (
            ("episode",),
            ("subject_key",),
            ("attribute_key",),
            ("slot",),
            ("own_lane",),
            ("value_lane",),
            ("set_lane", "start"),
            ("set_lane", "said"),
        ),
    ),
    rows.FactRow: RowTable(
        "fact", ("id",), (("lane", "valid_from"), ("ended_by",), ("valid_from", "id"))
    ),
    rows.SourceRow: RowTable("source", ("fact", "claim"), (("claim",), ("episode",))),
    rows.MentionRow: RowTable("mention", ("fact", "entity"), (("entity",),)),
    rows.AliasRow: RowTable("alias", ("key",), (("entity_key",),)),
    rows.LinkRow: RowTable("link", ("claim", "kind", "target"), (("target",),)),
    rows.RedirectRow: RowTable("redirect", ("key",)),
    rows.DreamRow: RowTable("dream", ("id",), (("arrival",),)),
    rows.EditRow: RowTable("edit", ("id",), (("dream",), ("kind",), ("signature",), ("arrival",))),
    rows.TargetRow: RowTable("target", ("edit", "target"), (("target",),)),
    rows.ForgottenRow: RowTable("forgotten", ("claim",)),
    rows.OptionRow: RowTable("option", ("name",)),
    rows.SchemaRow: RowTable("record_schema", ("id",)),
    rows.WriteRow: RowTable(
        "record_write", ("record", "at", "arrival"), (("record", "at"), ("episode",))
    ),
    rows.RecordRow: RowTable(
        "record", ("record", "ends"), (("record", "ends"), ("key", "ends"), ("type",))
    ),
    rows.EndRow: RowTable("record_end", ("link", "record"), (("record",),)),
    rows.DocumentRow: RowTable(
        "document", ("id", "ends"), (("id", "ends"), ("source",), ("upload",))
    ),
    rows.ContentRow: RowTable("content", ("revision",)),
    rows.SpellingRow: RowTable("spelling", ("revision",)),
    rows.ChunkRow: RowTable("chunk", ("episode",)),
    rows.LapseRow: RowTable("lapse", ("claim",), (("slot",),)),
}
