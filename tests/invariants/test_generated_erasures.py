"""Random histories: whatever is erased leaves no word behind."""

import io
import json
import random
from collections import defaultdict
from unittest.mock import patch

import pytest
from backends import seeds
from crm import CRM, customer, write
from markers import files_holding, keys_of_events_holding, on_neo4j, says

from hitherto import Conflict
from hitherto.language.extraction import Extraction
from hitherto.language.local import LocalExtractor
from hitherto.memory.erasure import targets
from hitherto.memory.erasure.trace import Trace

SUBJECTS = ["Ana", "Acme Inc", "Acme, Inc.", "Bo"]
ATTRIBUTES = ["home", "Home town", "home_town", "likes"]


@pytest.mark.parametrize("seed", range(3))
def test_no_word_of_an_erased_episode_is_left(memory, seed):
    rng, words = random.Random(seed), {}
    for number in range(24):
        word = words[f"e{number}"] = f"word{number:02}x"
        said = {
            "subject": rng.choice([*SUBJECTS, f"Firm {word}"]),
            "attribute": rng.choice(ATTRIBUTES),
            "value": rng.choice(["Porto", "Oslo", word]),
            "mode": rng.choice(["set", "add"]),
        }
        said["text"] = f"{said['subject']} has {said['value']}: {word}."
        at = f"2025-01-{rng.randint(1, 28):02}T00:{number:02}"
        memory.ingest(said["text"], id=f"e{number}", at=at, claims=[said])
        facts = [fact.id for fact in memory.facts(all=True).facts if not fact.inferred]
        match rng.randrange(9):
            case 0 | 1:
                memory.dream()
            case 2 if facts:
                memory.forget([rng.choice(facts)])
            case 3 if facts:
                memory.pin(rng.choice(facts))
            case 4:
                memory.retract(f"e{rng.randint(0, number)}", reason="A slip.")
            case 5 if edits := memory.edits().edits:
                memory.revert(edits=[rng.choice(edits).id])
            case 6 if facts:
                memory.settle(rng.choice(facts), False)
    assert memory.edits().edits
    for _ in range(2):
        gone = {each: words.pop(each) for each in rng.sample(sorted(words), 6)}
        assert set(memory.erase(list(gone)).episodes) == gone.keys()
        readable = memory.log(limit=1000).model_dump_json()
        assert [word for word in gone.values() if word in readable] == []
        assert all(word in readable for word in words.values())
        assert memory.verify().problems == []
        memory.dream()


class Story:
    """A random history. Each piece has a secret, which free text may repeat wherever it can."""

    def __init__(self, memory, rng):
        self.memory, self.rng = memory, rng
        self.pieces = {}
        """From a secret to the ways of erasing it."""
        memory.set_schema(CRM)
        steps = [self.turn, self.reply, self.tool, self.record, self.document, self.document] * 2
        steps += [self.doubt] * 3
        steps += [self.forget, self.revert, self.rewrite, self.retract, self.alias] * 2
        rng.shuffle(steps)
        for step in [self.turn, *steps, memory.dream]:
            # A step's draws depend on the facts so far, and must not shift what is erased later.
            self.rng = random.Random(rng.random())
            step()
        self.rng = rng

    def secret(self):
        return f"Zq{len(self.pieces):02}v"

    def reason(self):
        return f"Because of {self.rng.choice(sorted(self.pieces))}."

    def say(self, text, month=1, **more):
        secret, day = self.secret(), self.rng.randint(1, 28)
        id = f"e{len(self.pieces)}"
        self.memory.ingest(text, id=id, at=f"2025-{month:02}-{day:02}", **more)
        self.pieces[secret] = [{"episodes": [id]}, {"entity": secret}]

    def turn(self):
        wordings = ["I moved to {}.", "I spent $40 at {} yesterday.", "I love {}.", "no, {}. 940"]
        self.say(self.rng.choice(wordings).format(self.secret()), speaker="Ana", session="chat")

    def reply(self):
        self.say(f"I recommend {self.secret()}. Shall I book it?", role="assistant", session="chat")

    def tool(self):
        spell = self.rng.choice([json.dumps, repr])
        self.say(spell({"found": f"Places:\n{self.secret()}"}), role="tool", session="chat")

    def record(self):
        secret, id = self.secret(), f"r{len(self.pieces)}"
        write(self.memory, customer(secret, plan="pro"), episode=id)
        self.pieces[secret] = [{"episodes": [id]}, {"entity": secret}]

    def document(self):
        """Its labels repeat the secret, in a version that is no longer the latest."""
        secret, id = self.secret(), f"d{len(self.pieces)}"
        labels = self.rng.choice([{"metadata": {"gist": f"On {secret}"}}, {"title": secret}])
        self.memory.add_document(f"Bo works at {secret}.", id=id, **labels)
        chunks = [
            each.id for each in self.memory.episodes(limit=1000).episodes if each.document == id
        ]
        self.memory.add_document("Bo is away.", id=id, title="Notes", metadata={})
        self.pieces[secret] = [{"episodes": chunks}, {"document": id}, {"entity": secret}]

    def fact(self):
        facts = [fact for fact in self.memory.facts().facts if not fact.inferred]
        return self.rng.choice(sorted(facts, key=lambda fact: fact.text)).id if facts else None

    def forget(self):
        if fact := self.fact():
            self.memory.forget([fact], reason=self.rng.choice([None, self.reason()]))

    def doubt(self):
        """A turn that puts facts in doubt, of which one may then be settled."""
        facts = sorted(self.memory.facts().facts, key=lambda fact: fact.text)
        ids = [fact.id for fact in facts if not fact.inferred]
        doubts = tuple(self.rng.sample(ids, min(len(ids), 3)))
        with patch.object(LocalExtractor, "read", return_value=[Extraction(doubts=doubts)]):
            self.say(f"Packing for {self.secret()}.", month=2, speaker="Ana", session="chat")
        for fact in doubts[: self.rng.randrange(3)]:
            self.memory.settle(fact, self.rng.random() < 0.5, reason=self.reason())

    def rewrite(self):
        if fact := self.fact():
            text = self.rng.choice([f"Reworded {self.rng.random()}.", self.reason()])
            self.memory.edit([{"kind": "rewrite", "facts": [fact], "text": text}])

    def revert(self):
        if edits := self.memory.edits().edits:
            self.memory.revert(edits=[self.rng.choice(edits).id], reason=self.reason())

    def retract(self):
        id = self.memory.ingest(f"Hm {self.rng.random()}.", claims=[]).episode.id
        self.memory.retract(id, reason=self.reason())

    def alias(self):
        name = f"Firm {self.rng.randrange(10**6)}"
        for each in (name, f"The {name}"):
            says(self.memory, each, "size", "small", "2025-01-01")
        merge = {"kind": "merge_entities", "name": f"The {name}", "into": name}
        self.memory.edit([merge | {"reason": self.reason()}])

    def erase_one(self):
        secret = self.rng.choice(sorted(self.pieces))
        ways = self.pieces.pop(secret)
        try:
            self.memory.erase(**self.rng.choice(ways))
        except Conflict:  # A passage that its document's title repeats.
            self.memory.erase(**ways[1])
        return secret


