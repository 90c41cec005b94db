"""kafka-python's clients, each lent to one call at a time. Their failures come out as ours."""

# pyright: reportMissingTypeStubs=false

import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any

from kafka import errors
from kafka.net.compat import KafkaNetClient

from ...runtime.errors import Damaged, HithertoError, Unavailable
from .endpoint import Endpoint, Refused

_MAX_CLIENTS = 8


class Pool:
    """A client that failed is closed, so that nothing left in its buffers is sent later."""

    def __init__(
        self, endpoint: Endpoint, make: Callable[[], Any], close: Callable[[Any], object]
    ) -> None:
        self._endpoint = endpoint
        self._make = make
        self._close = close
        self._idle: list[Any] = []
        self._places = threading.Semaphore(_MAX_CLIENTS)

    @contextmanager
    def lent(self) -> Generator[Any]:
        if not self._places.acquire(timeout=self._endpoint.timeout_s):
            raise Unavailable(f"{self._endpoint.name} is not keeping up with the requests.")
        try:
            with translated(self._endpoint):
                client = self._borrow()
                try:
                    yield client
                except BaseException:
                    self._close(client)
                    raise
                self._idle.append(client)
        finally:
            self._places.release()

    def close(self) -> None:
        while self._idle:
            self._close(self._idle.pop())

    def _borrow(self) -> Any:
        try:
            return self._idle.pop()
        except IndexError:
            return self._make()


def connect(endpoint: Endpoint, kind: Callable[..., Any], **options: Any) -> Any:
    endpoint.knock()
    networks: list[Any] = []

    def network(**config: Any) -> Any:
        networks.append(KafkaNetClient(**config))
        return networks[-1]

    try:
        return kind(**endpoint.client_options(), **options, kafka_client=network)
    except BaseException:
        # A client that fails to connect would leave its thread and sockets behind.
        for each in networks:
            each.close()
        raise


@contextmanager
def translated(endpoint: Endpoint) -> Generator[None]:
    try:
        yield
    except errors.KafkaError as error:
        raise _ours(endpoint.name, error) from error


def _ours(kafka: str, error: Exception) -> HithertoError:
    if isinstance(error, errors.AuthorizationError):
        return Refused(f"{kafka} does not allow this user what Hitherto needs ({error}).")
    if isinstance(error, errors.OffsetOutOfRangeError):
        return Damaged(f"{kafka} no longer holds records that the log needs ({error}).")
    if "bootstrap" in str(error):
        # kafka-python retries a refused sign-in until its timeout, and does not say why.
        return Unavailable(
            f"{kafka} takes connections but does not let us in. If it is running, check the "
            "settings for TLS (kafka_tls, kafka_cert_file) and for the sign-in (kafka_user, "
            "kafka_password, kafka_sasl)."
        )
    return Unavailable(f"{kafka} is not available ({error}).")
