"""Facts that came, went or changed, as a person reads them."""

from collections.abc import Iterator

from ...memory.views.results import Diff
from .layout import Part, fact_cell, plain, table, window


def diff_parts(diff: Diff, if_empty: str, title: str = "") -> Iterator[Part]:
    rows = [(plain("+", "green"), fact_cell(fact), window(fact)) for fact in diff.added]
    rows += [(plain("-", "red"), fact_cell(fact), window(fact)) for fact in diff.removed]
    for change in diff.changed:
        was = plain(f"was: {window(change.before).plain}", "dim")
        rows.append(
            (plain("~", "yellow"), fact_cell(change.after), window(change.after) + "\n" + was)
        )
    yield table(("", "Fact", "Valid"), rows, title) if rows else if_empty
