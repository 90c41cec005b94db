"""Generated writes, late ones and retractions among them, against a naive reference."""

import random

import pytest
from backends import seeds
from crm import CRM, account, customer, deleted, employee

DAYS = [f"2026-01-{day:02}" for day in range(1, 13)]
NAMES = "abc"


def at_day(writes, day):
    """Replays the customers' accepted writes in order of time, then of arrival."""
    found = {}
    for at, record in sorted(writes, key=lambda write: write[0]):
        name = record["values"]["name"]
        if at <= day and record.get("delete"):
            found.pop(name, None)
        elif at <= day:
            found[name] = found.get(name, {}) | record["values"]
    return sorted([n, v.get("plan") or "free", v.get("seats")] for n, v in found.items())


def some_record(rng):
    name = rng.choice(NAMES)
    fields = {"plan": rng.choice(["pro", "free", None]), "seats": rng.choice([1, 2, None])}
    some = dict(rng.sample(sorted(fields.items()), rng.randint(0, 2)))
    link, person = account(name, rng.choice(NAMES)), employee(name)
    kinds = [customer(name, **some), person, link]
    return rng.choice([*kinds * 3, *map(deleted, (customer(name), person, link))])


def play(memory, seed, steps):
    rng, live = random.Random(seed), {}
    memory.set_schema(CRM)
    for _ in range(steps):
        if live and rng.random() < 0.15:
            episode = rng.choice(sorted(live))
            memory.retract(episode)
            del live[episode]
        else:
            at, record = rng.choice(DAYS), some_record(rng)
            for episode in memory.write_records(
                [record], at=at, episode=str(rng.random())
            ).episodes:
                live[episode] = at, record
        day = rng.choice(DAYS)
        writes = [write for write in live.values() if write[1]["type"] == "Customer"]
        rows = memory.sql("SELECT name, plan, seats FROM Customer ORDER BY name", as_of=day).rows
        assert rows == at_day(writes, day), f"seed {seed}"
        dangling = """SELECT * FROM account WHERE customer NOT IN (SELECT id FROM Customer)
            OR manager NOT IN (SELECT id FROM Employee) AND manager IS NOT NULL"""
        assert memory.sql(dangling, as_of=day).rows == [], f"seed {seed}"
        doubled = "SELECT customer FROM account GROUP BY customer HAVING count(*) > 1"
        assert memory.sql(doubled, as_of=day).rows == [], f"seed {seed}"
    assert memory.verify().problems == []


@pytest.mark.parametrize("seed", seeds(4, full=12))
def test_records_equal_the_reference(memory, seed):
    play(memory, seed, 80)


def test_they_do_on_the_servers_too(backend, memory):
    play(memory, 99, 30)


@pytest.mark.parametrize("seed", seeds(3, full=8))
def test_links_keep_both_their_keys_in_whatever_order_they_come(memory, seed):
    rng = random.Random(seed)
    memory.set_schema(CRM + "      one_customer: [manager]\n")
    memory.write_records([*map(customer, NAMES), *map(employee, NAMES)], at=DAYS[0])
    doubled = """SELECT * FROM account_history a JOIN account_history b
        ON a.id < b.id AND (a.customer = b.customer OR a.manager = b.manager)
        AND a.valid_from < coalesce(b.valid_to, 'z') AND b.valid_from < coalesce(a.valid_to, 'z')"""
    for _ in range(30):
        links = [
            account(*rng.choices(NAMES, k=2)) | {"id": rng.choice([None, None, "x", "y"])}
            for _ in range(rng.randint(1, 2))
        ]
        memory.write_records(links, at=rng.choice(DAYS))
        assert memory.sql(doubled).rows == [], f"seed {seed}"
    assert memory.verify().problems == []
