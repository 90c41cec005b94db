"""Which facts a query means. Search always offers its best, however poor, so to be forgotten a
hit must also have each of the query's words."""

import re
from collections.abc import Sequence

from ...events.claims import name_key
from ...graph.relations import all_names, entity_keys
from ...graph.rows import EpisodeRow, FactRow
from ...graph.snapshot import Snapshot
from ...language.english.terms import is_guess, terms, tokens
from ...language.extraction import USER

_POSSESSIVE = re.compile(r"(\w+)['’]s\b")
_FIRST_PERSON = re.compile(r"\b(?:I|(?i:me|my|myself|mine))\b")
_NEAREST = 3


def meant(
    graph: Snapshot, query: str, hits: Sequence[str], top_k: int
) -> tuple[list[str], list[str]]:
    """The ids of the facts, and notices. `hits` are those that search found, best first."""
    rows = {fact.id: fact for fact in graph.having(FactRow, "id", hits)}
    facts = [rows[each] for each in hits if each in rows]
    names = {subject: _names(graph, subject) for subject in {fact.subject for fact in facts}}
    asked = {term for term in terms(query) if not is_guess(term)}
    if not asked or any(asked.issubset(terms(each)) for each in names.values()):
        return [], ["Nothing matched: the query must say what to forget, beyond a name."]
    nearest = "; ".join(f"{fact.id} ({fact.text})" for fact in facts[:_NEAREST])
    offer = f" The nearest, which you can forget by id: {nearest}" if facts else ""
    speakers = _speakers(graph) if _FIRST_PERSON.search(query) else None
    if speakers is not None and len(speakers - {name_key(USER)}) > 1:
        return [], [f"Nothing matched: several people speak here, so name whose it is.{offer}"]

    def matches(fact: FactRow) -> bool:
        # "Sam's manager" is not "Bo's manager is Sam", and search drops a name such as Will.
        owners = _words(" ".join([names[fact.subject], *_POSSESSIVE.findall(fact.text)]))
        said = " ".join([names[fact.subject], fact.attribute.replace("_", " "), fact.value])
        return (
            _words(" ".join(_POSSESSIVE.findall(query))) <= owners
            and (speakers is None or any(_words(each) <= owners for each in speakers))
            and asked.issubset(terms(f"{said} {fact.text}"))
        )

    if not (matching := [fact.id for fact in facts if matches(fact)]):
        return [], [f"Nothing matched: no current fact has all the query's words.{offer}"]
    more = ["More facts match than top_k allows. They stay."] if len(matching) > top_k else []
    return matching[:top_k], more


def _speakers(graph: Snapshot) -> set[str]:
    """The keys of the entities for which "I" could stand."""
    users = graph.count_by(EpisodeRow, "speaker", ("role", "=", "user"))
    return set(entity_keys(graph, {name_key(str(each or USER)) for each in users}).values())


def _names(graph: Snapshot, subject: str) -> str:
    return " ".join([subject, *all_names(graph, [name_key(subject)])])


def _words(text: str) -> set[str]:
    return {word for word, _, _ in tokens(text)}
