"""Whether a turn's words bear out what a model makes of it. Pure.

A capable model reads between the lines, and a weak one invents. So an answer in which nothing is
invented is trusted with less evidence than one in which something is.
"""

import re
from collections.abc import Iterable, Sequence

from ...events.claims import Claim
from ..discourse.acts import acts_of
from ..english.sentences import sentences_of
from ..english.terms import terms
from ..english.words import any_of, pattern
from .pieces import Piece

_TURNS_BACK = 2
_SUPPOSES = re.compile(
    r"\W*(?:if|suppose|imagine|what if|i wish i|sh(?:ould|all) (?:i|we))\b", re.IGNORECASE
)
_STOPS = pattern(
    any_of(r"""le(?:ft|av\w+) quit\w* sold stop\w* end(?:s|ed|ing) cancel\w* finish\w* dropp\w+ lost
    g[ai]v\w+_up clos(?:ed|ing) died over off no_longer any_?more not never \w+n['’]t""")
)
_FAINT, _LIKELY, _PLAIN = 0.1, 0.2, 0.5
"""Chances that a sentence tells of a change."""


class Grounds:
    """One quotation, with the words around it."""

    def __init__(self, piece: Piece, quote: tuple[int, int], before: Sequence[Piece]) -> None:
        text = piece.text
        own = [text[a:b] for a, b in sentences_of(text) if a < quote[1] and quote[0] < b]
        self._is_supposed = all(map(_SUPPOSES.match, own))
        self._change = max(map(_chance_of_change, [*own, text[slice(*quote)]]))
        self._speaker = set(terms(piece.speaker))
        self._said = set(terms(text))
        self._near = self._said.union(*(terms(each.text) for each in before[-_TURNS_BACK:]))
        self._is_reply = bool(before) and "?" in before[-1].text

    def tell_of(self, claim: Claim) -> bool:
        """Whether the turn has any of the claim's words. A reply may have the question's."""
        if claim.text.isascii() and not any(map(str.isascii, self._said)):
            return True  # It may be a translation.
        own = set(terms(f"{claim.attribute} {claim.value} {claim.text}")) - self._speaker
        return not own.isdisjoint(self._near if self._is_reply else self._said)

    def name(self, old: Claim) -> bool:
        own = terms(" ".join([old.subject, old.attribute, old.value, *old.entities]))
        return not self._near.isdisjoint(set(own) - self._speaker)

    def hint_at_the_end_of(self, old: Claim) -> bool:
        return self.name(old) or self._change >= _LIKELY

    def end(self, old: Claim, *, is_trusted: bool) -> bool:
        if is_trusted:
            return not self._is_supposed and self._change >= (_FAINT if self.name(old) else _LIKELY)
        return not self._is_supposed and self.name(old) and self._change >= _PLAIN

    def tell_plainly_of_a_change(self) -> bool:
        return self._change >= _PLAIN

    def tie(self, dependent: Claim, closed: Iterable[Claim]) -> bool:
        """Whether the turn names a claim, or the claim names something that the turn closes."""
        own = set(terms(f"{dependent.subject} {dependent.text}")) - self._speaker
        named = (terms(" ".join([each.attribute, each.value, *each.entities])) for each in closed)
        return self.name(dependent) or not all(map(own.isdisjoint, named))

    def replace(self, old: Claim, new: Claim, *, is_trusted: bool) -> bool:
        value = set(terms(new.value)) - set(terms(old.value))
        # A figure may have been spelled out, or worked out from the old one.
        is_said = not value or not value.isdisjoint(self._near) or any(map(str.isdigit, new.value))
        is_named = self.name(old) and not value.isdisjoint(self._said)
        return not self._is_supposed and (is_said if is_trusted else is_named)


def _chance_of_change(sentence: str) -> float:
    acts = acts_of(sentence)
    return max(acts.change + acts.done, _LIKELY if _STOPS.search(sentence) else 0)
