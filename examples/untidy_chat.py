"""Four months of untidy chat, and the prompts that two questions get from it."""

from tempfile import TemporaryDirectory

from hitherto import Memory

CHAT = {
    "2026-01-11": [
        ("user", "I'm allergic to penicillin."),
        ("user", "trying to budget, rent is 760 and the gym is another 40 ugh"),
        ("user", "whats a good name for a goldfish"),
        ("assistant", "Captain Bubbles."),
    ],
    "2026-03-02": [
        ("user", "can you proofread my friend's ad? \"I'm a nurse and I pay 500 a month in Hove\""),
    ],
    "2026-04-18": [
        ("user", "we're IN, got the keys to the new flat, cannot find the kettle"),
        ("assistant", "Congratulations! Is the rent the same there?"),
        ("user", "i wish. 915"),
        ("user", "no sorry 951"),
    ],
    "2026-05-04": [("user", "coffee 3.40 this morning"), ("user", "spent £12 on lunch")],
}
QUESTIONS = {"2026-04-20": "How much is my rent?", "2026-05-06": "what did I spend this week?"}

with TemporaryDirectory() as home, Memory(home, extractor="local") as memory:
    for day, turns in CHAT.items():
        for role, text in turns:
            speaker = "Maya" if role == "user" else None
            memory.ingest(text, at=f"{day}T19:00", role=role, speaker=speaker, session=day)
    for day, question in QUESTIONS.items():
        print(question, memory.context(question, as_of=day).text, sep="\n", end="\n\n")
