"""Writes the folder for a new format: a home, an export and a backup with every event type.

Run it once, with `python -P tests/contracts/formats/make.py`.
A released format's folder is never made again.
"""

import json
import os
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).parent
sys.path.append(str(HERE.parents[1] / "support"))

import scripted_claude as model  # noqa: E402
from paths import DOCUMENTS, ROOT  # noqa: E402

from hitherto import LangGraphStore, Memory, MemoryTool  # noqa: E402
from hitherto.runtime.files import FORMAT  # noqa: E402

SCHEMA = (ROOT / "examples/crm.yml").read_text(encoding="utf-8")
SCHEMA += "      one_customer: [manager]\n"
SCAN = (DOCUMENTS / "made/notice.png").read_bytes()
MESSAGE = {"text": "I moved to Zürich in May.", "id": "m2", "at": "2025-06-02T09:30:00+02:00"}
MESSAGE |= {"speaker": "Ana", "session": "s1", "agent": "kit", "metadata": {"n": 1.5, "π": [None]}}
CLAIMED = {"text": "Noted.", "id": "m4", "at": "2025-03-01"}
CLAIMED |= {"claims": [{"subject": "Ana", "attribute": "plan", "value": "Pro"}]}
PAGE = "# Garden\r\n\r\nThe gate code is quince.\r\n\r\n## Beds\r\n\r\nThe north bed has leeks.\r\n"


def say(memory, subject, attribute, value, at="2025-03-01", **fields):
    claim = {"subject": subject, "attribute": attribute, "value": value, **fields}
    done = memory.ingest(f"{subject}, {attribute}: {value}.", at=at, claims=[claim])
    return done.facts[0].id if done.facts else None


def tell(memory):
    memory.ingest("I live in Porto. I can't eat sesame.", id="m1", speaker="Ana", at="2025-01-10")
    memory.ingest(**MESSAGE)
    memory.ingest(**CLAIMED)
    memory.ingest("I went to Ghent last weekend.", speaker="Ana", at="2025-07-02")
    memory.ingest("Ana lives in Bern.", role="assistant", at="2025-07-03")
    say(memory, "Ana", "home", "Oslo", valid_from="2025-08-01", valid_to="2025-09-01")
    say(memory, "Ana", "pet", "cat", mode="add")
    say(memory, "Ana", "pet", "cat", at="2025-10-01", mode="end")
    memory.ingest("The office is in Braga.", id="wrong", at="2025-02-09")
    memory.retract("wrong", reason="That is the warehouse.")
    memory.configure(steering="Keep what matters.", buckets={"health": "allergies"})


def extract_by_model(home):
    with model.ScriptedClaude() as claude:
        os.environ |= {"ANTHROPIC_API_KEY": model.KEY, "no_proxy": "127.0.0.1"}
        with Memory(home, "story", extractor="claude", claude_url=claude.url) as memory:
            claude.queue(model.refusal())
            memory.ingest(
                "She rents a loft.", id="m3", speaker="Ana", session="s1", at="2025-07-05"
            )
            claude.queue(
                model.claims(
                    model.claim("rents a loft", "Ana", "housing", "a loft", contradicts=[1]),
                    model.claim("a loft", "Ana", "floor", "top", extends=[1]),
                    model.claim("owns a yacht", "Ana", "boat", "a yacht"),
                )
            )
            memory.retry()
            for name, identity in (("Vera", "erased"), ("Wanda", "kept")):
                memory.ingest(f"{name} is a dentist.", id=identity, session=identity, claims=[])
                borrowing = model.claim("in Faro", name, "home", "Faro", relies_on=[0])
                claude.queue(model.claims(borrowing))
                memory.pin(memory.ingest("She lives in Faro.", session=identity).facts[0].id)


def edit(memory):
    hiking, walking = (say(memory, "Bo", "likes", each, mode="add") for each in ("hikes", "walks"))
    lamp = say(memory, "Robert", "city", "Lund")
    claim = {"subject": "Bo", "attribute": "type", "value": "outdoors"}
    run = memory.edit(
        [
            {"kind": "merge_facts", "facts": [hiking, walking], "text": "Bo likes to walk."},
            {"kind": "merge_entities", "name": "Robert", "into": "Bo"},
            {"kind": "merge_attributes", "name": "city", "into": "home", "confidence": 0.5},
            {"kind": "merge_entities", "name": "Bo", "into": "Ana", "confidence": 0.1},
            {"kind": "rewrite", "facts": [lamp], "text": "Bo lives in Lund."},
            {"kind": "derive", "facts": [hiking], "claim": claim},
        ]
    )
    memory.approve(edits=[run.edits[2].id])
    memory.decline(edits=[run.edits[3].id], reason="Two people.")
    memory.revert(edits=[run.edits[4].id])
    memory.pin(lamp)
    memory.forget([say(memory, "Bo", "shoe size", "44")])
    memory.reprocess(["m3"])
    memory.ingest("I will fly to Riga on 3 March 2026.", speaker="Ana", at="2026-01-05")
    memory.dream(now="2026-06-01")


