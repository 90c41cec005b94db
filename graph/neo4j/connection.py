"""The driver: connects when first used, sets up the schema, and turns its failures into ours."""

import math
import threading
import time
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, contextmanager
from typing import Any, Literal, LiteralString, cast

from neo4j import READ_ACCESS, WRITE_ACCESS, Bookmarks, Driver, GraphDatabase, Query, Session
from neo4j.exceptions import DriverError, Neo4jError

from ...runtime.errors import Unavailable
from .marker import IS_OURS, OtherLog, Run
from .settings import Neo4jSettings

_SCHEMA_TRIES = 8
_PING_AFTER_IDLE_S = 1
"""So that a restarted or frozen server is noticed within the connection's timeout."""
_SILENCE_HOLDS_S = 1
"""Calls that queued behind a timeout share it, or each would add its own."""
_NOT_FOUND = "Neo.ClientError.Database.DatabaseNotFound"
_NOT_SERVING = (
    "Neo.TransientError.General.DatabaseUnavailable",
    "Neo.TransientError.Database.DatabaseUnavailable",
)
_NOT_LET_IN = tuple(
    f"Neo.ClientError.Security.{name}"
    for name in ("Unauthorized", "AuthenticationRateLimit", "CredentialsExpired")
)

Admit = Callable[[Run], str | None]
"""Raises `OtherLog`, or returns the id of the log that the database is marked with."""


class _NoDatabase(Unavailable):
    pass


