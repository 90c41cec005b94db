"""What the index notes of each row's wording, so that no prompt or total need read them all."""

from hashlib import blake2b
from pathlib import Path

from ...graph.rows import EpisodeRow, FactRow
from ...language import dates, english
from ...language.discourse import acts
from ...language.english.sentences import sentences_of
from ...language.lists import markers as lists
from ...language.totals import markers
from ...language.totals.markers import MARKERS, markers_of
from ...search.index.index import Cues
from ..views.rows import turn_of

_MAX_SENTENCES = 40
_ACTS = ("news", "lasting", "change", "task", "done")


def _of_episode(row: EpisodeRow) -> list[int]:
    """For each act, the percentage of the user's sentence that most likely does it."""
    spans = sentences_of(row.text)[:_MAX_SENTENCES] if row.role == "user" else []
    found = [acts.acts_of(row.text[start:end]) for start, end in spans]
    shares = [round(100 * max((getattr(each, act) for each in found), default=0)) for act in _ACTS]
    return (
        shares
        + markers_of(row.text if row.role == "user" else "")
        + lists.cues_of(turn_of(row), shares[0])
    )


def _of_fact(row: FactRow) -> list[int]:
    return markers_of(f"{row.text} {row.value}" if row.role != "assistant" else "")


_READERS = [Path(str(each.__file__)).parent for each in (acts, dates, english, lists, markers)]
_SOURCES = [Path(__file__), acts.WEIGHTS, *sorted(f for d in _READERS for f in d.glob("*.py"))]
CUES = Cues(
    version=blake2b(b"".join(map(Path.read_bytes, _SOURCES)), digest_size=16).hexdigest(),
    episode_names=(*_ACTS, *MARKERS, *lists.NAMES),
    of_episode=_of_episode,
    fact_names=MARKERS,
    of_fact=_of_fact,
)
