"""The model's extractor: one call for each window, and smaller ones when that is too much."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import cast

from ...events.claims import Claim, Rejection, Usage
from ..dates import find_dates
from ..dates.sentence import Order
from ..english.terms import terms
from ..extraction import Extraction, ExtractorContext, KnownClaim, ProposedRecord, Turn
from ..updates import Doubt
from . import records
from .checks import Checker, Verdict
from .failures import Failed
from .model import LanguageModel, Reply
from .pieces import Piece, calls, halves, tail
from .prompt import PromptData, Proposals, system_texts
from .shapes import Malformed
from .transport import Call

_PATIENCE_S = 2
"""A longer wait is for the queue, which holds up no caller."""
_MAX_EARLIER_CHARS = 6_000
_LEAST_EARLIER_CHARS = 80
_CHARS_AROUND_A_CLAIM = 130


@dataclass(slots=True)
class _Tally:
    """What the calls have made of one turn so far."""

    verdicts: list[Verdict] = field(default_factory=list[Verdict])
    tokens: dict[str, int] = field(default_factory=lambda: dict(Usage()))
    failure: Failed | None = None


class ModelExtractor:
    def __init__(self, model: LanguageModel, date_order: Order = "month-first") -> None:
        self.name = model.name
        self.window = model.settings.window
        self._date_order: Order = date_order
        self._model = model

    def read(self, turns: Sequence[Turn], context: ExtractorContext) -> list[Extraction]:
        tallies = {turn.episode: _Tally() for turn in turns}
        system, shape, reader = system_texts(context.steering), Proposals, None
        if schema := context.schema:
            system.append(records.instructions(schema))
            shape, reader = (
                records.answer_shape(schema),
                records.RecordReader(schema, context.records),
            )

        def data_of(page: PromptData) -> str:
            return page.as_json(reader and reader.known, self._date_order)

        def fits(page: PromptData) -> bool:
            return Call(system, data_of(page), None).size <= self._model.room

        earlier = [Piece.whole(turn) for turn in context.recent]
        waiting = calls(turns, self.window, self._model.settings.max_chars)[::-1]
        while waiting:
            call = [piece for piece in waiting.pop() if not tallies[piece.turn.episode].failure]
            if not call:
                continue
            page = PromptData(call, tail(earlier, _MAX_EARLIER_CHARS), context.known)
            while not fits(page) and (less := _with_less_context(page)):
                page = less
            if not fits(page) and (smaller := halves(call)):
                waiting += reversed(smaller)
                continue
            outcome = self._model.ask(system, data_of(page), shape, _PATIENCE_S)
            _share(outcome.usage, call, tallies)
            if isinstance(outcome, Reply):
                checker = Checker(page, self._date_order)
                for verdict in (
                    *checker.verdicts(outcome.answer.claims, len(outcome.malformed)),
                    *map(checker.on_record, reader.read(page, outcome.answer) if reader else ()),
                    *(_rejected(each, page) for each in outcome.malformed),
                ):
                    tallies[verdict.episode].verdicts.append(verdict)
                earlier += call
            elif outcome.kind == "overflow" and (halves(call) or _with_less_context(page)):
                waiting.append(call)  # The model's room has shrunk.
            elif smaller := _smaller_calls(call, outcome):
                waiting += reversed(smaller)
            else:
                # What the smallest call cannot avoid is no fault of its text.
                kinds = {"overflow": "lasting", "timeout": "passing"}
                failure = replace(outcome, kind=kinds.get(outcome.kind, outcome.kind))
                for lost in [call] if failure.cause == "text" else [call, *waiting]:
                    for piece in lost:
                        tally = tallies[piece.turn.episode]
                        tally.failure = tally.failure or failure
        return [self._extraction(turn, tallies[turn.episode]) for turn in turns]

    def _extraction(self, turn: Turn, tally: _Tally) -> Extraction:
        usage = Usage(**tally.tokens)
        if failed := tally.failure:
            return Extraction(
                usage=usage, error=failed.reason, cause=failed.cause, wait_s=failed.wait_s
            )
        given = [verdict.outcome for verdict in tally.verdicts]
        outcomes = dict.fromkeys(each for each in given if not isinstance(each, ProposedRecord))
        claims = [outcome for outcome in outcomes if isinstance(outcome, Claim)]
        said = turn.utterance
        return Extraction(
            # Of two values said at once, the kernel keeps the later claim's.
            claims=tuple(sorted(claims, key=lambda claim: claim.span[0] if claim.span else 0)),
            records=tuple(each for each in given if isinstance(each, ProposedRecord)),
            dates=tuple(find_dates(said.text, said.at, order=self._date_order)),
            rejected=tuple(outcome for outcome in outcomes if isinstance(outcome, Rejection)),
            doubts=tuple(each.known.id for each in outcomes if isinstance(each, Doubt)),
            draws_on=tuple(sorted({other for each in tally.verdicts for other in each.draws_on})),
            usage=usage,
        )


def _smaller_calls(call: Sequence[Piece], failure: Failed) -> list[list[Piece]]:
    """A bad turn must not take its neighbours with it, but is never cut up to get past."""
    is_too_much = failure.kind in ("too long", "timeout")
    return halves(call) if is_too_much or (failure.cause == "text" and len(call) > 1) else []


def _with_less_context(page: PromptData) -> PromptData | None:
    """Cuts `known` or `earlier` by a third. None if there is neither, or if the
    turns outweigh both and can be split instead."""
    turns, earlier, known = (
        list(page.turns.values()),
        [*page.earlier.values()],
        [*page.known.values()],
    )
    known_chars = sum(len(each.claim.text) + _CHARS_AROUND_A_CLAIM for each in known)
    earlier_chars = sum(piece.size for piece in earlier)
    if halves(turns) and sum(piece.size for piece in turns) > known_chars + earlier_chars:
        return None
    if earlier and earlier_chars >= known_chars / 2:
        kept = earlier_chars * 2 // 3
        return PromptData(turns, tail(earlier, kept if kept > _LEAST_EARLIER_CHARS else 0), known)
    return (
        PromptData(turns, earlier, _nearest(known, turns, len(known) * 2 // 3)) if known else None
    )


def _nearest(known: Sequence[KnownClaim], turns: Sequence[Piece], count: int) -> list[KnownClaim]:
    """Those that share most words with the turns, then those that a turn could replace."""
    said = {term for piece in turns for term in terms(piece.text)}

    def nearness(index: int) -> tuple[int, bool, int]:
        claim = known[index].claim
        shared = said.intersection(terms(f"{claim.attribute} {claim.text}"))
        return len(shared), claim.mode == "set", index

    ranked = sorted(range(len(known)), key=nearness, reverse=True)
    return [known[index] for index in sorted(ranked[:count])]


def _rejected(malformed: Malformed, page: PromptData) -> Verdict:
    """It keeps none of the model's words, whose sources cannot be traced."""
    item = malformed.item
    named = cast(dict[str, object], item).get("turn") if isinstance(item, dict) else None
    piece = page.turns.get(named if isinstance(named, int) else 0, page.turns[0])
    rejection = Rejection(text="A malformed proposal", reason=f"it {malformed.fault}.")
    return Verdict(piece.turn.episode, rejection, ())


def _share(usage: Usage, call: Sequence[Piece], tallies: dict[str, _Tally]) -> None:
    """By length, rounded so that the shares add up and none has more cached tokens than input."""
    marks = [0, *accumulate(piece.size + 1 for piece in call)]
    counts = usage.input_tokens - usage.cached_tokens, usage.cached_tokens, usage.output_tokens
    for piece, (start, end) in zip(call, pairwise(marks), strict=True):
        fresh, cached, output = (n * end // marks[-1] - n * start // marks[-1] for n in counts)
        tokens = tallies[piece.turn.episode].tokens
        tokens["input_tokens"] += fresh + cached
        tokens["cached_tokens"] += cached
        tokens["output_tokens"] += output
