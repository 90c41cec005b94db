"""What the network can say. The order of each list is that of its outputs."""

from typing import Literal, NamedTuple, get_args

Kind = Literal["set", "add", "not", "end", "did", "will", "next", "was"]
"""One value at a time; one among others; a denial; an ending; an event; a planned event; a `set`
that has yet to start; a state of the past."""
KINDS: tuple[Kind, ...] = get_args(Kind)
OWNERS = ("", "I", "you", "-")
"""The subject is words of the text, the speaker, the listener, or an owner that goes unsaid."""
TYPES = ("", "person", "animal", "org", "place", "product", "project", "event")
NAMES = tuple(
    name.strip()
    for name in """, name, preferred name, age, birthday, pronouns, home, address, hometown,
    nationality, language, phone number, email, employer, job, team, school, study, manager,
    partner, marital status, doctor, diet, allergy, condition, medication, weight, height, car,
    bike, phone, laptop, bank, gym, rent, salary, pet, like, hobby, goal, skill, own, use, member,
    subscription, trip, to do, instruction, decision, favourite, dose, count, record, frequency,
    duration, date, time, location, price, budget, deadline, lead, owner, status, version, level,
    size, port, plan, provider, depends on""".split(",")  # noqa: SIM905
)
"""The attributes that it knows by name. It copies any other from the text, as a topic."""
CLASSES: dict[str, tuple[object, ...]] = {
    "kind": KINDS,
    "owner": OWNERS,
    "name": NAMES,
    "subject_type": TYPES,
    "value_type": TYPES,
    "decided": (False, True),
}
"""Each word of a value gives one of each."""
SPANS = ("value", "quote", "subject", "topic")
POINTERS = (*(f"{span} {edge}" for span in SPANS for edge in ("first", "last")), "from", "until")
"""Each word of a value points at these words, or at the first token if there is none."""
LINKS = ("", "same", "replaces", "ends", "doubts")
"""How a passage bears on a known claim."""

Span = tuple[int, int]


class Finding(NamedTuple):
    """One assertion as the network sees it. Spans are characters of the turn."""

    kind: Kind
    owner: str
    name: str
    subject_type: str
    value_type: str
    decided: bool
    value: Span
    quote: Span
    subject: str
    topic: str
    start: Span | None = None
    """A word of the date at which it starts or happens."""
    until: Span | None = None
