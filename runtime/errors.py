"""The errors that Hitherto raises. Each message names the cause."""


class HithertoError(Exception):
    """The base of every error that Hitherto raises on purpose."""


class InvalidInput(HithertoError, ValueError):
    """The request cannot be understood. Nothing was written."""


class TooLarge(InvalidInput):
    """The request is past a stated limit. Nothing was written."""


class NotFound(HithertoError, LookupError):
    """No such episode, fact or alias exists in the namespace."""


class Conflict(HithertoError):
    """The request contradicts what is stored. Nothing was written."""


class Unavailable(HithertoError):
    """Storage cannot be reached or written just now. A retry with the same id is safe."""


class OutcomeUnknown(Unavailable):
    """A write timed out and may still land. Sent again with `episode_ids`, it counts once."""

    episode_ids: tuple[str, ...] = ()


class Damaged(HithertoError):
    """Stored data fails its checks, or has a format that this version cannot read."""


class Unauthenticated(HithertoError):
    """An API key is needed, or the one given is unknown, revoked or expired."""


class Forbidden(HithertoError):
    """The API key does not allow this. Nothing was written."""


class RateLimited(HithertoError):
    """The API key has made too many calls. Nothing was written."""

    retry_after_s: int = 1
