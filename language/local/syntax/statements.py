"""A sentence to the statements that it asserts."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from ...discourse.acts import acts_of
from ...english.classes import (
    ALSO,
    AUXILIARIES,
    CEASED,
    CONJUNCTIONS,
    DETERMINERS,
    NOW,
    OPENERS,
    PREPOSITIONS,
    PRONOUNS,
    SUBORDINATORS,
)
from ...english.words import word_set
from ..lexicon.attributes import ATTRIBUTES
from ..tokens import Token, Tokens, implied, mentions, phrase_at, spell, words
from .clauses import TIME_LEADS, Clause, parse
from .rewordings import in_plain_words, reworded
from .stance import (
    CIRCUMSTANCES,
    asks,
    hedges,
    is_small_talk,
    is_standing_order,
    is_tentative,
    starts_unmarked,
    substance,
    supposes,
)
from .verbs import has_form

_BREAKS = word_set(", ; : - – — -- … ( ) [ ] ， ；")
_CLOSING_MARKS = ".,;:!?…-–—([*~\"'。！？，；"
_JOINERS = CONJUNCTIONS - {"or", "yet"}
_CONTRASTS = word_set(
    "not instead_of rather_than up_from down_from previously formerly was used_to no_longer"
)
_MARKS = NOW | ALSO | CEASED
_ANNOUNCING = word_set(
    "let_you_know letting_you_know to_mention to_report to_announce to_confirm should_mention "
    "should_know quick_note a_reminder quick_reminder friendly_reminder to_say to_share to_tell_you"
)
_RETELLING = word_set(
    """i_told_you i_already_told_you i_said i_mentioned i_stated i_shared i_noted i_confirmed
    i_say i_mention"""
)
_BREAKING_NEWS = word_set("did_i_mention did_i_tell_you have_i_mentioned have_i_told_you")
_CORRECTING = word_set("typo correction i_meant oops whoops my_bad my_mistake scratch_that update")
_NOTICING = word_set("realised realized remembered")
_POLITE_CONDITIONS = word_set("if_you if_that if_it_helps if_it_matters if_anyone")


@dataclass(slots=True)
class Statement:
    tokens: list[Token]
    clause: Clause | None
    """None when the grammar found no subject and verb."""
    lead: list[Token] = field(default_factory=list[Token])
    """Words before the clause that set its scene."""
    withdrawn: bool = False


@dataclass(slots=True)
class _Segment:
    joint: list[Token]
    tokens: list[Token]


def statements(sentence: Tokens) -> list[Statement]:
    """Leaves out what is asked, supposed or hedged."""
    body = list(sentence)
    questioned = False
    while body and not body[-1].word.strip(_CLOSING_MARKS):
        questioned |= not {"?", "？"}.isdisjoint(body.pop().word)
    if news := _asked_as_news(body):
        body, questioned = news, False
    found: list[Statement] = []
    pending: list[_Segment] = []
    asking = False
    for segment in _segments(_with_implied_copula(reworded(body))):
        opening = _without_announcement(_without_openers(segment.tokens))
        joined = not _JOINERS.isdisjoint(words(segment.joint))
        last = found[-1].clause if found and not pending else None
        if not _goes_on_about_another(last, opening):
            opening = in_plain_words(opening)
        elif not {"and", "but", "then"} & {*words(segment.joint)}:
            _extend(found[-1], segment, opening)  # After a mere comma, it may be either of them.
            continue
        if supposes(segment.tokens):
            is_courtesy = phrase_at(opening, 0, _POLITE_CONDITIONS) > 0
            conditions_last = segment.tokens[0].word in ("if", "unless") and not is_courtesy
            return _asserted(found[:-1] if conditions_last and not joined else found)
        if asks(opening) and not _continues(segment, found, pending):
            if questioned:
                is_tag = len(opening) <= 3 and opening[0].word in AUXILIARIES
                return _asserted(found[:-1] if is_tag else found)
            asking = True
            pending.clear()
        elif not asking and _is_request(
            last, segment, opening, asked=questioned and body[-1] in segment.tokens
        ):
            found.append(Statement(opening, None, withdrawn=opening[1].word in PRONOUNS - {"me"}))
        elif not asking or (words(opening[:1]) in (["i"], ["my"]) and not joined):
            asking = False
            _place(segment, opening, found, pending)
    if pending:
        found.append(Statement(_without_openers(_joined(pending)), None))
    return _asserted(found[:-1] if questioned else found)


def _is_request(last: Clause | None, segment: _Segment, opening: Tokens, *, asked: bool) -> bool:
    """The "remind me" or "gift ideas?" that follows a statement is no part of it."""
    apart = segment.joint and {*words(segment.joint)}.isdisjoint(_JOINERS - {"so"})
    if not (last and apart and opening[1:]) or is_standing_order(opening) or hedges(opening):
        return False
    if asked:
        is_own = last.subject[0].word in ("i", "we", "my", "our") and opening[0].word != "not"
        return is_own and substance(opening) > 1 and not (opening[0].proper or parse(opening))
    orders = has_form(opening[0], "base") or opening[1].word in ("me", "us")
    if not orders or _shares_verb(last, opening[0]):
        return False
    acts = acts_of(spell(opening))
    return acts.request + acts.task > 0.5


def _goes_on_about_another(last: Clause | None, tokens: Tokens) -> bool:
    """In "Bo found a flat and started a job at Elm", no "I" is left out."""
    if not last or last.is_first_person or not tokens or not has_form(tokens[0], "past"):
        return False
    named = last.subject[-1].text.istitle() and last.verb.lemma != "be"
    return named or has_person(last.subject) or last.subject[0].word in ("he", "she")


def has_person(tokens: Tokens) -> bool:
    return any(ATTRIBUTES[word].holds == "person" for word in words(tokens) if word in ATTRIBUTES)


def _asserted(found: list[Statement]) -> list[Statement]:
    return [s for s in found if s.tokens and not s.withdrawn and not _is_hedged(s)]


def _is_hedged(statement: Statement) -> bool:
    if statement.clause:
        return is_tentative(statement.clause.verb) or hedges([*statement.lead, *statement.tokens])
    modal = not {"might", "could", "would"}.isdisjoint(words(statement.tokens))
    return modal or hedges(statement.tokens)


def _without_announcement(tokens: list[Token]) -> list[Token]:
    """Of "just wanted to let you know that I moved", only the move is news."""
    for index, token in enumerate(tokens[:8]):
        if token.word in ("not", "never", "if") or token.proper or hedges([token]):
            break
        noticed = token.word in _NOTICING and {"i", "we"} & {*words(tokens[index : index + 3])}
        noticed = noticed or words(tokens[index : index + 2]) == ["decided", "my"]
        retold = 0 if index else _retelling(tokens)
        if size := retold or phrase_at(tokens, index, _ANNOUNCING) or int(bool(noticed)):
            news = tokens[index + size :]
            news = news[1:] if words(news[:1]) == ["that"] else news
            opens = any(t.proper or t.word in ("i", "we", "my", "our", "the") for t in news[:1])
            return news if opens and not asks(tokens) and parse(news) else tokens
    return tokens


def _retelling(tokens: Tokens) -> int:
    """The length of the "I told you" before what the speaker says of themselves."""
    size = phrase_at(tokens, 0, _RETELLING)
    news = [word for word in words(tokens[size : size + 2]) if word != "that"]
    return size if news[:1] in (["i"], ["my"]) else 0


def _asked_as_news(tokens: list[Token]) -> list[Token]:
    """ "Did I tell you that I moved?" asks nothing. Only a change counts."""
    opening = _without_openers(tokens)
    size = phrase_at(opening, 0, _BREAKING_NEWS)
    news = opening[size + (words(opening[size : size + 1]) == ["that"]) :]
    clause = parse(news) if size and news and not asks(news) else None
    if not clause or clause.subject[0].start == clause.subject[0].end or "or" in words(news):
        return []
    return news if clause.replaces or clause.is_occurrence else []


def _with_implied_copula(tokens: list[Token]) -> list[Token]:
    """Reads "deadline: May 3" as "deadline is May 3", and "new PIN 1234" likewise."""
    opening = _without_openers(tokens)
    said = words(opening[:6])
    cut = next((index for index, word in enumerate(said) if word in (":", "=", "->", "→")), 0)
    if not cut and "new" in said[:2] and said[0] in ("new", "my", "our"):
        size = next((i + 1 for i in reversed(range(len(said) - 1)) if said[i] in ATTRIBUTES), 0)
        value = opening[size + (words(opening[size : size + 1]) in ([","], ["-"], ["—"])) :]
        given = value and (value[0].has_digit or value[0].proper or "@" in value[0].word)
        if size and given and parse(opening) is None:
            return [*opening[:size], implied("is", opening[size]), *value]
    value = opening[cut + 1 :]
    label = [token for token in opening[:cut] if not token.date]
    labelled = label and label[-1].word in ATTRIBUTES and "," not in said[:cut]
    if labelled and value and parse(opening[:cut]) is None and parse(value) is None:
        return [*label, implied("is", opening[cut]), *value, *opening[len(label) : cut]]
    return tokens


def _segments(tokens: Tokens) -> Iterator[_Segment]:
    current = _Segment([], [])
    for index, token in enumerate(tokens):
        then = tokens[index + 1].word if index + 1 < len(tokens) else ""
        in_date = token.date is not None and index > 0 and tokens[index - 1].date is token.date
        breaks = token.word in _BREAKS or token.word.startswith("..")
        joins = token.word in _JOINERS and not token.proper
        if token.word in ("so", "then", "plus") and current.tokens:
            opens = then in ("i", "we", "my", "our", "the", "now", "it")
            joins = joins and (opens or _is_consequence(current.tokens, tokens[index : index + 9]))
        if in_date or not (breaks or joins):
            if starts_unmarked(current.tokens, tokens[index : index + 6]):
                yield current
                current = _Segment([], [])
            current.tokens.append(token)
        elif current.tokens:
            yield current
            current = _Segment([token], [])
        else:
            current.joint.append(token)
    if current.tokens:
        yield current


def _is_consequence(before: Tokens, ahead: Tokens) -> bool:
    """As in "I am a vet so nights are busy", and not in "they are so tasty"."""
    rest = _without_openers(list(ahead[1:]))
    if ahead[0].word != "so" or not rest or rest[0].word in ("that", "far", "much", "many"):
        return False
    return before[-1].word not in AUXILIARIES and (rest[0].proper or parse(rest) is not None)


def _without_openers(tokens: list[Token]) -> list[Token]:
    start = 0
    while start < len(tokens):
        size = phrase_at(tokens, start, OPENERS) if tokens[start].is_word else 1
        then = tokens[start + size].word if start + size < len(tokens) else ""
        if not size or then == "longer" or tokens[start].proper:
            break
        if _modifies(tokens[start].word, then):
            break
        start += size
    return tokens[start:]


def _modifies(opener: str, then: str) -> bool:
    """Some openers are ordinary words too: "no meetings", "the update is late"."""
    if opener in ("update", "news", "note", "reminder", "correction", "typo", "edit"):
        return then in ("is", "was") or (opener in ("news", "note") and then in ATTRIBUTES)
    if opener == "no" and then == "one":
        return True
    ordinary = opener in ("no", "great", "nice", "cool", "right", "thanks")
    return ordinary and bool(then) and then not in PRONOUNS | DETERMINERS | OPENERS


def _continues(segment: _Segment, found: list[Statement], pending: list[_Segment]) -> bool:
    """ "Ana lives here and is a vet" goes on with its subject; it asks nothing."""
    if segment.joint and segment.tokens[0].word in ("which", "who", "where", "whose"):
        return True
    first, second = words(segment.tokens[:2]) if len(segment.tokens) > 1 else ("", "")
    if first not in AUXILIARIES or second in PRONOUNS:
        return False
    return bool(found and {"and", "but"} & {*words(segment.joint)}) or len(pending) > 1


def _place(
    segment: _Segment, opening: list[Token], found: list[Statement], pending: list[_Segment]
) -> None:
    """Makes the segment a new statement, the end of the last one or the start of the next."""
    last = found[-1] if found else None
    coordinated = bool({"and", "but", "then"} & {*words(segment.joint)})
    inherited = last.clause.subject if last and last.clause and coordinated else ()
    if last and last.clause and inherited and opening and _shares_verb(last.clause, opening[0]):
        _extend(last, segment, opening)
        return
    subordinate = bool(opening) and opening[0].word in (SUBORDINATORS | CIRCUMSTANCES) - {"that"}
    subordinate = subordinate or words(opening[:2]) == ["back", "when"]
    subordinate = subordinate and not any(token.date for token in opening[:3])
    clause = parse(opening, inherited) if opening and not subordinate else None
    verb = words(opening[len(clause.subject) :][:1]) if clause else []
    if verb in (["called"], ["named"]) and opening[0].word in ("a", "an"):
        clause = None  # "A cat called Miso" is a noun phrase.
    is_aside = not (segment.tokens[3:] or pending or coordinated)
    if last and clause and is_aside and hedges(segment.tokens):
        last.withdrawn = True  # "It is 9, I think."
    elif pending and (whole := _with_pending_subject(segment, clause, pending)):
        found.append(Statement(whole.tokens, whole))
    elif clause:
        lead = _scene(pending)
        if mentions([*_joined(pending), *segment.tokens[: -len(opening)]], _CORRECTING):
            clause.marks |= {"instead"}
        statement = _in_scene(clause, lead)
        under_hedge = last and "and" in words(segment.joint) and _is_hedged(last)
        statement.withdrawn = bool(under_hedge) or hedges(_joined(pending))
        found.append(statement)
    elif last and not pending and not (coordinated and opening and _sets_scene(opening)):
        _extend(last, segment, opening)
        return
    else:
        pending.append(segment)
        return
    pending.clear()


def _shares_verb(clause: Clause, first: Token) -> bool:
    """In "I want to quit and work at Elm", the work is only wanted."""
    verb = clause.verb
    governs = "to" in words(clause.rest[:1]) or verb.modal or verb.used_to or verb.tense == "future"
    bare = has_form(first, "base") and first.word == first.text.lower() != "am"
    return bool(governs) and bare


def _sets_scene(tokens: Tokens) -> bool:
    return tokens[0].word in CIRCUMSTANCES | TIME_LEADS or tokens[0].date is not None


def _with_pending_subject(
    segment: _Segment, clause: Clause | None, pending: list[_Segment]
) -> Clause | None:
    """Reads "Ana and Bo live here" and "my boss, who is new, lives here"."""
    if words(segment.joint) == ["and"]:
        head = _without_openers(pending[-1].tokens)
        if head and len(head) <= 4 and substance(head) and not _is_deed(head):
            return parse([*head, *segment.joint, *segment.tokens])
    elif len(pending) > 1 and (clause is None or clause.subject[0].start == clause.subject[0].end):
        head, aside = _without_openers(pending[-2].tokens), pending[-1]
        whole = parse([*head, *segment.tokens]) if head else None
        if whole and whole.subject == head:
            at = whole.tokens.index(head[-1]) + 1
            whole.tokens[at:at] = [*aside.joint, *aside.tokens, *segment.joint]
            return whole
    return None


def _is_deed(tokens: Tokens) -> bool:
    """ "Packed and moved to Oslo" has no subject named Packed."""
    return has_form(tokens[0], "past") and not tokens[-1].proper


def _scene(pending: list[_Segment]) -> list[Token]:
    """Of the words before a clause, those that inform: not "quick update" or a name called out."""
    kept = [
        segment
        for segment in pending
        if (opening := _without_openers(segment.tokens))
        and (
            opening[0].word in PREPOSITIONS | CIRCUMSTANCES | {"back"}
            or any(token.date or token.word == "'s" for token in opening)
            or phrase_at(opening, 0, _MARKS)
            or (substance(opening) > 1 and not is_small_talk(opening))
        )
    ]
    return _without_openers(_joined(kept))


def _in_scene(clause: Clause, lead: list[Token]) -> Statement:
    if size := phrase_at(lead, 0, _MARKS):
        clause.marks |= {" ".join(words(lead[:size]))}
        lead = _without_openers(lead[size:])
    if lead:
        timed = any(token.date for token in lead)
        clause.qualified = not timed and lead[0].word in ("when", "whenever", "once", "in", "on")
        comma = implied(",", lead[-1])
        comma.glued = True
        lead = [*lead, comma]
    return Statement(clause.tokens, clause, lead)


def _extend(last: Statement, segment: _Segment, opening: list[Token]) -> None:
    other = any(has_form(token, "gerund") for token in segment.tokens[1:2])  # "Maybe sewing?"
    if hedges(segment.tokens) and len(segment.tokens) <= 4 and not other:
        last.withdrawn = True
    if last.clause and opening and phrase_at(opening, 0, _MARKS) == len(opening):
        last.clause.marks |= {" ".join(words(opening))}
        return
    if last.clause and words(opening[:1]) == ["not"]:
        last.clause.rejected = opening[1:]
    empty = is_small_talk(opening) and not any(token.date or token.proper for token in opening)
    listed = "and" in words(segment.joint) and len(opening) == 1
    if (empty and not listed) or phrase_at(opening, 0, _CONTRASTS) or hedges(segment.tokens):
        return
    tail = [token for token in segment.tokens if not mentions([token], _MARKS)]
    last.tokens += [*segment.joint, *tail]
    if last.clause:
        last.clause.rest += [*segment.joint, *tail]
        last.clause.marks |= {token.word for token in segment.tokens if token not in tail}


def _joined(segments: list[_Segment]) -> list[Token]:
    return [token for segment in segments for token in (*segment.joint, *segment.tokens)]