def keep_records(memory):
    memory.set_schema(SCHEMA)
    birch = {"name": "Birch", "seats": 15, "balance": 12.5, "renewal_date": "2026-04-01"}
    records = [{"type": "Customer", "values": birch, "id": "birch"}]
    records += [{"type": "Customer", "values": {"name": "Elm"}}]
    records += [{"type": "Employee", "values": {"name": "Ines"}}]
    memory.write_records(records, at="2026-01-01")
    for customer, at in (("Birch", "2026-03-01"), ("Elm", "2026-02-01")):
        link = {"type": "account", "values": {"customer": customer, "manager": "Ines"}}
        memory.write_records([link], at=at)
    memory.write_records([{"type": "Customer", "id": "birch", "values": {"balance": None}}])
    memory.write_records([{"type": "Customer", "key": "Elm", "delete": True}], at="2026-04-01")
    memory.ingest("Birch is on the Pro plan.", at="2026-03-02")
    changed = SCHEMA.replace("email:", "mail:").replace("seats: { type: int", "seats: { type: str")
    memory.set_schema(changed, rename={"Employee.email": "mail"}, convert=["Customer.seats"])


def keep_documents(memory):
    memory.add_document(PAGE.replace("quince", "medlar"), id="garden.md", at="2026-01-01")
    memory.add_document(PAGE, id="garden.md", at="2026-02-01")
    memory.update_document("garden.md", metadata={"shelf": 2}, source="notes", stamp="v2")
    memory.add_document("The shed is green.", id="shed", at="2026-01-01")
    memory.delete_document("shed", at="2026-03-01")
    memory.add_document(SCAN, id="lost", name="lost.png", wait=False)
    next(memory.home.glob("uploads/*/*")).unlink()
    memory.retry()
    note = {"command": "create", "path": "/memories/todo.md", "file_text": "Buy leeks.\n"}
    MemoryTool(memory).call(note)
    LangGraphStore(memory).put(("users", "ana"), "taste", {"tea": "green"})


def main(folder):
    home = folder / "home"
    home.mkdir(parents=True)
    (home / "config.yaml").write_text("timezone: Europe/Lisbon\nextractor: local\n")
    with Memory(home, "story") as memory:
        memory._engine.background.submit = lambda *given: None  # So that uploads wait.
        secret = memory.create_key("bot", role="operate", expires="2999-01-01").secret
        memory.create_key("gone", read_fields=["Customer.name"])
        memory.revoke_key("gone")
        memory.configure(steering="Be brief.", organisation=True)
        tell(memory)
        extract_by_model(home)
        edit(memory)
        keep_records(memory.with_key(secret))
        keep_documents(memory)
        memory.erase(["erased"])
        memory.rebuild(into_namespace="copy")
        wiped = memory.in_namespace("wiped")
        wiped.ingest("I live in Tartu.")
        wiped.erase(everything=True)
        wiped.ingest("I live in Turku.", at="2026-01-01")
        memory.in_namespace("scans").add_document(SCAN, id="scan", name="notice.png", wait=False)
        memory.search("Where does Ana live?")
        memory.in_namespace("copy").export(folder / "export.jsonl")
        memory.backup(folder / "backup.zip")
        digests = {
            each.name: [
                memory.in_namespace(each.name).digest(known_at=position).digest
                for position in range(1, each.position + 1)
            ]
            for each in memory.namespaces().namespaces
        }
    digests["copy"] = digests["copy"][-1:]
    sent = {"secret": secret, "message": MESSAGE, "claimed": CLAIMED, "page": PAGE}
    (folder / "expected.json").write_text(json.dumps({**sent, "digests": digests}, indent=1) + "\n")
    shutil.rmtree(home / "index", ignore_errors=True)


if __name__ == "__main__":
    main(HERE / str(FORMAT))
