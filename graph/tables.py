"""Each kind of row's table: its name, its key, and the fields by which stores must find it."""

from dataclasses import dataclass

from . import rows

PROJECTION = 1
"""Raise it when the projector makes something else of stored events, so that graphs are rebuilt."""


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    key: tuple[str, ...]
    """Unique among the rows believed at one position."""
    lookups: tuple[tuple[str, ...], ...] = ()


TABLES: dict[type[rows.Row], Table] = {
    rows.EpisodeRow: Table("episode", ("id",), (("session", "at"), ("at",))),
    rows.StatusRow: Table("status", ("episode",), (("status",), ("fingerprint",))),
    rows.ClaimRow: Table(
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
    rows.FactRow: Table(
        "fact", ("id",), (("lane", "valid_from"), ("ended_by",), ("valid_from", "id"))
    ),
    rows.SourceRow: Table("source", ("fact", "claim"), (("claim",), ("episode",))),
    rows.MentionRow: Table("mention", ("fact", "entity"), (("entity",),)),
    rows.AliasRow: Table("alias", ("key",), (("entity_key",),)),
    rows.LinkRow: Table("link", ("claim", "kind", "target"), (("target",),)),
    rows.RedirectRow: Table("redirect", ("key",)),
    rows.DreamRow: Table("dream", ("id",), (("arrival",),)),
    rows.EditRow: Table("edit", ("id",), (("dream",), ("kind",), ("signature",), ("arrival",))),
    rows.TargetRow: Table("target", ("edit", "target"), (("target",),)),
    rows.ForgottenRow: Table("forgotten", ("claim",)),
    rows.OptionRow: Table("option", ("name",)),
    rows.SchemaRow: Table("record_schema", ("id",)),
    rows.WriteRow: Table(
        "record_write", ("record", "at", "arrival"), (("record", "at"), ("episode",))
    ),
    rows.RecordRow: Table(
        "record", ("record", "ends"), (("record", "ends"), ("key", "ends"), ("type",))
    ),
    rows.EndRow: Table("record_end", ("link", "record"), (("record",),)),
    rows.DocumentRow: Table("document", ("id", "ends"), (("id", "ends"), ("source",), ("upload",))),
    rows.ContentRow: Table("content", ("revision",)),
    rows.SpellingRow: Table("spelling", ("revision",)),
    rows.ChunkRow: Table("chunk", ("episode",)),
    rows.LapseRow: Table("lapse", ("claim",), (("slot",),)),
}
