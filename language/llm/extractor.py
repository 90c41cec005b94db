"""The Claude extractor: one call for each window, and smaller ones when that is too much."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

from ...events.claims import Claim, Rejection, Usage
from ..dates import find_dates
from ..dates.sentence import Order
from ..extraction import Extraction, ExtractorContext, ProposedRecord, Turn
from . import records
from .checks import Checker, Doubt, Verdict
from .claude import Claude, Failed, Reply
from .pieces import Piece, calls, halves, tail
from .prompt import PromptData, Proposals, system_texts
from .settings import ClaudeSettings

_MAX_EARLIER_CHARS = 6_000


@dataclass(slots=True)
class _Tally:
    """What the calls have made of one turn so far."""

    verdicts: list[Verdict] = field(default_factory=list[Verdict])
    tokens: dict[str, int] = field(default_factory=lambda: dict(Usage()))
    error: str | None = None


class ClaudeExtractor:
    def __init__(self, settings: ClaudeSettings, date_order: Order = "month-first") -> None:
        self.name = f"claude:{settings.claude_model}"
        self.window = settings.claude_window
        self._max_chars = settings.claude_max_chars
        self._date_order: Order = date_order
        self._claude = Claude(settings)

    def read(self, turns: Sequence[Turn], context: ExtractorContext) -> list[Extraction]:
        tallies = {turn.episode: _Tally() for turn in turns}
        system, shape, reader = system_texts(context.steering), Proposals, None
        if schema := context.schema:
            system.append(records.instructions(schema))
            shape, reader = (
                records.answer_shape(schema),
                records.RecordReader(schema, context.records),
            )
        earlier = [Piece.whole(turn) for turn in context.recent]
        waiting = calls(turns, self.window, self._max_chars)[::-1]
        while waiting:
            call = [piece for piece in waiting.pop() if not tallies[piece.turn.episode].error]
            if not call:
                continue
            page = PromptData(call, tail(earlier, _MAX_EARLIER_CHARS), context.known)
            data = page.as_json(reader and reader.known, self._date_order)
            outcome = self._claude.ask(system, data, shape)
            _share(outcome.usage, call, tallies)
            if isinstance(outcome, Reply):
                checker = Checker(page, self._date_order)
                for verdict in (
                    *checker.verdicts(outcome.answer.claims),
                    *map(checker.on_record, reader.read(page, outcome.answer) if reader else ()),
                ):
                    tallies[verdict.episode].verdicts.append(verdict)
                earlier += call
            elif smaller := _smaller_calls(call, outcome):
                waiting += reversed(smaller)
            else:
                for lost in [call, *waiting] if outcome.kind == "service" else [call]:
                    for piece in lost:
                        tally = tallies[piece.turn.episode]
                        tally.error = tally.error or outcome.reason
        return [self._extraction(turn, tallies[turn.episode]) for turn in turns]

    def close(self) -> None:
        self._claude.close()

    def _extraction(self, turn: Turn, tally: _Tally) -> Extraction:
        usage = Usage(**tally.tokens)
        if tally.error:
            return Extraction(usage=usage, error=tally.error)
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
            doubts=tuple(outcome.claim for outcome in outcomes if isinstance(outcome, Doubt)),
            draws_on=tuple(sorted({other for each in tally.verdicts for other in each.draws_on})),
            usage=usage,
        )


def _smaller_calls(call: Sequence[Piece], failure: Failed) -> list[list[Piece]]:
    """A refused turn must not take its neighbours with it, but is never cut up to get past."""
    divisible = failure.kind == "too long" or (failure.kind == "refused" and len(call) > 1)
    return halves(call) if divisible else []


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
