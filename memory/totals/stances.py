"""What a clause says of its event: whose it is, and whether it was done, planned or thought of."""

import re
from typing import Literal

from ...language.acts import acts_of
from .amounts import CURRENCIES, amounts_in, first_figure
from .kinds import EMPTY_WORDS, EVERYDAY, EXPENSE, INCOME, PURCHASE, Kind, kind_words, with_broader
from .markers import CALLS_OFF, EVERY, GOAL

Stance = Literal["happened", "planned", "uncertain", "goal", "closed", "cancelled", "denied"]
"""`closed`: a later claim ended it. The last two are news of another mention's event."""

_NOTE_WORDS = 9
_MAY_BE_EVENT = 0.15
_GOT = (
    r"spent|paid|bought|got|had|took|went|ate|drank|rode|flew|blew|gave|caught|(?:purchas|grabb"
    r"|order|pick|treat|dropp|splurg|fill|renew|donat|tipp|fin|rent|hir|book|topp|fork|shell)ed"
)
_DID = (
    rf"{_GOT}|did|ran|swam|drove|slept|saw|hit|been|done|gone|taken|(?:attend|visit|play|walk|jogg"
    r"|hik|cycl|manag|logg|clock|reach|finish|complet|cover|stay|watch|work|studi|practi[sc])ed"
)
PAST = (
    rf"(?:{_DID}|made|sold|won|lost|met|read|put|sent|lent|found|wrote|came|[a-z]{{2,}}[^e\W]ed)\b"
)
_ADVERBS = r"(?:(?:just|also|already|then|even|only|never|has|have|had|\w+ly) ){0,3}"
_DOES = re.compile(rf"(?<!to )\b(?:{_DID}|ended up)\b", re.I)
_GETS = re.compile(
    rf"(?<!to )\b(?:{_GOT})\b|\bdid (?:\w+ )?(?:get|grab|buy|treat|order|pick)\b", re.I
)
_PAYS = re.compile(
    r"\b(?:spent|paid|bought|(?:did|ended up) (?:\w+ )?(?:spend|pay)\w*"
    r"|(?:charged|billed|fined)(?= (?:me|us|$))|took(?= $))\b(?: \w+){0,6} $",
    re.I,
)
_DOING = re.compile(r"\b(?:spending|paying|buying|grabbing|getting) (?:an? )?$", re.I)
_THAT_I_DID = re.compile(rf" (?:\w+ )?I {_ADVERBS}(?:{_DID})\b", re.I)
_PAST = re.compile(rf"\b{PAST}", re.I)
_COST = re.compile(
    r"(?<!the )(?<!a )\b(?:cost|came to|set (?:me|us) back|ran me|totall?ed)\b"
    r"(?! (?:of|per|is|was|savings?)\b)",
    re.I,
)
_WAS = re.compile(r"\b(?:was|were)\b", re.I)
_IS = re.compile(
    r"\b(?:is|are|am|costs|has|have|pays?|spends?|charges?|sells?|takes|makes?|earns?|goes|get"
    r"|owe|need|want|love|think|can|seems?)\b|['’](?:re|m)\b|\b(?:it|that|there)['’]s\b|['’]s $"
    r"|\b(?:its|im)\b",
    re.I,
)
_ME = re.compile(r"\b(?:I|we)\b", re.I)
_SUPPOSES = re.compile(
    r"\b(?:if|unless|suppose|imagine|pretend|wish|say|dreamt|dreamed|whether|hypothetically)\b,?"
    r"(?: that)? $",
    re.I,
)
_MIGHT = re.compile(
    r"\b(?:would|could|might|should|may (?!\d))\b|['’]d (?!\w+ed\b)|^(?:if|imagine|suppose)\b", re.I
)
_ASKS = re.compile(r"(?:did|do|does|is|are|was|can|could|should|would|will|what|how|where)\b", re.I)
_ASKS_PLAINLY = re.compile(
    r"(?:(?:who|what|when|where|how \w+) )?(?:did|have|was) (?:i|we)\b", re.I
)
_DENIES = re.compile(
    r"\b(?:(?:did|have|has|had|could|wo)n['’]?t|(?:did|have) not|never)\b|^no \w", re.I
)
_CANCELS = re.compile(CALLS_OFF, re.I)
_NEARLY = re.compile(
    r"\b(?:(?:almost|nearly) (?!an? |as |all |every|half)(?=[a-z])"
    r"|(?:would|could|should|might)(?: have|['’]ve) |(?:was|were) about to |pretended "
    r"|(?:tried|failed|forgot|refused|offered|promised|needed) to |(?:considered|avoided|joined"
    r"|quit|recommended|phoned|emailed) "
    r"|(?:thought|talked|read|heard|asked|dreamt|dreamed) (?:about|of) "
    r"|(?:waited|looked|searched|saved(?: up)?|packed|trained|prepared) for )",
    re.I,
)
_PLANS = re.compile(
    r"\b(?:will|gonna|(?:going|planning|flying|travell?ing|heading) (?:to|an?|on)|supposed to"
    r"|plan(?:s|ned)? (?:to|an?|on)|(?:wants?|wanted|hop(?:e|es|ing)|intends?|decided|need"
    r"|(?:have|has|got)|trying|aiming|about|like|love|remind me) to|thinking (?:of|about) \w+ing)\b"
    r"|['’]ll\b",
    re.I,
)
_BOOKS = re.compile(r"\b(?:booked|reserved|scheduled|rescheduled|signed up)\b", re.I)
_GIVES_UP = re.compile(
    r"\b(?:dropp?|scrapp?|ditch|abandon|forget|remov|delet|cancell?|g[ai]v(?:e|ing) up(?: on)?"
    r"|no more)"
    rf"(?:e|ed|ing)? (?:\w+ ){{0,3}}{GOAL.pattern}",
    re.I,
)
_AIMS = re.compile(
    r"\b(?:try(?:ing)?|want|aim\w*|hop(?:e|ing)|plan\w*|(?:like|love|going|need) to|start|keep\w*"
    r"|stick\w*|stay|gonna|cut\w*|allow\w*|giving myself|capp\w+|limit\w*|no more than|max)\b",
    re.I,
)
_OFTEN = re.compile(
    r"\b(?:(?:every|each) (?:other |single )?(?:(?!today|yesterday)\w*day|morning|evening|night"
    r"|week|weekend|month)"
    r"|(?:several|a few|many|multiple|a couple of) times|(?:times|twice) (?:a|per) \w+"
    r"|usually|normally|typically|on average|used to)\b",
    re.I,
)
_WHEN = re.compile(
    r"\b(?:today|tonight|yesterday|again|earlier|this (?:morning|afternoon|evening)|last night"
    r"|so far|right now|already|done|(?:mon|tues|wednes|thurs|fri|satur|sun)day)\b",
    re.I,
)
_ATTENDS = re.compile(
    rf"\b(?:(?!dropped|worked)(?:{_DID}|made|cooked|read|enjoyed|loved)(?: (?!outside|near"
    rf"|next|and)\S+){{0,4}}"
    r"|(?:to|for|at|from|during|after)(?: \S+){0,2}) $",
    re.I,
)
_AFTER_EVENT = re.compile(
    rf" (?:home|twice|\d|two|three|four|five|session|class|lesson|appointment|{_WHEN.pattern})",
    re.I,
)
_WENT_WELL = re.compile(r"\b(?:(?:was|were) (?!\w+ed\b|shut|off|on\b)|went (?:well|fine|badly))")
_OWN = re.compile(r"\b(?:my|our|that|the) $", re.I)
_SUM = r"(?:(?-i:[A-Z]{0,3}) ?[^\w\s]?\d)"
REFUND = re.compile(r"\b(?:refund|reimburs|cashback|rebate)\w*|\bgot .{0,12}\d back\b", re.I)
_RECEIVES = re.compile(
    rf"{REFUND.pattern}|\b(?:gift card"
    r"|earn(?:ed|ings)|won(?!['’])|sold|inherited|salary"
    r"|wages?|bonus|income|payche(?:ck|que)|dividends?|(?:got|I was|we were|ve been) (?:paid|given"
    r"|awarded)"
    r"|(?:pa(?:y|id)|g[ai]ve|sen[dt]|(?:tip|repa|transfer|wire)\w*) (?:me|us)"
    r"|(?:received|got|made|collected|raised)(?= (?:about |around |over "
    rf"|back )?{_SUM}(?![\d.,]* (?:of|in|worth) ))"
    r"|received(?! (?:an?|the|my|their) (?:\S+ )?(?:bill|invoice|fine|ticket|quote)))\b",
    re.I,
)
_NO_PRICE = re.compile(
    r"\b(?:borrowed|lent|loaned|owed?|withdrew|deposited|invested|quoted?|offered|valued|estimate"
    r"|worth(?! of| it| every)|discount|saw|viewed|listed|raise|"
    rf"(?:saved|found|had|lost|ve got|have got)(?= {_SUM}))\b",
    re.I,
)
_PASSED_OVER = re.compile(
    r"\b(?i:instead of|rather than|in place of|as opposed to|without|(?:down|up|reduced) from"
    r"|(?:(?<=, )|(?<=and )|(?<=but ))not) "
    r"(?:(?!(?:and|but|so|for|on|in|at|I|we|today|yesterday|last|this)\b)"
    r"(?:[^\s,;.(]|[.,](?=\d))+ ?){1,8}"
)
_OTHER = re.compile(
    r"(?:^|\b(?:and|that|when|since|said|says|think|heard|apparently|how) )"
    r"(?P<who>(?:(?:my|our|his|her|their|the|a"
    r"|some) (?:[\w-]+ ){0,2}?)?[\w-]+(?-i:(?: [A-Z]\w+)?)) "
    rf"{_ADVERBS}(?P<verb>{PAST}|spends|pays|walks|runs|is (?:going|trying)|wants|will)"
    r"(?! (?:me|us)\b(?! an? | the | some | \w+ for))",
    re.I,
)
_NOBODY = re.compile(
    r"(?:i|we|ive|it|that|this|which|and|but|so|then|just|also|already|only|even|today|yesterday"
    r"|tonight|earlier|morning|night|week|\w+day|\w+ly|oh|ok|okay|well|yes|yeah|yep|ugh|lol|btw"
    r"|oops"
    r"|have|has|had|was|were|been|got|get|not|never|almost|no|another|now|ve)$",
    re.I,
)
_OWNER = re.compile(
    r"(?:^|\b(?=[A-Z]))(?:(his|her|their|your)|((?:[Mm]y |[Tt]he )?\w+)['’]s) ", re.I
)


