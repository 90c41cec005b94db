"""Reads the labelled stories. As a command, it checks files and counts what they hold."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from zlib import crc32

from hitherto.language.local.labels import KINDS, LINKS, NAMES, TYPES

FOLDER = Path(__file__).with_name("stories")
_TURN = re.compile(r"([UAD])(?: ([^:]{1,30}))?: (.+)")
_CLAIM = re.compile(r"(\d+) (\w+) \| (.*)")
_INSIDE_A_WORD = re.compile(r"\w\w")
_ROLES = {"U": "user", "A": "assistant", "D": "tool"}

Place = tuple[int, int, int]
"""How many turns back, and the characters in that turn."""


@dataclass
class Label:
    number: int
    kind: str
    quote: Place
    value: Place
    subject: Place | str
    name: str
    topic: Place | None
    subject_type: str
    value_type: str
    dates: dict[str, Place] = field(default_factory=dict)
    links: dict[int, str] = field(default_factory=dict)
    decided: bool = False


@dataclass
class Line:
    role: str
    speaker: str | None
    text: str
    before: list["Line"]
    """The two turns before it in its conversation, the latest first."""
    labels: list[Label] = field(default_factory=list)
    is_guessed: bool = False
    """Its labels come from the reader itself, so only their links are learned."""


def read(path: Path, faults: list[str]) -> Iterator[list[Line]]:
    """The stories of a file. One with a fault is left out, and the fault is added to `faults`."""
    story: list[Line] = []
    before: list[Line] = []
    known = len(faults)
    for number, row in enumerate([*path.read_text(encoding="utf-8").splitlines(), "#"], 1):
        try:
            if row.startswith("#"):
                if story and len(faults) == known:
                    yield story
                story, before, known = [], [], len(faults)
            elif row.strip() == "--":
                before = []
            elif turn := _TURN.fullmatch(row):
                story.append(Line(_ROLES[turn[1]], turn[2], turn[3].replace("\\n", "\n"), before))
                before = [story[-1], *before[:1]]
            elif (claim := _CLAIM.fullmatch(row.strip())) and story:
                story[-1].labels.append(_label(int(claim[1]), claim[2], claim[3], story))
            elif row.strip():
                raise ValueError("neither a turn nor a claim")
        except ValueError as fault:
            faults.append(f"{path.name}:{number}: {fault}")


def split() -> tuple[list[list[Line]], list[list[Line]]]:
    """The stories to learn from, and the tenth that is left out."""
    halves: tuple[list[list[Line]], list[list[Line]]] = [], []
    for path in sorted(FOLDER.glob("*.txt")):
        for story in read(path, []):
            halves[crc32(story[0].text.encode()) % 10 == 0].append(story)
    return halves


def _label(number: int, kind: str, rest: str, story: list[Line]) -> Label:
    line, fields = story[-1], [each.strip() for each in rest.split(" | ")]
    if len(fields) not in (4, 5) or kind not in KINDS:
        raise ValueError("a claim has a known kind, and then four or five fields")
    (subject, subject_type), (value, value_type) = _typed(fields[0]), _typed(fields[2])
    quote = _quote(fields[3], value, line.text)
    copied = re.search(r"\[(.+)\]", fields[1])
    name = re.sub(r"\[.+\]", "", fields[1]).strip(" ?")
    if name and name not in NAMES:
        raise ValueError(f"'{name}' is not a listed attribute: copy words in square brackets")
    label = Label(
        number,
        kind,
        quote,
        (0, *_spans(value, line.text, *quote[1:])[-1]),
        subject if subject in ("I", "you", "-") else nearest(subject, line, quote),
        name,
        nearest(copied[1], line, quote) if copied else None,
        subject_type,
        value_type,
    )
    if any(other.value[1] == label.value[1] for other in line.labels):
        raise ValueError("two values of the turn start at the same word")
    for extra in filter(None, map(str.strip, "".join(fields[4:]).split(";"))):
        word, _, words = extra.partition(" ")
        if word in LINKS[1:]:
            numbers = [int(each) for each in words.replace(",", " ").split()]
            if not numbers or max(numbers) >= number:
                raise ValueError(f"'{extra}' must name earlier claims")
            label.links |= dict.fromkeys(numbers, word)
        elif word in ("from", "until", "on"):
            label.dates[word] = nearest(words, Line("", None, line.text, []), quote)
        elif extra == "decided":
            label.decided = True
        else:
            raise ValueError(f"'{extra}' is no extra")
    return label


def _typed(words: str) -> tuple[str, str]:
    name, _, kind = words.rpartition(" :")
    if name and kind.isalpha() and kind not in TYPES:
        raise ValueError(f"'{kind}' is no type")
    return (name, kind) if kind in TYPES[1:] else (words, "")


def _spans(words: str, text: str, start: int = 0, end: int = sys.maxsize) -> list[tuple[int, int]]:
    """Where the words stand whole, or else anywhere."""
    pattern = re.compile(re.escape(words.replace("\\n", "\n")), re.IGNORECASE)
    spans = [each.span() for each in pattern.finditer(text, start, end) if words]
    cuts = [any(at and _INSIDE_A_WORD.match(text, at - 1) for at in span) for span in spans]
    return [span for span, is_cut in zip(spans, cuts, strict=True) if not is_cut] or spans


def _quote(words: str, value: str, text: str) -> Place:
    first, _, last = words.partition(" ... ")
    spans = [(0, len(text))] if words == "*" else _spans(words, text)
    spans = spans or [(a, d) for a, b in _spans(first, text) for _, d in _spans(last, text, b)]
    if not spans:
        raise ValueError(f"the quote '{words}' is not in the turn")
    if not (spans := [span for span in spans if _spans(value, text, *span)]):
        raise ValueError(f"the value '{value}' is not in its quote")
    return 0, *min(spans, key=lambda span: span[1] - span[0])


def nearest(words: str, line: Line, quote: Place) -> Place:
    """In the quote, or else just before it, after it, or in the latest earlier turn."""
    if spans := _spans(words, line.text):
        return 0, *min(spans, key=lambda s: (s[0] >= quote[2], max(0, quote[1] - s[0]), s[0]))
    for back, earlier in enumerate(line.before, 1):
        if spans := _spans(words, earlier.text):
            return back, *spans[-1]
    raise ValueError(f"'{words}' is not in the turn, nor in the two before where those may serve")


if __name__ == "__main__":
    found: list[str] = []
    lines = [line for name in sys.argv[1:] for story in read(Path(name), found) for line in story]
    labels = [label for line in lines for label in line.labels]
    counts = Counter(each for label in labels for each in (label.kind, *label.links.values()))
    print(*found, f"{len(lines)} turns, {len(labels)} claims: {dict(counts)}", sep="\n")
    sys.exit(bool(found))
