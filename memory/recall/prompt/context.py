"""What memory holds on a question, as text for a prompt."""

from dataclasses import replace
from typing import TYPE_CHECKING

from ....events.times import from_micros
from ....graph.snapshot import Snapshot
from ....language.speech.acts import acts_of
from ....search.options import SearchFilter
from ...records.reads import found
from ..answers import Answer
from ..lists.answer import list_for
from ..results import Context, Recalled
from ..search import if_nothing_known
from ..totals.answer import total_for
from .evidence import Evidence
from .page import COMPUTED, RECORDS, Line, Page
from .sentences import cut
from .tokens import estimate_tokens

if TYPE_CHECKING:
    from ...engine import Engine


_TOKENS_A_TURN = 40
_TURNS = range(20, 201)
_RECORDS = 10
_ONLY_CHATTER = 0.92


def context(
    engine: "Engine",
    snapshot: Snapshot,
    as_of: int,
    query: str,
    labels: SearchFilter,
    entity: str | None,
    max_tokens: int,
) -> Context:
    limit = min(max(max_tokens // _TOKENS_A_TURN, _TURNS[0]), _TURNS[-1])
    if acts_of(query).chatter >= _ONLY_CHATTER:  # "Thanks!" would find every other thank-you.
        limit = 0
    # Ended facts are wanted, since an outdated one leads to what replaced it.
    where = replace(labels, as_of=as_of, ended=True, scheduled=False, entity=entity)
    selection, notices = engine.searcher.select(snapshot, query, where, limit)
    asked = engine, snapshot, as_of, query, labels, entity
    answer = total_for(*asked) or list_for(*asked)
    counted = answer.sources if answer else ()
    evidence = selection and Evidence(snapshot, as_of, query, selection, counted)
    page = Page(from_micros(as_of), evidence and evidence.me, max_tokens)
    if answer:
        _add_answer(page, answer)
    # A record has none of the labels.
    if entity is None and labels == SearchFilter():
        for record in found(
            engine.searcher, snapshot, query, replace(where, ended=False), _RECORDS
        ):
            citation = Recalled(kind="record", id=record.id, sources=record.sources)
            text = f"{cut(record.text)} (since {record.valid_from.date()})"
            page.add([Line(RECORDS, text, citation, (record.type, record.id))])
    if evidence:
        evidence.fill(page)
    text, cited = page.written()
    return Context(
        position=snapshot.position,
        as_of=from_micros(as_of),
        text=text,
        tokens=estimate_tokens(text),
        memories=cited,
        truncated=page.truncated,
        notices=notices + if_nothing_known(engine, snapshot),
    )


def _add_answer(page: Page, answer: Answer) -> None:
    def line(text: str, sources: list[str], place: int) -> Line:
        return Line(COMPUTED, text, Recalled(kind="computed", id="", sources=sources), place)

    if page.add([line(answer.summary, list(answer.sources), 0)]):
        for place, item in enumerate(answer.items, 1):
            page.add([line(f"{item.text} (said {item.said})", list(item.sources), place)])
