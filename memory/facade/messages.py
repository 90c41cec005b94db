"""The methods of `Memory` that take messages in."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from ...events.claims import Role
from ...events.times import from_micros
from ..access.roles import STRING_IS_TEXT, needs
from ..core.checks import check_text
from ..core.ingest import new_episode
from ..core.moments import Time
from ..files.textfiles import File
from ..files.times import loose_time
from ..messages import intake
from ..messages.chat_files import Progress, ingest_chat
from ..messages.transcripts import remember_transcript
from ..views import results
from .handle import Handle


class MessageMethods(Handle):
    @needs("write")
    def ingest(
        self,
        text: str,
        *,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        session: str | None = None,
        agent: str | None = None,
        id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        claims: Iterable[Mapping[str, Any]] | None = None,
        wait: bool = True,
    ) -> results.Ingested:
        """Remembers one message. A retry with the same `id` counts once.

        With `claims`, no extractor runs. With `wait=False` it returns once the message is safe.
        """
        fields = {"text": text, "at": at, "speaker": speaker, "role": role, "session": session}
        fields |= {"agent": agent, "id": id, "metadata": metadata, "claims": claims}
        return intake.remember(self._namespace, self._engine.extractions, fields, wait)

    @needs("write")
    def ingest_batch(
        self, episodes: Iterable[Mapping[str, Any]], *, wait: bool = True
    ) -> results.BatchIngested:
        """Remembers up to 1,000 messages, all or none. Each has the arguments of `ingest`."""
        return intake.remember_batch(self._namespace, self._engine.extractions, episodes, wait)

    @needs("write")
    def ingest_transcript(self, turns: Iterable[Mapping[str, Any]]) -> results.TranscriptIngested:
        """Remembers those turns of a conversation that their session lacks, for a caller that sends
        it whole each time and has no ids. Each has the arguments of `ingest`."""
        return remember_transcript(self._namespace, self._engine.extractions, turns)

    @needs("write")
    def ingest_chat(
        self,
        file: File,
        *,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        session: str | None = None,
        agent: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        encoding: str | None = None,
        progress: Progress | None = None,
    ) -> results.ChatIngested:
        """Remembers chat messages in JSON or JSON Lines. Run it again to resume.

        `at` to `metadata` fill in what a message leaves out. Any other text is one message.
        """
        defaults = {"at": at, "speaker": speaker, "role": role, "session": session, "agent": agent}
        defaults |= {"metadata": metadata}
        return ingest_chat(
            self._namespace, self._engine.extractions, file, defaults, encoding, progress
        )

    @needs("write")
    def extract(
        self,
        text: str,
        *,
        at: Time | None = None,
        speaker: str | None = None,
        role: Role | None = None,
        schema: Annotated[File, STRING_IS_TEXT] | None = None,
    ) -> results.Extracted:
        """What `ingest` would make of a text. Stores nothing. `schema` is a draft to try, given as
        for `set_schema`."""
        from ..records.xmd import given_schema

        draft = None if schema is None else given_schema(schema)
        fields = {"text": text, "at": at, "speaker": speaker, "role": role}
        reader = self._engine.extractions.reader.with_schema(draft)
        return reader.dry_run(self._namespace, new_episode(self._engine, fields).recorded)

    @needs("write")
    def retry(self) -> results.BatchIngested:
        """Reads the uploads that wait, and extracts the episodes that are pending or failed.

        It also waits for those that are being extracted in the background.
        """
        return intake.retry(self._namespace, self._engine.extractions)

    @needs("read")
    def read_time(self, text: str, *, last_day: bool = False, name: str = "time") -> Time:
        """A time in any spelling, such as "March 1" or "last week", as the other methods take it.
        A period stands for its first day, or its `last_day`. An error calls it by `name`."""
        now = from_micros(self._engine.now())
        return loose_time(check_text(text, name), name, self._engine.times, now, last_day=last_day)
