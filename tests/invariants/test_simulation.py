"""A seeded mix of writes, edits, races and restarts, with invariants checked at each step.

`pytest tests/invariants/test_simulation.py -s` prints each seed.
SIMULATION_SEEDS=500 runs more of them.
"""

import io
import os
import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from tempfile import TemporaryDirectory
from threading import Barrier
from unittest.mock import patch

import pytest
from backends import seeds
from histories import day, generate
from replays import state, state_without_undone_edits

from hitherto import Conflict, HithertoError, InvalidInput, Memory, NotFound
from hitherto.events.claims import Claim
from hitherto.graph.draft import Draft
from hitherto.graph.rows import DoubtedRow, DoubtRow
from hitherto.language.extraction import Extraction
from hitherto.language.local import LocalExtractor
from hitherto.memory.edits import aliases
from hitherto.projector import stretches
from hitherto.projector.doubts import rederive_doubted

SUBJECTS = ["Ada", "Ada", "Addie", "Ada Quill", "Bo"]
ATTRIBUTES = ["base", "base", "home", "favourite colour", "favorite color"]
LIKES = ["hiking", "hiking a lot", "tea", "green tea"]
EMBEDDED = {"embeddings": "none", "kafka": "", "neo4j": ""}
SEEDS = range(int(os.environ.get("SIMULATION_SEEDS", "0"))) or seeds(2, full=4)


def answer(memory, call):
    """The position that it returns, or how it was refused."""
    method, arguments, options = call
    try:
        return getattr(memory, method)(*arguments, **options).position
    except HithertoError as error:
        return type(error)


def audited_state(memory):
    return state(memory), [(each.kind, each.status) for each in memory.edits().edits]


def doubts(memory):
    return memory._namespace.read(lambda now: sorted(now.select(DoubtedRow)))


def doubts_from_scratch(memory):
    """What the projector gives if it takes every doubt for new, and knows of none that stands."""

    def derive(now):
        bare = Draft(now)
        bare.remove([*now.select(DoubtRow), *now.select(DoubtedRow)])
        draft = Draft(bare)
        draft.add(now.select(DoubtRow))
        rederive_doubted(draft, [])
        return sorted(draft.select(DoubtedRow))

    return memory._namespace.read(derive)


class Simulation:
    def __init__(self, open_memory, backend, seed):
        self.rng = random.Random(seed)
        self.open_memory, self.backend = open_memory, backend
        self.memory = open_memory()
        self.claims = iter(generate(self.rng, size=400, days=60, oddness=0.5, dated=0.2))
        self.episodes = []
        self.known = []
        """The ids of claims, some of which may have gone since."""

    def step(self):
        steps = {
            self.ingest_claims: 6,
            self.ingest_text: 3,
            self.retract: 1,
            self.edit: 6,
            self.mark: 2,
            self.settle: 4,
            self.dream: 1,
            self.reprocess: 1,
            self.review: 2,
            self.revert: 3,
            self.race: 5,
            self.restart: 0.5,
        }
        self.known += [each.partition(".")[0] for each in self.some_facts(2)]
        (step,) = self.rng.choices(list(steps), list(steps.values()))
        step() if len(self.episodes) > 3 else self.ingest_claims()
        return step.__name__

    def extract(self, utterance):
        """Another answer each time, as a model gives."""
        if utterance.text.startswith("{"):
            return Extraction((Claim.model_validate_json(utterance.text),))
        claims = [
            Claim(
                subject=self.rng.choice(SUBJECTS),
                attribute="likes",
                value=value,
                mode="add",
                category="preference",
                text=f"Ada likes {value}.",
            )
            for value in self.rng.sample(LIKES, self.rng.randint(0, 2))
        ]
        doubts = self.rng.sample(self.known, min(len(self.known), self.rng.choice([0, 3, 8])))
        return Extraction(tuple(claims), doubts=tuple(doubts))

    def ingest_claims(self):
        slots = [(self.rng.choice(SUBJECTS), self.rng.choice(ATTRIBUTES)) for _ in range(3)]
        episodes = [next(self.claims).episode(*slot) for slot in slots]
        self.episodes += [each.id for each in self.memory.ingest_batch(episodes).episodes]

    def ingest_text(self):
        self.episodes.append(self.memory.ingest("Chat.", at=day(self.rng.randrange(60))).episode.id)

    def retract(self):
        self.memory.retract(self.episodes.pop(self.rng.randrange(len(self.episodes))))

    def some_facts(self, count):
        facts = self.memory.facts(all=True, limit=1000).facts
        return [fact.id for fact in self.rng.sample(facts, min(count, len(facts)))]

    def edit(self):
        names = self.rng.sample(SUBJECTS[1:], 2), self.rng.sample(ATTRIBUTES[1:], 2)
        derived = {"subject": "Bo", "attribute": "mood", "value": "calm"}
        edit = self.rng.choice(
            [
                *[{"kind": "merge_facts", "facts": self.some_facts(2)} for _ in range(4)],
                {"kind": "merge_facts", "facts": self.some_facts(2), "text": "One fact."},
                {"kind": "merge_entities", "name": names[0][0], "into": names[0][1]},
                {"kind": "merge_attributes", "name": names[1][0], "into": names[1][1]},
                {"kind": "rewrite", "facts": self.some_facts(1), "text": "Reworded."},
                {"kind": "derive", "facts": self.some_facts(2), "claim": derived},
            ]
        )
        with suppress(InvalidInput):  # Facts picked at random often cannot merge.
            self.memory.edit([edit | {"confidence": self.rng.choice([0.3, 1, 1])}])

    def mark(self):
        mark = self.rng.choice([self.memory.pin, self.memory.unpin, self.memory.forget])
        for fact in self.some_facts(1):
            with suppress(InvalidInput):  # A derived fact cannot be pinned.
                mark(fact)

    def settle(self):
        doubted = [fact.id for fact in self.memory.facts(doubted=True).facts]
        fact = self.rng.choice(doubted * 3 + self.some_facts(3) or ["0" * 16])
        holds = self.rng.random() < 0.4
        at = None if holds or self.rng.random() < 0.6 else day(self.rng.randrange(60))
        with suppress(InvalidInput, NotFound):  # It may be derived, or start after `at`.
            for each in self.memory.settle(fact, holds, at=at).facts:
                assert each.doubted_by == [] if holds else each.valid_to
                assert at is None or each.valid_to <= at

    def dream(self):
        self.memory.dream()
        before = self.memory.digest().digest
        assert self.memory.dream().edits == []
        assert self.memory.digest().digest == before

    def reprocess(self):
        self.memory.reprocess(self.rng.sample(self.episodes, 3), review=self.rng.random() < 0.3)

    def review(self):
        if waiting := self.memory.edits(status="proposed").edits:
            decide = self.rng.choice(
                [self.memory.approve, self.memory.approve, self.memory.decline]
            )
            decide(edits=[self.rng.choice(waiting).id])

    def revert(self):
        edits = self.memory.edits().edits
        chosen = self.rng.sample(edits, min(len(edits), self.rng.randint(1, 2)))
        self.memory.revert(edits=[edit.id for edit in chosen])

    def rivals(self):
        """Two writes that contend for one name, fact or edit."""
        alias, *names = self.rng.sample([*SUBJECTS[1:], "Cy", "Di", "Ed"], 3)
        groups = [[("add_alias", [alias, name], {}) for name in names]] * 2
        groups.append([("add_alias", names, {}), ("add_alias", names[::-1], {})])
        groups.append([("remove_alias", [alias], {})] * 2)
        for fact in self.some_facts(1):
            groups.append([(how, [fact], {}) for how in ("pin", "pin", "unpin", "forget")])
        edits = self.memory.edits().edits
        for edit in self.rng.sample(edits, min(len(edits), 2)):
            ways = ("approve", "decline") if edit.status == "proposed" else ("revert",)
            groups.append([(how, [], {"edits": [edit.id]}) for how in (*ways, "revert")])
        return self.rng.sample(self.rng.choice(groups), 2)

    def race(self):
        """Another process writes between one write's plan and its commit. That must end as it
        would have, had they taken turns."""
        (slow, quick), before, turns = self.rivals(), io.BytesIO(), []
        self.memory.export(before)
        journal = self.memory._engine.journal
        append = journal.append

        def overtaken(*arguments):
            if not turns:
                with self.open_memory() as other:
                    turns.append((quick, answer(other, quick)))
            return append(*arguments)

        with patch.object(journal, "append", overtaken):
            turns.append((slow, answer(self.memory, slow)))
        with TemporaryDirectory() as home, Memory(home, **EMBEDDED) as copy:
            copy.import_(before)
            assert [(call, answer(copy, call)) for call, _ in turns] == turns
            assert audited_state(copy) == audited_state(self.memory)

    def restart(self):
        self.memory.close()
        if self.rng.random() < 0.5:
            self.backend.delete_graph()
        self.memory = self.open_memory()


