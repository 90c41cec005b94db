"""What a clause says of its event: whose it is, and whether it was done, planned or thought of."""

import re
from collections.abc import Sequence
from typing import Literal

from ..discourse.acts import acts_of
from ..english.calendar import WEEKDAY
from .amounts import CURRENCIES, Figure, figures_in
from .kinds import EMPTY_WORDS, EVERYDAY, EXPENSE, PURCHASE, TRIP, Kind, kind_words, kinds_in
from .markers import CALLS_OFF, EVERY, GOAL

Stance = Literal["happened", "planned", "uncertain", "goal", "cancelled", "denied"]
"""The last two are news of another mention's event."""


def _words(listing: str) -> re.Pattern[str]:
    """Alternatives are parted by white space, and an underscore is a space."""
    return re.compile(r"\b(?:" + "|".join(listing.split()).replace("_", r"\s") + r")\b", re.I)


_NOTE_WORDS = 9
_MAY_BE_EVENT = 0.15
_GETS = _words("""
    spent paid bought got had took went ate drank rode flew blew gave caught purchased grabbed
    ordered picked treated splurged filled renewed donated tipped rented hired booked topped
    ended did""")
_DOES = _words(f"""{_GETS.pattern}
    ran swam drove slept saw (?<!to_)hit been done gone taken read attended visited played walked
    jogged hiked cycled managed logged clocked reached finished completed covered stayed watched
    worked billed studied practi[sc]ed cooked back_from""")
PAST = rf"(?:{_DOES.pattern}|made|sold|won|lost|met|put|sent|lent|found|came|[a-z]{{2,}}[^e\W]ed)\b"
_PAST = _words(PAST)
_PAYS = _words("""
    spent paid bought (?<!the_)(?<!a_)(?<!s_)(?<!here_)cost(?!_of|_is|_sav) came_to
    set_(?:me|us)_back (?:the|my|our)_\\w+s_cost (?:cost|charged|billed|fined)_(?:me|us)""")
_ATTENDS = _words(rf"{_DOES.pattern}(?!.*_(?:from|about|near|outside|cancel)\b)")
_HAVING = _words("(?:my|our|that|spending|paying|buying|grabbing|getting)(?=(?:_an?)?_$)")
_WAS = _words("was were")
_IS = _words(r"""
    is are am costs has have pays? spends? charges? sells? takes makes? earns? goes get owe need
    want love think can seems? \w+['’](?:re|m) (?:it|that|there)['’]s its im""")
_ME = _words("I we")
_SUPPOSES = _words("if unless suppose imagine pretend wish whether")
_MIGHT = _words(r"would could might should (?-i:may) \w+['’]d(?!_\w+ed\b)")
_ASKS = re.compile(r"(?i)(?:(?:who|what|when|where|how \w+) )?(?:did|have|was) (?:i|we)\b|.*\?$")
_DENIES = _words(r"(?:did|have|has|had|could|wo)n['’]?t (?:did|have)_not never ^no(?=_\w)")
_CANCELS = re.compile(CALLS_OFF, re.I)
_NEARLY = _words(r"""
    (?:almost|nearly)(?=_(?!an?_|as_|all_|every|half)[a-z]) (?:[wc]ould|should|might)(?:_have|.ve)
    (?:was|were)_about_to (?:tried|failed|forgot|refused|offered|promised|needed)_to considered
    avoided joined quit recommended (?:thought|talked|read|heard|asked)_(?:about|of)
    (?:waited|looked|searched|saved|packed|trained|prepared)_for""")
_PLANS = _words(r"""
    will gonna \w+['’]ll (?:going|planning|flying|travell?ing|heading)_(?:to|an?|on) supposed_to
    plan(?:s|ned)?_(?:to|an?|on) (?:wants?|wanted|hop(?:e|es|ing)|intends?|decided|need)_to
    (?:have|has|got|trying|aiming|about|like|love|remind_me)_to thinking_(?:of|about)_\w+ing""")
_BOOKS = _words("booked reserved scheduled rescheduled signed_up")
_GIVES_UP = _words(r"(?:drop|scrap|ditch|abandon|remov|delet|cancel)\w* g[ai]v\w+_up no_more")
_AIMS = _words(r"""
    try(?:ing)? want aim\w* hop(?:e|ing) plan\w* (?:like|love|going|need)_to start keep\w* stick\w*
    stay gonna cut\w* allow\w* giving_myself capp\w+ limit\w* no_more_than max tops""")
_OFTEN = _words(r"""
    (?:every|each)_(?:other_|single_)?(?:(?!today|yester)\w*day|morning|evening|night|week|weekend|month)
    (?:several|a_few|many|multiple|a_couple_of)_times (?:times|twice)_(?:a|per) usually normally
    typically on_average used_to (?:old|former|previous)(?=_\w+_costs?\b)""")
