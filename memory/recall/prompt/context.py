"""What memory holds on a question, as text for a prompt."""

from ....events.times import from_micros
from ....language.discourse.acts import acts_of
from ...records.reads import found
from ..answers import Answer
from ..inquiry import Inquiry
from ..lists.answer import list_for
from ..results import Context, Recalled
from ..totals.answer import total_for
from .evidence import Evidence
from .page import COMPUTED, RECORDS, Line, Page
from .sentences import cut
from .tokens import estimate_tokens

_TOKENS_A_TURN = 40
_TURNS = range(20, 201)
_RECORDS = 10
_ONLY_CHATTER = 0.92


def context(inquiry: Inquiry, query: str, max_tokens: int) -> Context:
    searcher, snapshot, as_of = inquiry.searcher, inquiry.snapshot, inquiry.as_of
    limit = min(max(max_tokens // _TOKENS_A_TURN, _TURNS[0]), _TURNS[-1])
    if acts_of(query).chatter >= _ONLY_CHATTER:  # "Thanks!" would find every other thank-you.
        limit = 0
    # Ended facts are wanted, since an outdated one leads to what replaced it.
    selection, notices = searcher.select(snapshot, query, inquiry.where(ended=True), limit)
    answer = total_for(inquiry, query) or list_for(inquiry, query)
    counted = answer.sources if answer else ()
    evidence = selection and Evidence(snapshot, as_of, query, selection, counted)
    page = Page(from_micros(as_of), evidence and evidence.me, max_tokens)
    if answer:
        _add_answer(page, answer)
    if inquiry.admits_records:
        for record in found(searcher, snapshot, query, inquiry.where(ended=False), _RECORDS):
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
        notices=notices + inquiry.notices(),
    )


def _add_answer(page: Page, answer: Answer) -> None:
    def line(text: str, sources: list[str], place: int) -> Line:
        return Line(COMPUTED, text, Recalled(kind="computed", id="", sources=sources), place)

    if page.add([line(answer.summary, list(answer.sources), 0)]):
        for place, item in enumerate(answer.items, 1):
            page.add([line(f"{item.text} (said {item.said})", list(item.sources), place)])
