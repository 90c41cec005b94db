"""Prints the events of an embedded home as JSON Lines, from docs/format.md and without Hitherto.

Usage: python examples/read_home.py HOME [NAMESPACE]
"""

import base64
import hashlib
import json
import sqlite3
import sys
from pathlib import Path

from cryptography.hazmat.primitives.ciphers.aead import AESGCM


def envelopes(log, namespace):
    previous = ""
    query = "SELECT body FROM commits WHERE namespace = ? ORDER BY position"
    for (body,) in log.execute(query, [namespace]):
        commit = json.loads(body)
        if commit["format"] != 1 or commit["previous"] != previous:
            sys.exit(f"Commit {commit['position']} is of another format, or breaks the chain.")
        previous = hashlib.sha256(body).hexdigest()
        yield from ((commit["position"], envelope) for envelope in commit["events"])


def events(log, namespace):
    keys = dict(log.execute("SELECT id, secret FROM keys WHERE namespace = ?", [namespace]))

    def opened(envelope):
        cipher, sealed = AESGCM(keys[envelope["key_id"]]), base64.b64decode(envelope["sealed"])
        return json.loads(cipher.decrypt(bytes(12), sealed, envelope["id"].encode()))

    listed = list(envelopes(log, namespace))
    erasures = [(at, opened(each)) for at, each in listed if each["type"] == "erased"]
    erased = {identity for _, each in erasures for identity in each["events"]}
    wiped = max((at for at, each in erasures if each["scope"] == "namespace"), default=0)
    for position, envelope in listed:
        is_wiped = position < wiped and envelope["type"] not in ("erased", "namespace_frozen")
        if not (is_wiped or envelope["id"] in erased or keys.get(envelope["key_id"]) == b""):
            yield opened(envelope)


home, namespace, *_ = *sys.argv[1:], "default"
log = sqlite3.connect(f"{(Path(home) / 'log.db').resolve().as_uri()}?mode=ro", uri=True)
for event in events(log, namespace):
    print(json.dumps(event))