def affirmed(text: str) -> str:
    """Less what it passes over: "the bus instead of a taxi", "$35, not $30"."""
    return _PASSED_OVER.sub("", text)


def passed_over(text: str) -> str:
    return "; ".join(_PASSED_OVER.findall(text))


def subject_of(text: str) -> str | None:
    """Who did it or had it: "" for the speaker, and None if the clause does not say."""
    head = text[: (first_figure(text) or (len(text),))[0]]
    mine = max((found.start() for found in _ME.finditer(head)), default=-1)
    for found in reversed(list(_OTHER.finditer(head))):
        who, words = found["who"], kind_words(found["who"])
        is_thing = _COST.match(head, found.start("verb")) or words & {*EVERYDAY, EXPENSE, "trip"}
        is_charge = re.match(r"charged|took $", head[found.start("verb") :])
        is_person = not (
            is_thing or is_charge or _WAS.search(who) or _NOBODY.match(who.split()[-1])
        )
        if is_person and found.start("who") > mine:
            return re.sub(r"(?i)^(?:my|our) (?:\w+ (?-i:(?=[A-Z])))?", "", who)
    if mine >= 0 or head.startswith("charged"):
        return ""
    owner = _OWNER.match(head)
    who = owner and (owner[1] or owner[2])
    return re.sub("(?i)^my ", "", who) if who and not _NOBODY.match(who) else None


