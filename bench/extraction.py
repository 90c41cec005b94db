"""What the configured extractor makes of real chat: its recall, and what it supersedes.

    python bench/extraction.py [--personaext FILE] [--longmemeval FILE] [--locomo FILE]
                               [--beam FOLDER] [--memora FILE...] [--lives FILE...] [--list]
    python bench/extraction.py --locomo FILE --speed

A PersonaExt line is recalled when a claim holds its triple's object. A LongMemEval knowledge
update has its new value current when a current fact from its last session holds the answer. Its old
value is taken to be one of the two facts of earlier sessions that best match the question.

`--list` prints every closure, for an audit. `--speed` gives the local extractor's CPU time alone,
for texts of growing length.
"""

import argparse
import json
import re
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from conversations import Conversation, read_beam, read_locomo

from hitherto import HithertoError, Memory
from hitherto.language.english.numbers import NUMBER_WORDS
from hitherto.language.extraction import Utterance
from hitherto.language.local import LocalExtractor
from hitherto.memory.views.results import Fact

PAGE = 1000
LENGTHS = (10_000, 40_000, 160_000)


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def report_recall(memory: Memory, lines: list[dict[str, Any]]) -> None:
    in_sentence = in_value = 0
    for line in lines:
        claims = [claim for claim in memory.extract(line["text"]).claims if claim.mode != "end"]
        wanted = line["object"].lower()
        in_sentence += any(wanted in claim.text.lower() for claim in claims)
        in_value += any(wanted in c.value.lower() for c in claims if c.attribute != "said")
    print(
        f"PersonaExt, {len(lines)} lines: the object is in a sentence for"
        f" {in_sentence / len(lines):.1%}, and in a parsed value for {in_value / len(lines):.1%}"
    )


def as_conversation(question: dict[str, Any]) -> Conversation:
    sessions = sorted(question["evidence_sessions"], key=lambda session: session["date"])
    turns = [
        {
            "text": turn["content"],
            "role": turn["role"],
            "at": datetime.strptime(session["date"], "%Y/%m/%d (%a) %H:%M").replace(tzinfo=UTC),
            "session": session["date"],
        }
        for session in sessions
        for turn in session["turns"]
    ]
    return Conversation(f"lme-{question['question_id']}", turns, [])


def remembered(memory: Memory, conversation: Conversation) -> list[Fact]:
    space = memory.in_namespace(conversation.name)
    for start in range(0, len(conversation.turns), PAGE):
        space.ingest_batch(conversation.turns[start : start + PAGE])
    page = space.facts(all=True, limit=PAGE)
    facts = list(page.facts)
    while page.next:
        page = space.facts(all=True, limit=PAGE, cursor=page.next)
        facts += page.facts
    return facts


def supersessions(memory: Memory, name: str, facts: list[Fact]) -> Iterator[str]:
    """Each fact that a claim closed, but for an assistant's that the user only repeated."""
    space = memory.in_namespace(name)
    for fact in facts:
        if fact.status != "current" and (why := space.why(fact.id)).ended_by:
            new = why.superseded_by
            if not new or (new.value.lower(), new.polarity) != (fact.value.lower(), fact.polarity):
                slot = f"[{fact.subject}, {fact.attribute}]"
                yield f"{name} {slot} {fact.text} => {why.ended_by.words}"


def comparable(text: object) -> str:
    """Without case, punctuation or articles, and with "four" as "4"."""
    said = re.findall(r"\w+", str(text).lower())
    return f" {' '.join(NUMBER_WORDS.get(w, w) for w in said if w not in ('a', 'an', 'the'))} "


def report_updates(
    memory: Memory, questions: list[dict[str, Any]], facts: dict[str, list[Fact]], listing: bool
) -> None:
    updates = [q for q in questions if q["question_type"] == "knowledge-update"]
    updates = [q for q in updates if not q["question_id"].endswith("_abs")]
    current = closed = doubted = 0
    for question in updates:
        name, answer = f"lme-{question['question_id']}", comparable(question["answer"])
        latest = max(session["date"] for session in question["evidence_sessions"])
        standing = (fact for fact in facts[name] if fact.status == "current")
        current += any(f.session == latest and answer in comparable(f.text) for f in standing)
        hits = memory.in_namespace(name).search(question["question"], kinds=["fact"], all=True)
        old = [hit for hit in hits.results if hit.session != latest][:2]
        is_closed = any(hit.status != "current" for hit in old)
        is_doubted = not is_closed and any(hit.doubted_by for hit in old)
        closed, doubted = closed + is_closed, doubted + is_doubted
        for hit in old if listing else ():
            print(
                f"  {question['question']} {hit.status}, {len(hit.doubted_by)} doubts: {hit.text}"
            )
    print(
        f"LongMemEval, {len(updates)} knowledge updates: the new value is current in {current}."
        f" The old one is closed in {closed}, and doubted in {doubted} more"
    )


