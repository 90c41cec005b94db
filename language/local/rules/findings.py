"""What the rules make of a clause, and what they may know of the clauses before it."""

from dataclasses import dataclass, field

from ....events.claims import Category, Mode
from ...dates.intervals import DatePhrase
from ..lexicon.frames import Aspect
from ..tokens import Token, Tokens


@dataclass(slots=True)
class Finding:
    """A claim before its dates are placed and its sentence is written."""

    subject: str
    attribute: str
    value: str
    mode: Mode
    category: Category
    aspect: Aspect = "state"
    """A state holds for a time, a change starts one, an event only happens, and an aside
    is said beside the clause's point, so its time is not the clause's."""
    value_tokens: Tokens = ()
    """A date among these is the value, not the claim's time."""
    omit: Tokens = ()
    """Words that belong to another assertion, such as the old value."""
    related: tuple[str, ...] = ()
    """Names that it concerns, though its sentence leaves them out."""
    denies: bool = False
    """The verb is the attribute's opposite."""
    wording: Tokens = ()
    """Stands for the clause's own words, where leaving some out would not do."""
    gloss: str = ""
    """The state that a change brings about, in the words of a question: "live there"."""
    tally: bool = False
    """A figure as it stands when said, whatever the tense: "I have read 9 so far"."""


@dataclass(slots=True)
class Discourse:
    speaker: str
    addressee: str | None
    """Who "you" is, if that is known."""
    employers: frozenset[str] = frozenset()
    cased: bool = False
    """The writer capitalises, so a word in lower case is no name."""
    person: list[Token] = field(default_factory=list[Token])
    """Who "he" or "she" would be."""
    follows_another: bool = False
    """The last clause's subject was that person."""
    thing: list[Token] = field(default_factory=list[Token])
    """What "it" would be."""
    vacancy: list[Token] = field(default_factory=list[Token])
    """What was said to have changed, without its new value: "my dentist"."""
    changes: dict[tuple[str, str], DatePhrase] = field(
        default_factory=dict[tuple[str, str], DatePhrase]
    )
    """When each slot was said to have changed: "I changed jobs in April"."""
    lapsed: bool = False
    """The last clause said how things no longer are."""
    topics: frozenset[str] = frozenset()
    """Holds "home" or "employer" while the talk is of moving or of jobs."""
    project: str = "project"
    """Whose deadline or lead is meant when no owner is named."""
