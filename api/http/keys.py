"""Routes for API keys."""

from fastapi import APIRouter, Response

from ...memory.access import results
from ...memory.access.keys import KeyInput
from .parameters import Body, Home

router = APIRouter(prefix="/v1", tags=["API keys"])


class CreateKeyRequest(KeyInput, Body):
    pass


@router.post("/keys")
def create_key(memory: Home, body: CreateKeyRequest, response: Response) -> results.KeyMade:
    """Once the first key exists, every request needs one."""
    response.headers["Cache-Control"] = "no-store"
    return memory.create_key(**dict(body))


@router.get("/keys")
def list_keys(memory: Home) -> results.ApiKeys:
    return memory.list_keys()


@router.delete("/keys/{name}")
def revoke_key(memory: Home, name: str) -> results.KeyChanged:
    """Takes effect at once, in every process."""
    return memory.revoke_key(name)


@router.get("/whoami")
def whoami(memory: Home) -> results.Caller:
    """The caller's own key: its role, namespaces and fields."""
    return memory.whoami()
