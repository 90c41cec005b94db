"""Each kind of row's table: its name, its key, and the fields by which stores must find it."""

from dataclasses import dataclass

from . import rows

PROJECTION = 1
"""Raise it when the projector makes something else of stored events, so that graphs are rebuilt."""


@dataclass(frozen=True, slots=True)
class TableShape:
    name: str
    key: tuple[str, ...]
    """Unique among the rows believed at one position."""
    lookups: tuple[tuple[str, ...], ...] = ()


TABLES: dict[type[rows.Row], TableShape] = {
    rows.EpisodeRow: TableShape("episode", ("id",), (("session", "at"), ("at",))),
    rows.StatusRow: TableShape("status", ("episode",), (("status",), ("fingerprint",))),
    rows.ClaimRow: TableShape(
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
    rows.FactRow: TableShape(
        "fact", ("id",), (("lane", "valid_from"), ("ended_by",), ("valid_from", "id"))
    ),
    rows.SourceRow: TableShape("source", ("fact", "claim"), (("claim",), ("episode",))),
    rows.MentionRow: TableShape("mention", ("fact", "entity"), (("entity",),)),
    rows.AliasRow: TableShape("alias", ("key",), (("entity_key",),)),
    rows.LinkRow: TableShape("link", ("claim", "kind", "target"), (("target",),)),
    rows.RedirectRow: TableShape("redirect", ("key",)),
    rows.DreamRow: TableShape("dream", ("id",), (("arrival",),)),
    rows.EditRow: TableShape(
        "edit", ("id",), (("dream",), ("kind",), ("signature",), ("arrival",))
    ),
    rows.TargetRow: TableShape("target", ("edit", "target"), (("target",),)),
    rows.ForgottenRow: TableShape("forgotten", ("claim",)),
    rows.OptionRow: TableShape("option", ("name",)),
    rows.SchemaRow: TableShape("record_schema", ("id",)),
    rows.WriteRow: TableShape(
        "record_write", ("record", "at", "arrival"), (("record", "at"), ("episode",))
    ),
    rows.RecordRow: TableShape(
        "record", ("record", "ends"), (("record", "ends"), ("key", "ends"), ("type",))
    ),
    rows.EndRow: TableShape("record_end", ("link", "record"), (("record",),)),
    rows.DocumentRow: TableShape(
        "document", ("id", "ends"), (("id", "ends"), ("source",), ("upload",))
    ),
    rows.ContentRow: TableShape("content", ("revision",)),
    rows.SpellingRow: TableShape("spelling", ("revision",)),
    rows.ChunkRow: TableShape("chunk", ("episode",)),
    rows.LapseRow: TableShape("lapse", ("claim",), (("slot",),)),
    rows.DoubtRow: TableShape("doubt", ("episode", "attempt", "claim"), (("claim",),)),
    rows.DoubtedRow: TableShape("doubted", ("fact", "episode"), (("episode",),)),
}