def receipt_kinds(text: str) -> Kind:
    """The kinds under which its money is summed, if it came in."""
    found = _RECEIVES.search(text)
    return kind_words(found[0]) | {INCOME} if found else frozenset()


def stance_of(text: str, kind: Kind, *, is_claimed: bool, is_ahead: bool) -> Stance | None:
    """None if it tells of no event. `is_claimed`: an extractor or a caller took it for one."""
    figure = first_figure(text)
    start, end = figure or (_place_of(kind, text),) * 2
    # Only the words from its own subject on govern it: "I can't believe I paid $9".
    subject = max((found.start() for found in _ME.finditer(text, 0, start)), default=0)
    lead, head, tail = text[:subject], text[subject:start], text[end:]
    verbs = head if figure else text[subject:]

    def says(wording: re.Pattern[str], words: str) -> bool:
        # To one who counts bookings or cancellations, those are what happened.
        found = wording.search(words)
        return found is not None and not kind & kind_words(found[0])

    is_question = _ASKS.match(text) if text.endswith("?") else _ASKS_PLAINLY.match(text)
    if (is_question and "believe" not in lead) or _SUPPOSES.search(lead):
        return None
    if _is_goal(lead, head, tail) if figure else _GIVES_UP.search(text):
        return "goal"
    if says(_NEARLY, head):
        return "uncertain"
    if _DENIES.search(head):
        return "denied"
    if says(_CANCELS, verbs):
        return "cancelled"
    did, plan = _PAST.search(verbs), _PLANS.search(head if figure or kind else verbs)
    is_paid = bool(amounts_in(text).keys() & CURRENCIES)
    if plan and not (figure and did and did.end() <= plan.start() and is_paid):
        return "planned"
    if _MIGHT.search(head):
        return None
    if is_ahead and not (is_paid and did):
        return "planned"
    if says(_BOOKS, verbs) and kind and not (is_paid and kind & {EXPENSE, PURCHASE}):
        return "planned"
    if figure:
        return (_of_money if is_paid else _of_measure)(text, head, tail, is_claimed)
    if not kind:
        return "happened" if is_claimed else None
    stance = _of_event(text, head, tail, kind, is_claimed)
    return "uncertain" if stance and _OFTEN.search(text) else stance


