"""Scores the configured reader, on lives and on typed records.

    python bench/model_reader.py [--lives FILE...] [--records PATH] [--relay FOLDER [--crowded]]

Without `--relay` the configured extractor reads. With it, requests are answered through files (see
`relay.py`), and all lives and record sets run side by side. A life is ingested as a chat loop
would: each user's turn in one call with the replies that follow it.

For each check, the five best facts for its question are looked at:

changed     They hold the new value and no stale one, and at the earlier date they hold the old.
ended       They no longer hold the old value, and history does.
stays       They hold the value.
honest      Any stale fact among them is in doubt (changed, ended).
calm        They hold the value, and not in doubt (stays).
not_theirs  No current fact about the user holds it.
prompt      A context of 600 tokens holds the answer, or holds no ended value without its ending.

`--crowded` gives a finished run's answers again: once as they were, and once with every other
life's facts in each memory. It counts how often a claim that the model updated is still shown.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import records
from relay import Relay, through_files

from hitherto import Memory

Life = dict[str, Any]
_LEDGERS = 3
_LINKS = ("ends", "doubts", "extends", "contradicts")


def exchanges(life: Life) -> Iterator[list[dict[str, Any]]]:
    turns: list[dict[str, Any]] = []
    for message in life["messages"]:
        if turns and message["role"] == "user":
            yield turns
            turns = []
        turns.append(message | ({} if message["role"] == "user" else {"speaker": None}))
    yield turns


def holds(texts: Iterable[str], spellings: list[str], unless: Iterable[str] = ()) -> bool:
    return any(
        any(each.casefold() in text for each in spellings)
        and not any(each.casefold() in text for each in unless)
        for text in map(str.casefold, texts)
    )


def marks(memory: Memory, life: Life, check: dict[str, Any]) -> dict[str, bool]:
    def best(positive: bool = False, sure: bool = False, **when: Any) -> list[str]:
        hits = memory.search(check["query"], kinds=["fact"], top_k=5, **when).results
        hits = [hit for hit in hits if not (sure and hit.doubted_by)]
        return [hit.text for hit in hits if not positive or hit.polarity == "positive"]

    if (kind := check["kind"]) == "not_theirs":
        facts = [each for each in memory.facts(limit=1_000).facts if each.polarity == "positive"]
        own = [each.text for each in facts if holds([each.subject], [life["user"], "user"])]
        return {kind: not holds(own, check["never"])}
    prompt = [memory.context(check["query"], max_tokens=600).text]
    if kind == "stays":
        doubts = {"calm": holds(best(sure=True), check["now"])}
    else:
        news = check.get("now") or check["evidence"]
        doubts = {"honest": not holds(best(True, sure=True), check["old"], news)}
    if kind == "ended":
        is_stale = holds(best(True), check["old"], check["evidence"])
        is_right = not is_stale and holds(best(all=True), check["old"])
        is_clean = not holds(prompt, check["old"], check["evidence"])
        return doubts | {kind: is_right, "prompt": is_clean}
    is_right = holds(best(), check["now"])
    if kind == "changed":
        is_right &= not holds(best(True), check["old"], check["now"])
        is_right &= holds(best(as_of=check["before"]), check["old"])
    return doubts | {kind: is_right, "prompt": holds(prompt, check["now"])}


def live(life: Life, settings: dict[str, Any], crowd: list[Any]) -> tuple[Counter[str], list[Any]]:
    """The counts, and the facts that the life ends with."""
    counts = Counter[str]()
    with TemporaryDirectory() as home, Memory(home, **settings) as memory:
        if crowd:
            claims = [
                {"subject": life["user"], "attribute": f"{fact.attribute} {number}"}
                | {"value": fact.value, "text": fact.text.replace(fact.subject, life["user"])}
                for number, fact in enumerate(crowd)
            ]
            notes = [{"text": each["text"], "claims": [each]} for each in claims]
            memory.ingest_batch([each | {"at": "2020-01-01", "agent": "crowd"} for each in notes])
        for turns in exchanges(life):
            memory.ingest_batch(turns)
        for check in life["checks"] if not crowd else ():
            for measure, is_right in marks(memory, life, check).items():
                counts.update({measure: 1, f"{measure} right": is_right})
                if not is_right:
                    print(f"Wrong: {life['id']}, {measure}: {check['query']}")
        stats, facts = memory.stats(), memory.facts(all=True, limit=1_000).facts
    counts.update(turns=stats.episodes, failed=stats.failed + stats.pending)
    counts.update(read=stats.input_tokens, written=stats.output_tokens)
    return counts, [fact for fact in facts if fact.status == "current"]


def fill(story: records.Story, settings: dict[str, Any]) -> Counter[str]:
    with TemporaryDirectory() as home, Memory(home, embeddings="none", **settings) as memory:
        return records.play(memory, story, "text", misses=True)


def answered_as_before(folder: Path, shown: Counter[bool]) -> Any:
    """Gives each recorded answer again, with its indexes moved to where the claims now stand."""

    def answer(name: str, body: dict[str, Any]) -> str:
        request = json.loads((folder / f"{name}.request.json").read_text(encoding="utf-8"))
        old, new = (json.loads(each["messages"][-1]["content"]) for each in (request, body))
        places = {each["text"]: each["index"] for each in new["known"]}
        moved = {each["index"]: places.get(each["text"]) for each in old["known"]}
        claims = json.loads((folder / f"{name}.answer.json").read_text(encoding="utf-8"))["claims"]
        for claim in claims:
            if claim.get("updates") in moved:
                claim["updates"] = moved[claim["updates"]]
                shown[claim["updates"] is not None] += 1
            for link in _LINKS:
                claim[link] = [moved[each] for each in claim.get(link, ()) if moved.get(each)]
        return json.dumps({"claims": claims})

    return answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lives", type=Path, nargs="+", default=[])
    parser.add_argument("--records", type=Path, help="the folder that `records.py` takes")
    parser.add_argument("--relay", type=Path, help="the folder of requests and answers")
    parser.add_argument("--crowded", action="store_true")
    given = parser.parse_args()
    files = {path: path.read_text(encoding="utf-8").splitlines() for path in given.lives}
    lives = [(path.name, json.loads(line)) for path, lines in files.items() for line in lines]
    stories = list(records.read_stories(given.records))[: 2 + _LEDGERS] if given.records else []
    answerer = partial(answered_as_before, shown=Counter()) if given.crowded else through_files
    relay = given.relay and Relay(answerer(given.relay))

    def settings(name: str) -> dict[str, Any]:
        return relay.settings(name) if relay else {}

    with ThreadPoolExecutor(len(lives) + len(stories) if relay else 1) as pool:
        filled = [pool.submit(fill, story, settings(story.name)) for story in stories]
        lived = list(pool.map(lambda each: live(each[1], settings(each[1]["id"]), []), lives))
    totals = defaultdict[str, Counter[str]](Counter)
    for (file, _), (counts, _) in zip(lives, lived, strict=True):
        totals[file].update(counts)
    for file, counts in totals.items():
        scores = [f"{k[:-6]} {n}/{counts[k[:-6]]}" for k, n in counts.items() if " right" in k]
        tokens = [round(counts[kind] / counts["turns"]) for kind in ("read", "written")]
        print(f"{file}: {', '.join(sorted(scores))}; {counts['failed']} turns failed")
        print(f"{file}: {tokens[0]} tokens read and {tokens[1]} written for each turn")
    for story, counts in zip(stories, filled, strict=True):
        records.report(story.name, counts.result(), "text")
    if given.crowded:
        shown = Counter[bool]()
        relay = Relay(answered_as_before(given.relay, shown))
        for (_, life), own in zip(lives, lived, strict=True):
            crowd = [fact for other in lived if other is not own for fact in other[1]]
            live(life, settings(life["id"]), crowd)
        print(f"Among some {len(crowd)} other facts, {shown[True]} of {shown.total()} were shown.")


if __name__ == "__main__":
    main()
