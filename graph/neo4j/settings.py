"""How to reach Neo4j."""

from pydantic import Field, SecretStr

from ...events.claims import Frozen


class Neo4jSettings(Frozen):
    neo4j: str | None = Field(None, description="A Bolt URL. If set, the graph is on Neo4j.")
    neo4j_user: str = Field("neo4j", description="The Neo4j user.")
    neo4j_password: SecretStr | None = Field(None, description="That user's password.")