_FORECASTS = _words(r"""
    budget\w* plan(?:s|ning)? estimate\w* forecast\w* expect\w* upcoming coming_up due
    (?:to|will|gonna|\w+.ll)_(?:pay|spend|buy|cost) next_(?:week|month|year)""")
_WHEN = _words(rf"""
    today tonight yesterday again earlier this_(?:morning|afternoon|evening) last_night so_far
    right_now already done {WEEKDAY}""")
_AFTER_EVENT = _words(rf"home twice \d+ two three four session class lesson {_WHEN.pattern}")
_SUM = r"(?=_(?:about_|back_)?(?:[^\w\s]\d|[\d,.]+_(?:dollars|bucks|euros|pounds|quid)))"
REFUND = _words(r"(?:refund|reimburs|cashback|rebate)\w* got_.{0,12}\d_back")
RECEIVES = _words(rf"""{REFUND.pattern}
    gift_card earned earnings won(?!['’]) sold inherited salary wages? bonus income paycheck
    (?:got|I_was|we_were|ve_been)_(?:paid|given) (?:paid|g[ai]ve|sent|tipped|transferred)_(?:me|us)
    (?:received|(?<!ve_)got|made|collected|raised){_SUM}""")
_NO_PRICE = _words(rf"""
    borrowed lent loaned owed? withdrew deposited invested quoted? offered valued estimate discount
    worth(?!_of|_it|_every) saw viewed listed raise split
    (?:saved|found|had|lost|ve_got|have_got){_SUM}""")
_OTHER = re.compile(
    r"(?:^|\b(?:and|that|when|since|said|says|think|heard|apparently|how) )"
    r"(?P<who>(?:(?:my|our|his|her|their|the|a|some) (?:[\w-]+ ){0,2}?)?[\w-]+(?-i:(?: [A-Z]\w+)?))"
    r" (?:(?:just|also|already|then|even|only|never|has|have|had|\w+ly) ){0,3}"
    rf"(?:(?!came|charged){PAST}|spends|pays|walks|runs|is (?:going|trying)|wants|will)"
    r"(?! (?:me|us)\b(?! an? | the | some | \w+ for))",
    re.I,
)
_OWNER = re.compile(r"(?P<who>his|her|their|your|(?:my |the )?\w+(?=['’]s ))\b", re.I)
_NOBODY = _words(r"""
    i we ive it that this which and but so then just also already only even today yesterday tonight
    earlier morning night week \w+day \w+ly oh ok okay well yes yeah yep ugh lol btw oops have has
    had was were been got get not never almost no another now ve here there let watch tracker""")


def subject_of(text: str) -> str | None:
    """Who did it or had it: "" for the speaker, and None if the clause does not say."""
    head = text[: next((each.span[0] for each in figures_in(text)), None)]
    mine = max((found.end() for found in _ME.finditer(head)), default=0)
    owners = filter(None, [] if mine else [_OWNER.match(head)])
    for found in (*reversed(list(_OTHER.finditer(head))), *owners):
        who = found["who"]
        is_thing = kind_words(who) & {*EVERYDAY, EXPENSE, TRIP} or _WAS.search(who)
        if found.start() >= mine and not (is_thing or _NOBODY.fullmatch(who.split()[-1])):
            return re.sub(r"(?i)^(?:my|our) (?:\w+ (?-i:(?=[A-Z])))?", "", who)
    return "" if mine else None


def stance_of(
    text: str, figures: Sequence[Figure], kind: Kind, *, is_claimed: bool, is_ahead: bool
) -> Stance | None:
    """None if it tells of no event. `is_claimed`: an extractor or a caller took it for one."""
    start, end = figures[0].span if figures else (_place_of(kind, text),) * 2
    # Only the words from its own subject on govern it: "I can't believe I paid $9".
    subject = max((found.start() for found in _ME.finditer(text, 0, start)), default=0)
    lead, head, tail = text[:subject], text[subject:start], text[end:]
    verbs = head if figures else text[subject:]
    is_money = any(each.unit in CURRENCIES for each in figures)
    did, plan = _PAST.search(verbs), _PLANS.search(head)

    def says(wording: re.Pattern[str], words: str) -> bool:
        # To one who counts bookings or cancellations, those are what happened.
        found = wording.search(words)
        return found is not None and not kind & kind_words(found[0])

    # "Can you note that I paid $9?" asks nothing about the paying.
    if (_ASKS.match(text) and not (did and " " in lead.strip())) or _SUPPOSES.search(
        text, 0, start
    ):
        return None
    if _is_goal(lead, head, tail) if figures else GOAL.search(text) and _GIVES_UP.search(text):
        return "goal"
    if says(_NEARLY, head):
        return "uncertain"
    if _DENIES.search(head):
        return "denied"
    if says(_CANCELS, verbs):
        return "cancelled"
    is_paid = is_money and did and not (plan and plan.start() < did.end())
    if (plan or is_ahead) and not is_paid:
        return "planned"
    if _MIGHT.search(head):
        return None
    if says(_BOOKS, verbs) and kind and not (is_money and kind & {EXPENSE, PURCHASE}):
        return "planned"
    if not figures:
        stance = _of_event(text, head, tail, kind, is_claimed)
        return "uncertain" if stance and _OFTEN.search(text) else stance
    if EVERY.match(tail.lstrip()) or _OFTEN.search(f"{head} {tail[:30]}"):
        return "uncertain"
    return _of_money(text, head, tail) if is_money else _of_measure(text, head, tail)


