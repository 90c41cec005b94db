"""Routes for dreams."""

from fastapi import APIRouter

from .parameters import NAMESPACE_PATH

router = APIRouter(prefix=NAMESPACE_PATH, tags=["Dreams"])
