"""Commands that recall and look back."""

from ...memory.facade import Memory
from .commands import Command, Flag

_BOUND = "A bare date includes that day."

RECALL = [
    Command(
        "search",
        Memory.search,
        "Find facts and episodes, best first.",
        'search "project deadline"',
        'search "project deadline" --as-of 2026-03-01',
        'search "project deadline" --known-at 2 --kind fact',
        'search "project deadline" --all --agent kit',
        kinds=Flag(
            "--kind fact|episode|record", "Only this kind. May be repeated.", kind=list[str]
        ),
        category=Flag("--category", "Only this category."),
    ),
    Command(
        "context",
        Memory.context,
        "Print the profile and relevant memories, ready for a prompt.",
        'context "Where should we eat?" --max-tokens 500',
        max_tokens=Flag("--max-tokens N", "The token budget."),
    ),
    Command(
        "profile",
        Memory.profile,
        "Show lasting facts, recent context and topics, of an entity or of all.",
        "profile",
        "profile Sarah --as-of 2026-03-01",
        name=Flag("NAME"),
    ),
    Command(
        "ask",
        Memory.ask,
        "Answer a question with a model. Without one, show the evidence.",
        'ask "Which customers on Pro are overdue?"',
        question=Flag("QUESTION"),
        top_k=Flag("--top-k N", "How much evidence to find."),
    ),
    Command(
        "count",
        Memory.count,
        "Count distinct events of a kind, and sum their amounts.",
        "count trip --entity Sarah",
        "count taxi --since 2026-03-01 --until 2026-03-31",
        kind=Flag("KIND"),
        since=Flag("--since TIME", _BOUND),
        until=Flag("--until TIME", _BOUND),
    ),
    Command(
        "facts",
        Memory.facts,
        "List facts, oldest first.",
        "facts",
        "facts --as-of 2026-03-01",
        doubted=Flag("--doubted", "Only those that a later episode may have replaced."),
    ),
    Command(
        "entities",
        Memory.entities,
        "List the people and things that facts are about.",
        "entities --limit 20",
    ),
    Command(
        "episodes",
        Memory.episodes,
        "List episodes, newest first.",
        "episodes --limit 5",
        "episodes --session s1 --as-of 2026-03-01",
        speaker=Flag("--speaker NAME", "Only by them."),
    ),
    Command(
        "episode",
        Memory.episode,
        "Show an episode, its status and its facts.",
        "episode e5d1c0a7b3f2e4d69",
        id=Flag("EPISODE"),
    ),
]

HISTORY = [
    Command(
        "history",
        Memory.history,
        "Show what has been true of an entity, and what that replaced.",
        "history Sarah",
        name=Flag("NAME"),
    ),
    Command(
        "why",
        Memory.why,
        "Show the words that a fact came from, and what it replaced.",
        "why 3f9a1c07be52d846",
        fact=Flag("FACT", "An id that search, facts or history printed."),
    ),
    Command(
        "diff",
        Memory.diff,
        "Show what changed between two points, on either clock.\n\n"
        "It ends at --as-of and --known-at, or else now.",
        "diff --from-as-of 2026-03-01 --as-of 2026-04-01   # what changed in the world",
        "diff --from-known-at 2                            # what was learned since",
        from_as_of=Flag("--from-as-of TIME", "Start from what was true then."),
        from_known_at=Flag("--from-known-at TIME|POSITION", "Start from what was believed then."),
    ),
    Command(
        "log",
        Memory.log,
        "Show the latest commits, newest first.",
        "log",
        "log --known-at 120 --limit 5",
        max_events=Flag("--max-events N", "Only so many of each commit."),
    ),
]