def is_forecast(heading: str, note: str) -> bool:
    """Whether a note with no verb or day of its own ("rent $900") lists what is yet to be spent."""
    is_told = _PAST.search(note) or _WAS.search(note) or _WHEN.search(note) or _PAYS.search(heading)
    return bool(_FORECASTS.search(heading)) and not is_told


def _place_of(kind: Kind, text: str) -> int:
    """The end of the first word of the kind."""
    words = re.finditer(r"\w+", text) if kind else ()
    ends = (word.end() for word in words if kind & kinds_in(word[0]))
    return next(ends, len(text))


def _is_goal(lead: str, head: str, tail: str) -> bool:
    *before, after = GOAL.split(head)
    if before and not (_DOES.search(after) or re.search(r"\b(?:with|by)\b", after)):
        return True
    if GOAL.search(re.split(r"[,.;]| (?:on|at|of|in|today|over|to)\b", tail)[0][:24]):
        return True
    is_bound = EVERY.search(f"{head} {tail}") or head.endswith(("under ", "below ", "at least "))
    is_aim = _AIMS.search(f"{head} {tail[:20]}") or GOAL.search(lead)
    return bool(is_aim and is_bound and not _DOES.search(head))


def _of_event(text: str, head: str, tail: str, kind: Kind, is_claimed: bool) -> Stance | None:
    """`head` ends with the word of the kind, if it has one: "I was in Rome" is a trip without."""
    *before, word = head.split() or [""]
    is_past = is_claimed or (kind and (_PAST.search(head) or _WAS.search(head)))
    if not kind & kinds_in(word) or _PAST.fullmatch(word):
        return "happened" if is_past else None
    # It is gone to, had or done, and not just named: "a yoga mat", "run it again".
    following = re.match(r"(?:['’]s)? \w+|", tail)
    named = kind_words(following[0] if following else "") - EMPTY_WORDS - kind
    is_verb = tail.startswith((" it ", " the ", " a "))
    if not (named or is_verb) or _AFTER_EVENT.match(tail.lstrip()):
        is_note = len(before) < 3 and _WHEN.search(tail) and not (is_past or _IS.search(text))
        is_recalled = re.match(r"(?i)(?:my|our|the|that) .* (?:was|were) (?!\w+ed\b|shut|o)", text)
        if is_note or is_recalled or _ATTENDS.search(" ".join(before[-5:])):
            return "happened"
    return "uncertain" if is_past and acts_of(text).event > _MAY_BE_EVENT else None


def _of_measure(text: str, head: str, tail: str) -> Stance | None:
    if _PAST.search(head):
        # "My shoes have done 600 km" and "the build took 2 hours" are nobody's doing.
        is_own = _ME.match(head) or not re.search(r"\w (?:took|done|got|had) ", head)
        is_done = is_own and (_DOES.search(head) or "steps" in text)
        return "happened" if is_done else "uncertain"
    if _IS.search(head) or _IS.search(tail):
        return "happened" if _WHEN.search(text) and head.endswith((" at ", " on ")) else None
    is_note = _WAS.search(head) or _WHEN.search(text) or len(text.split()) < _NOTE_WORDS
    return "happened" if is_note else "uncertain"


def _of_money(text: str, head: str, tail: str) -> Stance | None:
    """A sum is counted only on a plain sign that it changed hands."""
    is_everyday, is_dated = EVERYDAY & kind_words(text), _WHEN.search(text)
    is_mine, is_note = _ME.match(head) or _PAST.match(head), len(text.split()) < _NOTE_WORDS
    if _PAYS.search(head[-40:]) or (RECEIVES.search(text) and _PAST.search(head)):
        return "happened"
    if _NO_PRICE.search(text):
        return "uncertain"
    if _GETS.search(head) and (is_mine or is_everyday):
        return "happened"
    if is_everyday and (_HAVING.search(head) or _GETS.search(tail[:30])):
        return "happened"
    if _PAST.search(head) or _WAS.search(head):
        if (is_everyday and is_dated) or (_WAS.search(head) and (is_everyday or is_dated)):
            return "happened"
        return "uncertain" if is_mine or is_everyday or _WAS.search(head) else None
    if _IS.search(head) or _IS.search(tail):
        return "uncertain" if is_dated or (is_everyday and head.endswith(" a ")) else None
    # A note with no verb: "£8 parking again", "12 quid on lunch".
    if sum(map(bool, (is_note, is_everyday, is_dated or tail.startswith(" on ")))) > 1:
        return "happened"
    return "uncertain" if is_note or is_everyday else None
