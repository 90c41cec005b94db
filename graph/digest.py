"""One hash of what is believed, free of the namespace's name, positions and record times."""

import hashlib

from ..events.sealing import canonical_json
from .rows import TABLES, AliasRow, FactRow, MentionRow, SourceRow
from .snapshot import Snapshot


def digest(snapshot: Snapshot) -> str:
    total = hashlib.sha256()
    for kind in (FactRow, SourceRow, MentionRow, AliasRow):
        name = TABLES[kind].name
        for line in sorted(canonical_json([name, *row]) for row in snapshot.select(kind)):
            total.update(line + b"\n")
    return total.hexdigest()
