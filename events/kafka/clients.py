"""Where the brokers are, how to sign in, and kafka-python's clients, whose failures come out as
ours."""

# pyright: reportMissingTypeStubs=false

import socket
import ssl
import threading
from collections.abc import Callable, Generator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

from kafka import errors
from kafka.net.compat import KafkaNetClient

from ...runtime.errors import Damaged, HithertoError, InvalidInput, Unavailable
from .settings import KafkaSettings

_MAX_CLIENTS = 8


class Refused(Unavailable):
    """Kafka is there, and it or we turned the other down. Waiting will not help."""


class KafkaEndpoint:
    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        self._servers = [server.strip() for server in (settings.kafka or "").split(",")]
        self._addresses = [_address(server) for server in self._servers]
        self._tls = _tls_context(settings)
        self.name = f"Kafka at {settings.kafka}"
        self.timeout_s = settings.kafka_timeout_s
        if bool(settings.kafka_user) != bool(settings.kafka_password):
            raise InvalidInput("Set kafka_user and kafka_password together.")

    def client_options(self) -> dict[str, Any]:
        settings, timeout_ms = self._settings, int(self.timeout_s * 1000)
        transport = "SSL" if self._tls else "PLAINTEXT"
        options: dict[str, Any] = {
            "bootstrap_servers": self._servers,
            "client_id": "hitherto",
            "security_protocol": transport,
            "ssl_context": self._tls,
            "bootstrap_timeout_ms": timeout_ms,
            "request_timeout_ms": timeout_ms,
            "reconnect_backoff_max_ms": 500,
            "retry_backoff_ms": 20,
        }
        if settings.kafka_password:
            options |= {
                "security_protocol": f"SASL_{transport}",
                "sasl_mechanism": settings.kafka_sasl,
                "sasl_plain_username": settings.kafka_user,
                "sasl_plain_password": settings.kafka_password.get_secret_value(),
            }
        return options

    def knock(self) -> None:
        """Raises at once, with the cause, where the client would retry until its timeout."""
        causes: list[str] = []
        for host, port in self._addresses:
            try:
                patience_s = max(self.timeout_s / len(self._addresses), 1)
                with socket.create_connection((host, port), patience_s) as connection:
                    if self._tls:
                        self._tls.wrap_socket(connection, server_hostname=host).close()
                return
            except ssl.SSLCertVerificationError as error:
                raise Refused(
                    f"The certificate of {self.name} is not trusted: {error.verify_message}. "
                    "Check kafka_ca_file."
                ) from error
            except OSError as error:
                causes.append(error.strerror or str(error))
        raise Unavailable(f"Cannot reach {self.name}: {'; '.join(dict.fromkeys(causes))}.")


def _address(server: str) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{server}")
        if parts.hostname and parts.netloc == server and "@" not in server:
            return parts.hostname.encode("idna").decode(), parts.port or 9092
    except ValueError:
        pass
    raise InvalidInput("kafka: give the servers as host:port, with commas between them.")


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext | None:
    if settings.kafka_key_file and not settings.kafka_cert_file:
        raise InvalidInput("kafka_key_file needs kafka_cert_file.")
    if not (settings.kafka_tls or settings.kafka_ca_file or settings.kafka_cert_file):
        return None
    try:
        context = ssl.create_default_context(cafile=settings.kafka_ca_file)
    except OSError as error:
        raise InvalidInput(f"Cannot use kafka_ca_file: {error.strerror}.") from error
    if settings.kafka_cert_file:
        # With no password at all, OpenSSL would ask for one on the terminal.
        secret = settings.kafka_key_password
        password = secret.get_secret_value() if secret else ""
        try:
            context.load_cert_chain(settings.kafka_cert_file, settings.kafka_key_file, password)
        except OSError as error:
            raise InvalidInput(
                f"Cannot use kafka_cert_file with its key and password: {error.strerror}."
            ) from error
    return context


class ClientPool:
    """A client that failed is closed, so that nothing left in its buffers is sent later."""

    def __init__(
        self, endpoint: KafkaEndpoint, make: Callable[[], Any], close: Callable[[Any], object]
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


def connect(endpoint: KafkaEndpoint, kind: Callable[..., Any], **options: Any) -> Any:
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
def translated(endpoint: KafkaEndpoint) -> Generator[None]:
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