def report_chat(
    memory: Memory, label: str, conversations: list[Conversation], listing: bool
) -> dict[str, list[Fact]]:
    began = time.process_time()
    facts = {chat.name: remembered(memory, chat) for chat in conversations}
    spent, turns = time.process_time() - began, sum(len(chat.turns) for chat in conversations)
    doubted = sum(bool(fact.doubted_by) for found in facts.values() for fact in found)
    closed = [line for name in facts for line in supersessions(memory, name, facts[name])]
    texts = [fact.text for found in facts.values() for fact in found]
    print(
        f"{label}: {turns} turns, {spent / turns * 1000:.1f} ms of CPU to ingest each, {len(texts)}"
        f" facts, {len(closed)} closed, {doubted} in doubt"
    )
    for line in closed if listing else ():
        print(f"  {line}")
    return facts


def read_memora(path: Path) -> Conversation:
    turns = [
        {
            "text": turn["message"],
            "role": "user" if turn["speaker"] == "user_agent" else "assistant",
            "at": f"{session['date']}T12:00:00+00:00",
            "session": str(session["session_id"]),
        }
        for session in json.loads(path.read_bytes())["sessions"]
        for turn in session["conversation"]
    ]
    return Conversation(path.stem, turns, [])


def cpu_seconds(texts: list[str]) -> float:
    extractor, at = LocalExtractor(), datetime(2026, 1, 1, tzinfo=UTC)
    start = time.process_time()
    for text in texts:
        extractor.extract(Utterance(text, at, "Speaker"))
    return time.process_time() - start


def report_speed(conversations: list[Conversation]) -> None:
    turns = [turn["text"] for chat in conversations for turn in chat.turns]
    print(f"LoCoMo, {len(turns)} turns: {cpu_seconds(turns) / len(turns) * 1000:.2f} ms a turn")
    chat = " ".join(turns)
    shapes = {
        "chat": chat,
        "no punctuation": re.sub(r"[^\w ]", "", chat),
        "dates": "from March 3 to last Friday, ",
        "abbreviations": "Dr. J. Lee of Elm Inc. ",
        "one word": "a",
    }
    print(f"Microseconds a character, at {LENGTHS} characters:")
    for name, unit in shapes.items():
        text = unit * (LENGTHS[-1] // len(unit) + 1)
        costs = (cpu_seconds([text[:length]]) / length * 1e6 for length in LENGTHS)
        print(f"  {name:15}", *(f"{cost:6.1f}" for cost in costs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--personaext", type=Path, help="JSON Lines with `text` and `object`")
    parser.add_argument("--longmemeval", type=Path, help="JSON Lines with `evidence_sessions`")
    parser.add_argument("--locomo", type=Path, help="LoCoMo's JSON file")
    parser.add_argument("--beam", type=Path, help="a folder of BEAM's chats")
    parser.add_argument("--list", action="store_true", help="list every supersession")
    parser.add_argument("--memora", type=Path, nargs="+", default=[])
    parser.add_argument("--lives", type=Path, nargs="+", default=[])
    parser.add_argument("--speed", action="store_true", help="only time extraction, on --locomo")
    given = parser.parse_args()
    if given.speed and not given.locomo:
        parser.error("--speed needs --locomo")
    if not (
        given.personaext
        or given.longmemeval
        or given.locomo
        or given.beam
        or given.memora
        or given.lives
    ):
        parser.error("name at least one data set")
    try:
        if given.speed:
            report_speed(read_locomo(given.locomo))
            return
        with tempfile.TemporaryDirectory() as home, Memory(Path(home), embeddings="none") as memory:
            if given.personaext:
                report_recall(memory, read_lines(given.personaext))
            if given.locomo:
                report_chat(memory, "LoCoMo", read_locomo(given.locomo), given.list)
            if given.beam:
                report_chat(memory, "BEAM", read_beam(given.beam), given.list)
            if given.longmemeval:
                questions = read_lines(given.longmemeval)
                chats = [as_conversation(question) for question in questions]
                facts = report_chat(memory, "LongMemEval", chats, given.list)
                report_updates(memory, questions, facts, given.list)
            if given.memora:
                report_chat(memory, "Memora", [*map(read_memora, given.memora)], given.list)
            if lives := [life for path in given.lives for life in read_lines(path)]:
                chats = [Conversation(life["id"], life["messages"], []) for life in lives]
                report_chat(memory, "Lives", chats, given.list)
    except (OSError, ValueError, KeyError, HithertoError) as error:
        parser.error(f"cannot score the data set: {type(error).__name__}: {error}")


if __name__ == "__main__":
    main()
