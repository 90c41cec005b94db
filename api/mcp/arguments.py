"""What each tool takes. A model reads the docstrings and descriptions, so they speak to it."""

from typing import Any, Literal

from pydantic import Field, StrictInt

from ...events.claims import Category, Mode, Polarity
from ...memory.core.bounded import Input
from ...memory.core.episodes import Text


class Clocked(Input):
    as_of: str | None = Field(
        None, description="ISO 8601 date or time: what was true then. Leave out for now."
    )
    known_at: StrictInt | str | None = Field(
        None,
        description="ISO 8601 date or time, or a log position: only what had been learned by "
        "then. Leave out for all that is known.",
    )


class GivenClaim(Input):
    subject: Text = Field(description="A name, never a pronoun. 'user' if the user has none.")
    attribute: str = Field(
        description="Short, such as home, employer or allergy. Reuse the one that history shows, "
        "so that a new value replaces the old."
    )
    value: Text | None = Field(None, description="May be left out only with the mode end.")
    mode: Mode = Field(
        "set",
        description="set: one value at a time, replacing the last. add: one of many. end: this "
        "value, or all, no longer holds.",
    )
    polarity: Polarity = Field("positive", description="negative for a denial.")
    text: str | None = Field(None, description="The claim as one sentence that stands alone.")
    valid_from: str | None = Field(None, description="ISO 8601. By default, when it was said.")
    valid_to: str | None = Field(None, description="ISO 8601, exclusive.")
    category: Category = "insight"


class RememberArguments(Input):
    """Store something worth knowing in later conversations: a fact, preference, decision, plan or
    event. To change a fact, remember the new one: it supersedes the old, which stays in history.
    Give `claims` whenever you can, since you know the context; otherwise an extractor reads `text`.
    Do not store what you have just recalled."""

    text: str = Field(description="What was said, in the speaker's words if you have them.")
    claims: list[GivenClaim] | None = Field(None, description="The facts that the text states.")
    speaker: Text | None = Field(None, description="The name of whoever 'I' is in the text.")
    role: Literal["user", "assistant", "tool"] | None = Field(
        None,
        description="user by default, also for what the user told you, in your own words. "
        "assistant for your own conclusions, which replace a user's fact only if verified.",
    )
    verified: bool = Field(
        False,
        description="You checked these claims yourself, and `text` says how. They replace what "
        "the user said, and are stored as yours.",
    )
    at: str | None = Field(None, description="When it was said, in ISO 8601. By default, now.")
    id: Text | None = Field(None, description="With an id, a retry counts once.")


class RecallArguments(Clocked):
    """Search memory by meaning and keywords. Use it before you answer anything that may depend on
    earlier conversations. Gives what was said, dated and oldest first, any total or list that the
    question asks for, matching records and a short profile. Ask in plain words, also about the
    past."""

    query: str = Field(description="A question or a topic, with the names that matter.")
    entity: Text | None = Field(None, description="Only what is about this person or thing.")
    max_tokens: StrictInt = Field(1_500, description="The most that the answer may take.")
    ids: bool = Field(False, description="Also list each line's ids, for the tools that take one.")
    history: bool = Field(False, description="Also list past values, with when each held.")


class EntitiesArguments(Clocked):
    """The people and things in memory, most facts first. Reuse these names as subjects."""

    limit: StrictInt = 50


class ProfileArguments(Clocked):
    """What holds of one person or thing, or of everyone in memory: lasting facts, recent events
    and topics. Use it to get your bearings when you have no particular question."""

    name: Text | None = Field(None, description="Leave out for the whole memory.")
    limit: StrictInt = Field(10, description="Facts in each section.")


class HistoryArguments(Clocked):
    """How the facts about a person or thing changed: each value with the dates between which it
    held, oldest first. Use it for "before", "used to" and "since when"."""

    name: Text
    limit: StrictInt = Field(30, description="The latest this many facts.")


class WhyArguments(Clocked):
    """The evidence for a fact: who said it, when and in which words, what it replaced, and what
    ended it."""

    fact: str = Field(description="A fact's id, from profile, history or recall with ids.")


class SettleArguments(Input):
    """Say whether a fact still holds, when you know: one that is doubted, or that remember left
    standing. If it does, its doubts go. If not, it ends and stays in history."""

    fact: str = Field(description="A fact's id.")
    holds: bool
    ended_by: Text | None = Field(
        None, description="The episode that replaced it. Retracting that one undoes this."
    )
    at: str | None = Field(None, description="When it ended, in ISO 8601, if you know better.")
    reason: str | None = None


class AliasArguments(Input):
    """Make two names one entity, so that new values under either replace the old."""

    alias: Text
    entity: Text = Field(description="The name to keep.")


class ForgetArguments(Input):
    """Take facts out of recall, when the user asks. What they replaced stays replaced. If something
    has merely changed, use remember instead; if a message was wrong, retract. This does not erase:
    the log keeps the words."""

    facts: list[str] = Field(description="Facts' ids, from profile, history or recall with ids.")
    reason: str | None = None


class RetractArguments(Input):
    """Withdraw a message that was wrong. Its facts go, and those that it had replaced hold again.
    This does not erase: the log keeps the words."""

    episode: str = Field(description="The message's id, from remember, why or recall with ids.")
    reason: str | None = None


class GivenRecord(Input):
    type: str
    values: dict[str, Any] | None = Field(
        None, description="By field, with the key's fields. Others stay; null clears one."
    )
    id: Text | None = Field(None, description="Names the record, in place of its key.")
    key: dict[str, Any] | None = Field(None, description="Its present key, if `values` has a new.")
    delete: bool = False


class WriteRecordsArguments(Input):
    """Create, update or delete typed records. Call describe_records first for the types and their
    fields. A record with a key that exists is updated. The sound records land even if others are
    rejected, so read `rejected`."""

    records: list[GivenRecord]
    at: str | None = Field(None, description="Since when, in ISO 8601. By default, now.")


class QueryRecordsArguments(Clocked):
    """Run one SELECT, in SQLite's dialect, for exact lookups, counts, sums and joins. Each record
    type is a table of the same name: call describe_records first. The table `facts` has the
    remembered facts, with subject, attribute, value and text."""

    query: str
    parameters: dict[str, Any] | None = Field(None, description="The values of each :name.")
    limit: StrictInt = Field(100, description="Rows.")


class DescribeRecordsArguments(Input):
    """The record types, with their keys and fields, for write_records and query_records."""
