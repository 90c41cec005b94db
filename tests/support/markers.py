"""A word to plant in memory, and the places in which to look for it after an erasure."""

from crm import CRM, customer, write

MARKER = "Zyxwovia"


def says(memory, subject, attribute, value, at, id=None, mode="set", **more):
    given = {"subject": subject, "attribute": attribute, "value": value, "mode": mode}
    return memory.ingest(f"{subject}: {attribute} {value}", at=at, id=id, claims=[given], **more)


def values(memory, **clocks):
    return sorted(fact.value for fact in memory.facts(**clocks).facts)


def files_holding(home, *needles):
    wanted = [n.lower() if isinstance(n, bytes) else n.lower().encode() for n in needles]
    files = (path for path in home.rglob("*") if path.is_file())
    return sorted(p.name for p in files if any(n in p.read_bytes().lower() for n in wanted))


def on_neo4j(memory):
    if not memory._engine.settings.neo4j:
        return ""
    with memory._engine.graph.read_session() as session:
        nodes = session.run("MATCH (n) RETURN properties(n)").values()
        edges = session.run("MATCH ()-[r]->() RETURN properties(r)").values()
    assert nodes
    return repr([nodes, edges]).lower()


def entries(memory):
    journal = memory._engine.journal
    return list(journal.read(memory.namespace, 0, journal.log.head(memory.namespace).position))


def keys_of_events_holding(memory, word):
    return [
        key.secret
        for entry in entries(memory)
        for key, event in zip(entry.keys, entry.events, strict=True)
        if word.lower() in event.model_dump_json().lower()
    ]


def all_that_shows(memory):
    head = memory.stats().position
    views = [memory.log(limit=1000), memory.edits(), memory.entities(), memory.aliases()]
    views += [memory.facts(all=True, known_at=position) for position in range(1, head + 1)]
    views += [memory.search(MARKER, all=True, known_at=position) for position in (2, head)]
    return " ".join(view.model_dump_json(exclude={"query"}) for view in views).lower()


def plant(memory):
    """The marker in facts, a record, merges of names and of facts, a rewording and a pin."""
    memory.set_schema(CRM)
    says(memory, "Ana", "home", "Porto", "2025-01-01", id="before")
    memory.ingest(f"I live in {MARKER} now. I'm flying to {MARKER} Bay on March 5.",
                  speaker="Ana", at="2025-02-01", id="secret")  # fmt: skip
    says(memory, f"{MARKER} Inc", "size", "small", "2025-02-02", id="firm")
    says(memory, f"{MARKER}, Inc.", "field", "rope", "2025-02-03", id="firm-again")
    write(memory, customer(MARKER, plan="pro"), episode="record")
    kinds = {edit.kind for edit in memory.dream(now="2025-06-01").edits}
    assert kinds >= {"merge_entities", "rewrite"}
    memory.pin(next(fact.id for fact in memory.facts().facts if fact.value == MARKER))
    return ["secret", "firm", "firm-again", "record"]
