"""How to reach Neo4j."""

from pydantic import Field, SecretStr

from ...events.claims import Frozen


class Neo4jSettings(Frozen):
    neo4j: str | None = Field(None, description="A Bolt URL. If set, the graph is on Neo4j.")
    neo4j_user: str = Field("neo4j", description="The Neo4j user.")
    neo4j_password: SecretStr | None = Field(None, description="That user's password.")
    neo4j_database: str = Field("neo4j", description="The Neo4j database that holds the graph.")
    neo4j_connect_timeout_s: float = Field(
        3, gt=0, description="How long to wait for a connection to Neo4j, in seconds."
    )
    neo4j_transaction_timeout_s: float = Field(
        120, gt=0, description="How long Neo4j lets one of the store's statements run, in seconds."
    )