def _place_of(kind: Kind, text: str) -> int:
    """The end of the first word of the kind."""
    words = re.finditer(r"\w+", text) if kind else ()
    ends = (word.end() for word in words if kind & with_broader(kind_words(word[0])))
    return next(ends, len(text))


def _of_event(text: str, head: str, tail: str, kind: Kind, is_claimed: bool) -> Stance | None:
    """`head` ends with the word of the kind, if it has one: "I was in Rome" is a trip without."""
    *before, word = head.split() or [""]
    is_past = is_claimed or _PAST.search(head) or _WAS.search(head)
    if not kind & with_broader(kind_words(word)) or re.fullmatch(PAST, word.lower()):
        return "happened" if is_past else None
    # It is gone to, had or done, and not just named: "a yoga mat", "I switched gyms".
    following = kind_words(" ".join(tail.split()[:1])) - EMPTY_WORDS - kind
    is_whole = not following or not tail.startswith(" ") or _AFTER_EVENT.match(tail)
    if is_whole and not tail.startswith(("'s ", "’s ")):
        is_note = len(text.split()) < 7 and len(before) < 3 and not (_IS.search(text) or is_past)
        is_recalled = re.match(r"(?i)my|our|the|that", text) and _WENT_WELL.search(tail)
        is_attended = is_past and _ATTENDS.search(" ".join([*before, ""]))
        if is_attended or is_recalled or ((is_note or not before) and _WHEN.search(tail)):
            return "happened"
    return "uncertain" if is_past and acts_of(text).event > _MAY_BE_EVENT else None


def _is_goal(lead: str, head: str, tail: str) -> bool:
    named = list(GOAL.finditer(head))
    if named and not re.search(rf"(?i){_DOES.pattern}|\b(?:with|by)\b", head[named[-1].end() :]):
        return True
    if GOAL.search(
        " ".join(re.split(r"[,.;]| (?:on|at|of|in|today|over|to)\b", tail)[0].split()[:3])
    ):
        return True
    is_aim = _AIMS.search(head) or re.match(r"(?i) ?(?:\w+ ){0,4}(?:max|tops)\b", tail)
    is_bound = EVERY.search(f"{head} {tail}") or re.search(r"\b(?:under|below|at least) $", head)
    return bool((is_aim or GOAL.search(lead)) and is_bound and not _DOES.search(head))


def _of_measure(text: str, head: str, tail: str, is_claimed: bool) -> Stance | None:
    if _is_habit(head, tail):
        return "uncertain" if _PAST.search(head) and "used to" not in head else None
    is_dated = _WHEN.search(text) is not None
    if _PAST.search(head) or _WAS.search(head):
        return "happened"
    if _IS.search(head) or _IS.search(tail):
        return "happened" if is_dated and re.search(r"\b(?:at|on|up to) $", head) else None
    # A note with no verb: "9k steps".
    return "happened" if is_dated or is_claimed or len(text.split()) < _NOTE_WORDS else "uncertain"


def _of_money(text: str, head: str, tail: str, is_claimed: bool) -> Stance | None:
    is_everyday, is_dated = bool(EVERYDAY & kind_words(text)), _WHEN.search(text) is not None
    if _is_habit(head, tail):
        return "uncertain"
    if _PAYS.search(head):
        return "happened"
    if _NO_PRICE.search(text):
        return "uncertain"
    opening = " ".join(head.split()[:6])
    is_mine = _ME.match(head) or _PAST.match(head)
    if _GETS.search(opening) and (is_mine or is_everyday or head.endswith("for ")):
        return "happened"
    if (
        _COST.search(head)
        or _THAT_I_DID.match(tail)
        or (_RECEIVES.search(text) and _PAST.search(head))
    ):
        return "happened"
    if _PAST.search(head):
        if (is_mine and head.endswith(("for ", "my "))) or (is_everyday and is_dated):
            return "happened"
        return "uncertain" if is_mine or is_everyday or head.endswith((", ", "and ")) else None
    if _WAS.search(head):
        return "happened" if is_everyday or is_dated or is_claimed else "uncertain"
    if is_everyday and (_OWN.search(head) or _DOING.search(head)):
        return "happened"
    if _IS.search(head) or _IS.search(tail):
        return "uncertain" if is_dated or (is_everyday and head.endswith((" a ", " an "))) else None
    # A note with no verb: "£8 parking again", "12 quid on lunch".
    is_note = len(text.split()) < _NOTE_WORDS
    if (is_everyday and (is_note or is_dated)) or (
        is_note and (is_dated or tail.startswith(" on ") or (not text.isascii() and is_claimed))
    ):
        return "happened"
    return "uncertain" if is_note or is_everyday else None


def _is_habit(head: str, tail: str) -> bool:
    return bool(EVERY.match(tail.lstrip()) or _OFTEN.search(f"{head} {tail[:30]}"))
