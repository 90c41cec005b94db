"""What a sentence says of the things in it: done, only thought of, or passed over."""

import re
from typing import Literal

from .amounts import CURRENCIES, amounts_in
from .kinds import EXPENSE, INCOME, PURCHASE, TRIP, kind_words, with_broader

Flow = Literal["spent", "received", "unknown"]

_SUM = r"(?:[A-Z]{0,3} ?[^\w\s]?\d)"
_PASSED_OVER = re.compile(
    r"\b(?i:instead of|rather than|in place of|as opposed to|without|(?:down|up|reduced) from"
    r"|(?:(?<=, )|(?<=and )|(?<=but ))not) "
    r"(?:(?!(?:and|but|so|for|on|in|at|I|we|today|yesterday|last|this)\b)"
    r"(?:[^\s,;.(]|[.,](?=\d))+ ?){1,8}"
)
_NOT_DONE = re.compile(
    r"\b(?:(?:almost|nearly) (?!\d|an? |all |every|half|one|two|three|four|five|six|ten)(?=[a-z])"
    r"|(?:would|could|should|might)(?: have|['’]ve) |(?:was|were) about to |pretended )"
)
_ONLY_ABOUT = re.compile(
    r"\b(?:(?:tried|failed|forgot|refused|offered|promised|needed) to|considered|avoided"
    r"|(?:thought|talked|read|heard|asked|dreamt|dreamed) (?:about|of)"
    r"|(?:waited|looked|searched|saved(?: up)?|packed|trained|prepared) for)\b"
)
_UNNUMBERED = re.compile(
    r"\b(?:(?:every|each) (?:other )?"
    r"(?:(?!today|yesterday)\w*day|morning|evening|night|week|weekend|month)"
    r"|(?:several|a few|many|multiple|a couple of) times|(?:times|twice) (?:a|per) \w+"
    r"|(?<!\ba )dozens?|half a dozen)\b"
)
_TRAVELS = re.compile(r"\b(?:(?:went|flew|drove|been) to|was in|visited) [A-Z]")
_TICKETS = re.compile(r"\b(?:tickets?|passes|seats?)\b")
_BUYS = re.compile(r"\b(?:bought|purchased|ordered) ")
_PURPOSE = re.compile(r" for (?:the|an?|my|our|their|his|her|\w+['’]s) ")
_GEAR = re.compile(r"\b\w+ (?:membership|pass|shoes|boots|gear|kit|bag|voucher|card|machine)\b")
_REFUND = re.compile(r"\b(?:refund|reimburs|cashback|rebate)\w*")
_RECEIVES = re.compile(
    rf"{_REFUND.pattern}|\b(?:earn(?:ed|ings)|won|sold|inherited|salary|wages?|bonus|income"
    r"|payche(?:ck|que)|dividends?|(?:got|was|were|been) (?:paid|given|awarded)"
    r"|(?:pa(?:y|id)|g[ai]ve|sen[dt]|(?:tip|repa|transfer|wire)\w*) (?:me|us)"
    rf"|(?:received|got|made|collected|raised)(?= (?:about |around |over |back )?{_SUM})"
    r"|received(?! (?:an?|the|my|their) (?:\S+ )?(?:bill|invoice|fine|ticket|quote)))\b"
)
_NO_PRICE = re.compile(
    r"\b(?:borrowed|lent|loaned|owed?|withdrew|deposited|invested|quoted?|offered|valued|worth"
    rf"|budget\w*|discount|(?:saved|found)(?= {_SUM}))\b"
)
_PRICE = re.compile(
    rf"\b(?:for|at|an?|is|was|were|came to) (?:only |just |about |around )?{_SUM}"
    r"|\b(?:donated|tipped|gave|charged|fined|billed|rented|ordered|booked)\b"
)


def affirmed(text: str) -> str:
    """Less what it passes over: "the bus instead of a taxi", "$35, not $30"."""
    return _PASSED_OVER.sub("", text)


def passed_over(text: str) -> str:
    return "; ".join(_PASSED_OVER.findall(text))


def may_not_have_happened(text: str, kind: frozenset[str]) -> bool:
    """Whether it leaves open that an event of the kind took place, or how often."""
    if _UNNUMBERED.search(text) and not kind & {EXPENSE, INCOME}:
        return True
    for wording in (_NOT_DONE, _ONLY_ABOUT, _REFUND) if kind else (_NOT_DONE,):
        found = wording.search(text)
        if found and not (kind and kind <= _kinds_in(text[: found.end()], wording is _REFUND)):
            return True
    if not kind or kind & {EXPENSE, PURCHASE} or not _BUYS.search(text) or _TICKETS.search(text):
        return False
    # A dress for the wedding is no wedding, and a gym bag no visit to the gym.
    bought = _GEAR.sub(lambda gear: gear[0].split()[1], _PURPOSE.split(text)[0])
    return kind <= _kinds_in(text) and not kind <= _kinds_in(bought)


def _kinds_in(text: str, is_refund: bool = False) -> frozenset[str]:
    words = with_broader(kind_words(text))
    if is_refund:
        return words | {INCOME}
    priced = {EXPENSE} if amounts_in(text).keys() & CURRENCIES else set[str]()
    return words | priced | ({TRIP} if _TRAVELS.search(text) else set[str]())


def gets_tickets(text: str, kind: frozenset[str]) -> bool:
    """Whether it tells only of the tickets to an event of the kind."""
    found = _TICKETS.search(text)
    if not found or not kind or kind & (kind_words(found[0]) | {EXPENSE, PURCHASE, INCOME}):
        return False
    before = text[: found.start()]
    gets = re.search(r"\b(?:bought|purchased|got|booked|ordered|paid|spent|won|reserved)\b", before)
    return gets is not None and not kind <= _kinds_in(before[: gets.start()])


def money_flow(text: str) -> tuple[Flow, frozenset[str]]:
    """Which way its money went, and the kinds under which money received is summed."""
    if found := _RECEIVES.search(text):
        return "received", kind_words(found[0]) | {INCOME}
    if _NO_PRICE.search(text):
        return "unknown", frozenset()
    is_spent = kind_words(text) & {EXPENSE, PURCHASE} or _PRICE.search(text)
    return "spent" if is_spent else "unknown", frozenset()