class Neo4jConnection:
    """Safe to share between threads."""

    def __init__(
        self, settings: Neo4jSettings, schema: Mapping[str, str], admit: Admit | None = None
    ) -> None:
        """`schema` has the statement that makes each index or constraint, by its name. `admit`
        runs whenever the schema is checked."""
        self.feeder: str | None = None
        self._admit = admit
        self._settings = settings
        self._database = settings.neo4j_database
        self._schema = schema
        self._driver: Driver | None = None
        self._has_schema = False
        self._opening = threading.Lock()
        self._silence = (-math.inf, "")

    def run(self, statement: str, **parameters: object) -> list[list[Any]]:
        """One statement as one transaction, on the leader, which has every earlier write."""
        return self._prepared(statement, parameters, check_schema=not self._has_schema)

    def run_with_schema(self, statement: str, **parameters: object) -> list[list[Any]]:
        """As `run`, but first asks the server whether the schema is still there."""
        return self._prepared(statement, parameters, check_schema=True)

    def check_admission(self) -> None:
        """The database may have been emptied, or handed to another log, since it admitted us."""
        if not self.run(f"RETURN {IS_OURS}", feeder=self.feeder)[0][0]:
            self.run_with_schema("RETURN 1")

    @contextmanager
    def read_session(self) -> Generator[Session]:
        """It sees every write that the leader has, whichever member of a cluster serves it. The
        errors of a statement itself come through as the driver raised them.

        It has a driver of its own, as an abandoned query may outlive `close`.
        """
        with self._session(WRITE_ACCESS, self._database) as leader:
            # A bookmark covers the databases that were read, up to their last commit.
            leader.run("MATCH (l:HithertoLog) RETURN count(l)").consume()
            latest = leader.last_bookmarks()
        with (
            closing(Neo4jConnection(self._settings, {})) as own,
            own._session(READ_ACCESS, self._database, latest, "WARNING") as session,
        ):
            yield session

    def close(self) -> None:
        with self._opening:
            if self._driver is not None:
                self._driver.close()
                self._driver = None

    def _prepared(
        self, statement: str, parameters: dict[str, Any], *, check_schema: bool
    ) -> list[list[Any]]:
        try:
            if check_schema:
                self._make_schema()
                self.feeder = self._admit(self._run) if self._admit else None
                self._has_schema = True
            return self._run(statement, parameters)
        except OtherLog:
            self._has_schema = False  # So each call asks again, until the database is handed over.
            raise
        except Neo4jError as error:
            raise Unavailable(f"Neo4j refused a statement: {error.message}") from error

    def _run(self, statement: str, parameters: dict[str, Any]) -> list[list[Any]]:
        # Statements are put together from our own names alone; users' text is in the parameters.
        text = cast(LiteralString, statement)
        query = Query(text, timeout=self._settings.neo4j_transaction_timeout_s)
        try:
            return self._rows(self._database, query, parameters)
        except _NoDatabase:
            if "neo4j_database" in self._settings.model_fields_set:
                raise
            # Aura names the database after the instance. One that is only starting is listed too.
            listed = self._rows("system", Query("SHOW DATABASES YIELD name, home"), {})
            home = next((name for name, is_home in listed if is_home), None)
            if home is None or self._settings.neo4j_database in (row[0] for row in listed):
                raise
            self._database = home
            return self._rows(home, query, parameters)

    def _rows(self, database: str, query: Query, parameters: dict[str, Any]) -> list[list[Any]]:
        with self._session(WRITE_ACCESS, database) as session:
            return [list(record) for record in session.run(query, parameters)]

    @contextmanager
    def _session(
        self,
        mode: str,
        database: str,
        bookmarks: Bookmarks | None = None,
        notifications: Literal["WARNING"] | None = None,
    ) -> Generator[Session]:
        started = time.monotonic()
        silent_at, silence = self._silence
        if started < silent_at + _SILENCE_HOLDS_S:
            raise self._unreachable(silence)
        try:
            with self._open().session(  # pyright: ignore[reportUnknownMemberType]
                database=database,
                bookmarks=bookmarks,
                default_access_mode=mode,
                notifications_min_severity=notifications,
            ) as session:
                yield session
        except (DriverError, OSError) as error:
            cause, now = str(error).partition("\n")[0], time.monotonic()
            if now - started >= self._settings.neo4j_connect_timeout_s:
                self._silence = (now, cause)
            raise self._unreachable(cause) from error
        except Neo4jError as error:
            if error.code in _NOT_LET_IN:
                raise Unavailable(
                    f"Neo4j does not let the user {self._settings.neo4j_user} in: {error.message} "
                    "Check HITHERTO_NEO4J_USER and HITHERTO_NEO4J_PASSWORD."
                ) from error
            if error.code == _NOT_FOUND:
                self._has_schema = False
                raise _NoDatabase(
                    f"Neo4j has no database named {database}, or is still starting it. Check "
                    "HITHERTO_NEO4J_DATABASE. On Aura the name may be the instance's id."
                ) from error
            if error.code in _NOT_SERVING:
                raise self._unreachable(error.message) from error
            raise

    def _unreachable(self, cause: str) -> Unavailable:
        self._has_schema = False  # What comes back may be an empty server.
        address = (self._settings.neo4j or "").rpartition("@")[2]
        return Unavailable(f"Cannot reach Neo4j at {address}: {cause.rstrip('.:')}.")

    def _open(self) -> Driver:
        with self._opening:
            if self._driver is None:
                settings, password = self._settings, self._settings.neo4j_password
                try:
                    self._driver = GraphDatabase.driver(  # pyright: ignore[reportUnknownMemberType]
                        settings.neo4j or "",
                        auth=(settings.neo4j_user, password.get_secret_value())
                        if password
                        else None,
                        connection_timeout=settings.neo4j_connect_timeout_s,
                        connection_acquisition_timeout=settings.neo4j_connect_timeout_s,
                        liveness_check_timeout=_PING_AFTER_IDLE_S,
                        telemetry_disabled=True,
                        notifications_min_severity="OFF",
                    )
                except (DriverError, ValueError):
                    # The driver's message would repeat a password that the URL holds.
                    raise Unavailable(
                        "HITHERTO_NEO4J must be a Bolt URL with no user or password in it, "
                        "such as bolt://localhost:7687."
                    ) from None
            return self._driver

    def _make_schema(self) -> None:
        for tries_left in reversed(range(_SCHEMA_TRIES)):
            try:
                shown = self._run("SHOW INDEXES YIELD name, state WHERE state = 'ONLINE'", {})
                online = {name for name, _ in shown}
                missing = [name for name in self._schema if name not in online]
                for name in missing:
                    self._run(self._schema[name], {})
                for name in missing:
                    self._run("CALL db.awaitIndex($name)", {"name": name})
                break
            except Neo4jError as error:
                # Processes that start together on a new server get in each other's way.
                is_race = error.is_retryable() or ".Schema." in error.code
                if not (is_race and tries_left):
                    raise
                time.sleep(0.2)
