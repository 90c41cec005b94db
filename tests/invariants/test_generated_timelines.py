"""The projector against the naive reference, and its shortcuts against whole reruns."""

import random
from collections import Counter

import pytest
from backends import seeds
from histories import agrees, day, generate, read_dated

from hitherto.graph.sqlite_store import SqliteStore
from hitherto.language.local import LocalExtractor
from hitherto.projector import facts, stretches


@pytest.fixture(autouse=True)
def dated_claims(memory, monkeypatch):
    monkeypatch.setattr(LocalExtractor, "read", read_dated)


def holding(all_facts, moment):
    return sorted(
        (fact.value, fact.polarity == "negative", fact.role)
        for fact in all_facts
        if fact.valid_from <= moment and (fact.valid_to is None or moment < fact.valid_to)
    )


@pytest.mark.parametrize("hundred", seeds(2, full=4))
def test_timelines_agree_with_the_naive_reference(memory, hundred):
    for seed in range(100 * hundred, 100 * hundred + 100):
        rng = random.Random(seed)
        history = generate(
            rng, size=rng.randint(1, 12), days=rng.choice([4, 20]), dated=seed % 2 / 2
        )
        space = memory.in_namespace(f"seed-{seed}")
        space.ingest_batch([said.episode() for said in history])
        found = space.facts(all=True).facts

        for moment in range(-9, 34):
            assert agrees(holding(found, day(moment)), history, moment), (seed, moment)
        stated = {f"m{said.arrival}" for said in history if said.mode != "end"}
        assert {source for fact in found for source in fact.sources} == stated, seed
        assert max(Counter(fact.id for fact in found).values(), default=1) == 1, seed


@pytest.mark.parametrize("seed", seeds(4, full=12))
def test_rerunning_a_stretch_equals_rerunning_the_slot(memory, monkeypatch, seed):
    monkeypatch.setattr(stretches, "SHORT_LANE", 2)
    rng = random.Random(seed)
    days, oddness = rng.choice([10, 40, 300]), rng.choice([0.2, 0.5, 1])
    history = generate(rng, size=70, days=days, oddness=oddness, dated=seed % 2 / 3)
    live = []
    for said in history:
        memory.ingest(**said.episode(subject=rng.choice(["Ada", "Ada", "Ada", "Addie"])))
        live.append(said)
        if rng.random() < 0.2:
            memory.retract(f"m{live.pop(rng.randrange(len(live))).arrival}")
        if said.arrival in (20, 50):
            memory.add_alias("Addie", "Ada")
        if said.arrival == 35:
            memory.remove_alias("Addie")
        if said.arrival % 23 == 0:
            assert memory.verify().problems == []

    assert memory.verify().problems == []
    found = memory.facts(all=True, limit=1000).facts
    for moment in {said.start for said in live}:
        assert agrees(holding(found, day(moment)), live, moment)


@pytest.mark.parametrize(("backdated", "role"), [(False, "user"), (True, "user"), (False, "tool")])
def test_a_write_to_a_long_timeline_touches_only_its_neighbours(
    memory, monkeypatch, backdated, role
):
    def change(number):
        claim = {"subject": "Pump", "attribute": "mode", "value": "ABC"[number % 3]}
        when = {"at": day(900), "claims": [claim | {"valid_from": day(number)}]}
        return {"text": "noted", "role": role} | (
            when if backdated else {"at": day(number), "claims": [claim]}
        )

    memory.ingest_batch([change(number) for number in range(300)])
    inputs, written = [], []
    timeline, apply = facts.timeline, SqliteStore.apply
    monkeypatch.setattr(facts, "timeline", lambda *a: inputs.append(len(a[1])) or timeline(*a))
    monkeypatch.setattr(SqliteStore, "apply", lambda *a: written.append(a[-1]) or apply(*a))

    memory.ingest(**change(300))

    assert 0 < sum(inputs) < 10
    assert len(written[0].closed) == 1
