"""The invented story in `bakery.jsonl`, looked back on with both clocks."""

from pathlib import Path
from tempfile import TemporaryDirectory

from hitherto import Memory

HOME = "Where does Nadia live?"
SUPPLIER = "Who supplies the bakery's flour?"

with TemporaryDirectory() as folder, Memory(folder) as memory:

    def ask(label: str, question: str, as_of: str | None = None, known_at: int | None = None):
        found = memory.search(question, kinds=["fact"], as_of=as_of, known_at=known_at)
        print(f"  {label:<32}{found.results[0].text}")

    told = memory.ingest_chat(Path(__file__).with_name("bakery.jsonl")).position

    print("In June, Nadia says that she moved in April.")
    ask("True in February:", HOME, as_of="2025-02-01")
    ask("True in May:", HOME, as_of="2025-05-01")

    print("In September she names a new supplier, but she meant her brother's shop.")
    ask("Before the retraction:", SUPPLIER)
    memory.retract("mix-up", reason="That was another shop")
    ask("After it:", SUPPLIER)
    ask("What the agent had believed:", SUPPLIER, known_at=told)