def simulate(open_memory, backend, monkeypatch, seed, steps):
    print(f"Seed {seed}")
    simulation, past = Simulation(open_memory, backend, seed), {}
    monkeypatch.setattr(LocalExtractor, "extract", simulation.extract)
    monkeypatch.setattr(stretches, "SHORT_LANE", 3)
    for number in range(steps):
        where = f"seed {seed}, step {number}: {simulation.step()}"
        memory = simulation.memory
        assert state(memory) == state_without_undone_edits(memory), where
        assert memory.verify().problems == [], where
        assert doubts(memory) == doubts_from_scratch(memory), where
        now = memory.digest()
        past[now.position] = now
        then = simulation.rng.choice(list(past))
        assert memory.digest(known_at=then) == past[then], where
    assert memory.rebuild() == now


@pytest.mark.parametrize("backend", ["embedded"], indirect=True)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_invariants_hold_at_every_step(backend, open_memory, monkeypatch, seed):
    simulate(open_memory, backend, monkeypatch, seed, steps=40)


@pytest.mark.parametrize("backend", ["embedded"], indirect=True)
def test_it_finds_an_alias_that_is_committed_unchecked(backend, open_memory, monkeypatch):
    monkeypatch.setattr(aliases, "bears_on_edits", lambda event: False)

    with pytest.raises(AssertionError, match="add_alias"):
        simulate(open_memory, backend, monkeypatch, seed=0, steps=40)


@pytest.mark.parametrize("engines", [1, 2])
def test_of_two_threads_that_give_one_alias_one_is_refused(open_memory, engines):
    memories, barrier = [open_memory() for _ in range(engines)] * 2, Barrier(2)

    def name(memory, alias, entity):
        barrier.wait()
        return answer(memory, ("add_alias", [alias, entity], {}))

    with ThreadPoolExecutor(2) as threads:
        for n in range(10):
            answers = threads.map(name, memories, [f"Jo {n}"] * 2, [f"Joan {n}", f"Josef {n}"])
            assert set(answers) == {n + 1, Conflict}


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["kafka-neo4j"], indirect=True)
def test_they_hold_on_the_servers_too(backend, open_memory, monkeypatch):
    simulate(open_memory, backend, monkeypatch, seed=1_000, steps=25)
