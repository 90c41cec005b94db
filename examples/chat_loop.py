"""A chat with memory. It needs no language model and no key: `ask_model` stands in for yours."""

from hashlib import sha256
from tempfile import TemporaryDirectory

from hitherto import Client, Memory


def ask_model(system: str, text: str) -> str:
    print(f"{system}\nUser: {text}\n")
    return "Got it."


def chat(memory: Memory | Client, user_id: str, name: str, session: str, text: str) -> str:
    # A namespace's name cannot hold "@", and a hash never merges two users as a replacement can.
    user = memory.in_namespace(sha256(user_id.encode()).hexdigest())
    reply = ask_model(f"You are a helpful assistant.\n{user.context(text).text}", text)
    user.ingest(text, speaker=name, session=session)
    user.ingest(reply, role="assistant", session=session)
    return reply


with TemporaryDirectory() as home, Memory(home, extractor="local") as memory:
    chat(memory, "sam@example.com", "Sam", "first", "I live in Leeds. I'm allergic to penicillin.")
    chat(memory, "sam@example.com", "Sam", "second", "I moved to York.")
    chat(memory, "ana@example.com", "Ana", "first", "I live in Porto.")
    chat(memory, "sam@example.com", "Sam", "third", "Where do I live?")
