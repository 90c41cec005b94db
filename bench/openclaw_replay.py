"""Replays requests that openclaw-supermemory answered, and compares the shapes of the answers.

    python bench/openclaw_replay.py RECORDING.jsonl [--embeddings none] [--verbose]

Each line has `method`, `path`, `request`, `status` and `response`. A shape is a status, the keys of
each object and the kind of each value. Null fits any kind, and an answer may have more keys.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

from starlette.testclient import TestClient

from hitherto import Memory
from hitherto.api.server import create_app

PLUGIN_THRESHOLD = 0.55
COUNTS_BY_NAME = ("categories", "entity_groups")


def differences(theirs, ours, where="body"):
    if theirs is None or ours is None:
        if where == "body" and theirs != ours:
            yield f"{where} is {kind(ours)}, not {kind(theirs)}"
    elif kind(theirs) != kind(ours):
        yield f"{where} is {kind(ours)}, not {kind(theirs)}"
    elif isinstance(theirs, list):
        for item in ours if theirs else ():
            yield from differences(theirs[0], item, f"{where}[]")
    elif isinstance(theirs, dict) and not where.endswith(COUNTS_BY_NAME):
        for name, value in theirs.items():
            if name in ours:
                yield from differences(value, ours[name], f"{where}.{name}")
            else:
                yield f"{where}.{name} is missing"


def kind(value):
    return "number" if type(value) in (int, float) else type(value).__name__


def judged(case, answer):
    """One of a few verdicts, and the details."""
    if case["status"] == 404 and answer.status_code == 200:
        return "documented there, but served only here", []
    if case["path"] == "/openapi.json":
        return "Hitherto's own OpenAPI document", []
    if answer.status_code != case["status"]:
        return "different", [f"status {answer.status_code}, not {case['status']}: {answer.text}"]
    if case["response"] is None and answer.json() is not None:
        return "null there, and an answer here", [answer.text[:200]]
    found = list(dict.fromkeys(differences(case["response"], answer.json())))
    return ("different" if found else "the same shape"), found


def passes_the_plugin(body):
    return any(hit["similarity"] >= PLUGIN_THRESHOLD for hit in body["results"])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("recording", type=Path)
    parser.add_argument("--embeddings", default="local")
    parser.add_argument("--verbose", action="store_true", help="Print every answer.")
    options = parser.parse_args()
    lines = options.recording.read_text(encoding="utf-8").splitlines()
    verdicts, injected = Counter(), Counter()
    with (
        tempfile.TemporaryDirectory() as home,
        Memory(home, embeddings=options.embeddings, extractor="local") as memory,
        TestClient(create_app(memory), base_url="http://localhost") as client,
    ):
        for number, case in enumerate(map(json.loads, filter(str.strip, lines)), 1):
            answer = client.request(case["method"], case["path"], json=case["request"])
            verdict, details = judged(case, answer)
            verdicts[verdict] += 1
            if details or options.verbose:
                print(number, case["method"], case["path"], case["request"], *details)
            if options.verbose:
                print("   ", answer.text[:2_000])
            if case["path"] == "/api/search" and case["status"] == answer.status_code == 200:
                pair = passes_the_plugin(case["response"]), passes_the_plugin(answer.json())
                injected[pair] += 1
    for verdict, count in verdicts.most_common():
        print(f"{count:4} {verdict}")
    print(
        f"Searches with a hit at {PLUGIN_THRESHOLD} or more: {injected[True, True]} in both, "
        f"{injected[True, False]} only there, {injected[False, True]} only here, "
        f"{injected[False, False]} in neither."
    )
    return 1 if verdicts["different"] else 0


if __name__ == "__main__":
    sys.exit(main())
