"""When the model's service fails, no process of the home calls it for a while."""

import logging
import secrets
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path

from pydantic import AwareDatetime, Field, ValidationError

from ...events.claims import Frozen
from ...language.extraction import Extraction
from ...language.llm.settings import LlmSettings
from ...runtime.errors import Unavailable
from ...runtime.files import file_name, for_owner

_FIRST_WAIT_S, _LONGEST_WAIT_S = 5, 300
_LASTING_WAIT_S = 900
_LONGEST_ASKED_S = 86_400
_FORGOTTEN_AFTER = timedelta(days=7)

_logger = logging.getLogger("hitherto")


class Pause(Frozen):
    extractor: str
    cause: str
    until: AwareDatetime = Field(description="When the model will be tried again, at the earliest.")
    asked: bool = Field(description="Whether the service itself named the wait.")
    lasting: bool = Field(description="Whether someone must act, as on a bad key.")
    failures: int = Field(description="How many tries in a row have failed.")

    def __str__(self) -> str:
        end = f"{self.until:%Y-%m-%d %H:%M:%S} UTC"
        if self.lasting:
            then = (
                "Put that right, then run `hitherto retry`, and restart a server whose settings "
                f"changed. Otherwise the next try is at {end}."
            )
        elif self.until > _now():
            then = f"It resumes by itself at {end}."
        else:
            then = f"It was due to resume at {end}. If nothing is running, run `hitherto retry`."
        return f"Extraction is paused, and episodes stay pending. {self.cause.rstrip('.')}. {then}"


class Paused(Unavailable):
    def __init__(self, pause: Pause) -> None:
        super().__init__(str(pause))
        self.pause = pause


class Pauses:
    """Each model's pause is a file, which stays after its end until that model has answered."""

    def __init__(self, folder: Path, model: LlmSettings | None) -> None:
        self._has_model = model is not None
        name = f"{model.service} {model.model} {model.url}" if model else ""
        self._path = folder / f"{file_name(name)}.pause"
        self._met: Pause | None = None
        """The last that this process began."""

    def latest(self) -> Pause | None:
        """That of this process's model, or if it has none, of any. It may have ended."""
        paths = [self._path] if self._has_model else self._path.parent.glob("*.pause")
        return max(filter(None, map(_read, paths)), key=lambda each: each.until, default=None)

    def in_force(self) -> Pause | None:
        """A new process may have a better key, so a lasting failure holds only who has met one."""
        pause = _read(self._path)
        if pause is None or pause.until <= _now():
            return None
        return pause if not pause.lasting or (self._met and self._met.lasting) else None

    def begin(self, extractor: str, failure: Extraction) -> Pause:
        """Calls that were under way together count as one failure."""
        last, is_lasting = _read(self._path), failure.cause == "lasting"
        failures = last.failures if last else 0
        standing = self.in_force()
        failures += standing is None
        if failure.wait_s is not None:
            wait_s = min(max(failure.wait_s, 1), _LONGEST_ASKED_S)
        elif is_lasting:
            wait_s = _LASTING_WAIT_S
        else:
            wait_s = min(_FIRST_WAIT_S << max(failures - 1, 0), _LONGEST_WAIT_S)
        pause = Pause(
            extractor=extractor,
            cause=failure.error or "",
            until=_now() + timedelta(seconds=wait_s),
            asked=failure.wait_s is not None,
            lasting=is_lasting,
            failures=failures,
        )
        if standing and standing.until >= pause.until:
            return standing
        self._met = pause
        self._write(pause)
        if not standing:
            _logger.warning("%s", pause)
        return pause

    def cut_short(self) -> None:
        """For a user who asks for another try. What the service asked for is honoured."""
        if (pause := _read(self._path)) and not pause.asked and pause.until > _now():
            self._write(pause.model_copy(update={"until": _now()}))

    def end(self) -> None:
        """After an answer, which proves nothing if another call has failed since it was asked."""
        if _read(self._path) and not self.in_force():
            self._met = None
            with suppress(OSError):
                self._path.unlink()

    def _write(self, pause: Pause) -> None:
        draft = self._path.with_suffix(f".{secrets.token_hex(8)}")
        try:
            draft.parent.mkdir(mode=0o700, exist_ok=True)
            with open(draft, "x", encoding="utf-8", opener=for_owner) as file:
                file.write(pause.model_dump_json())
            draft.replace(self._path)
        except OSError as error:
            draft.unlink(missing_ok=True)
            raise Unavailable(f"Cannot write {self._path}: {error.strerror}.") from error


def _read(path: Path) -> Pause | None:
    try:
        pause = Pause.model_validate_json(path.read_bytes())
    except (OSError, ValidationError):
        return None
    return pause if _now() < pause.until + _FORGOTTEN_AFTER else None


def _now() -> datetime:
    return datetime.now(UTC)