def doors(memory, secret, past):
    """What each door shows. Some repeat the question, so it only comes close to the secret."""
    shown = defaultdict(list)
    for known_at in (None, past):
        then = {"known_at": known_at}
        facts = memory.facts(all=True, limit=1000, **then)
        documents = memory.documents(**then)
        shown["facts"] += [facts, memory.entities(**then), memory.aliases(**then)]
        shown["why"] += [memory.why(fact.id, **then) for fact in facts.facts]
        shown["history"] += [
            memory.history(name, **then) for name in {f.subject for f in facts.facts}
        ]
        shown["episodes"] += [memory.episodes(limit=1000, **then)]
        shown["documents"] += [memory.document_versions(d.id, **then) for d in documents.documents]
        shown["search"] += memory.search(f"{secret} Ana Bo", all=True, top_k=50, **then).results
        shown["count"] += [memory.count(**then)]
        for question in ("Where does Ana live?", "What did you recommend?", "What did I spend?"):
            shown["context"] += [memory.context(question, **then)]
        for table in ("facts_history", "Customer_history"):
            shown["sql"] += [memory.sql(f"SELECT * FROM {table}", **then)]
    shown["edits"] += [memory.edits(), memory.dreams()]
    shown["log"] += [memory.log(limit=1000)]
    memory.export(exported := io.BytesIO())
    texts = {door: " ".join(v.model_dump_json() for v in views) for door, views in shown.items()}
    return texts | {"export": exported.getvalue().decode()}


def leaks(memory, seed, erasures=5):
    """Where erased secrets are left. The others, and the effects of edits, must stay."""
    story, found = Story(memory, random.Random(seed)), set()
    aliases = {each.alias for each in memory.aliases().aliases}
    keys = {secret: keys_of_events_holding(memory, secret) for secret in story.pieces}
    before = doors(memory, "", None)  # It also fills the caches.
    assert [door for door, text in before.items() if "zq" not in text.lower()] in ([], ["count"])
    for _ in range(erasures):
        past = 1 + int(story.rng.random() * memory.stats().position)
        secret = story.erase_one()
        shown = doors(memory, secret, past)
        found |= {door for door, text in shown.items() if secret.lower() in text.lower()}
        found |= {"neo4j"} if secret.lower() in on_neo4j(memory) else set()
        found |= set(files_holding(memory.home, secret, *keys[secret]))
        assert [each for each in story.pieces if each not in shown["log"]] == []
    assert {each.alias for each in memory.aliases().aliases} == aliases
    assert memory.verify().problems == []
    return found


@pytest.mark.parametrize("seed", range(6))
def test_an_erased_piece_is_behind_no_door_and_in_no_byte(memory, seed):
    assert leaks(memory, seed) == set()


@pytest.mark.parametrize("seed", seeds(1, 3))
def test_it_is_so_on_either_back_end(backend, memory, seed):
    assert leaks(memory, 6 + seed, erasures=2) == set()


@pytest.mark.parametrize(
    ("owner", "name", "fault", "door"),
    [
        (Trace, "_echoing", lambda trace: [], "documents"),
        (Trace, "_labelled_with_it", lambda trace: [], "edits"),
        (targets, "_without_backslashes", lambda text: text, "episodes"),
    ],
)
def test_it_finds_a_fault_that_is_put_back(memory, monkeypatch, owner, name, fault, door):
    monkeypatch.setattr(owner, name, fault)
    assert any(door in leaks(memory.in_namespace(f"n{seed}"), seed) for seed in range(6))
