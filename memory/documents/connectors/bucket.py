"""The objects under a prefix of an S3-compatible bucket."""

import os
import re
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from urllib.parse import SplitResult, urlsplit

import urllib3
from minio import Minio
from minio.error import MinioException, S3Error

from ....language.readers.files import check_size
from ....runtime.errors import InvalidInput, Unavailable
from ..settings import SyncSource
from .interface import Listing, SourceItem, printable

_AMAZON = "https://s3.amazonaws.com"
_FIRST_REGION = "us-east-1"
_REGION = re.compile(rb"<Region>([\w-]{1,63})</Region>")
_TIMEOUT = urllib3.Timeout(connect=5, read=60)
_RETRIES = urllib3.Retry(2, backoff_factor=0.2, status_forcelist=(500, 502, 503, 504))


class Bucket:
    def __init__(self, source: SyncSource) -> None:
        env = os.environ
        self._bucket, _, self._prefix = source.source.partition("://")[2].partition("/")
        endpoint = urlsplit(
            source.endpoint
            or env.get("AWS_ENDPOINT_URL_S3")
            or env.get("AWS_ENDPOINT_URL")
            or _AMAZON
        )
        if "@" in self._bucket + endpoint.netloc:
            raise InvalidInput("Give S3's keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
        self.name = self.prefix = printable(f"s3://{self._bucket}/{self._prefix}")
        if endpoint.scheme not in ("http", "https") or not endpoint.netloc:
            raise InvalidInput(f"The endpoint of {self.name} must start with https:// or http://.")
        self._connections = urllib3.PoolManager(timeout=_TIMEOUT, retries=_RETRIES)
        self._path = endpoint.path.rstrip("/")
        # Keys come from variables alone: no provider may ask a cloud's metadata service.
        self._client_for = partial(
            Minio,
            endpoint=endpoint.netloc,
            access_key=env.get(source.user_variable or "AWS_ACCESS_KEY_ID"),
            secret_key=env.get(source.secret_variable or "AWS_SECRET_ACCESS_KEY"),
            session_token=None if source.secret_variable else env.get("AWS_SESSION_TOKEN"),
            secure=endpoint.scheme == "https",
            http_client=self._connections,
        )
        # Given no region, the client asks GetBucketLocation, which a reader's policy may deny.
        region = env.get("AWS_REGION") or env.get("AWS_DEFAULT_REGION") or _FIRST_REGION
        with self._explained(self.name):
            self._client = self._connect(region)

    def list(self, cursor: str) -> Listing:
        with self._explained(self.name):
            try:
                return Listing([*self._items()])
            except S3Error as error:
                if not (region := _region_in(error)):
                    raise
            self._client = self._connect(region)
            return Listing([*self._items()])

    def close(self) -> None:
        self._connections.clear()

    def _connect(self, region: str) -> Minio:
        client = self._client_for(region=region)
        # The client has no setting for a path, which must be in the URL before that is signed.
        urls = client._base_url  # pyright: ignore[reportPrivateUsage]
        build = urls.build

        def under_path(**parts: Any) -> SplitResult:
            url = build(**parts)
            return url._replace(path=self._path + url.path)

        urls.build = under_path
        return client

    def _items(self) -> Iterator[SourceItem]:
        for each in self._client.list_objects(self._bucket, self._prefix, recursive=True):
            key, size = each.object_name or "", each.size or 0
            if not key.endswith("/"):  # A folder's marker.
                name = printable(f"s3://{self._bucket}/{key}")
                stamp = f"{each.etag}:{size}:{each.last_modified}"
                yield SourceItem(name, name, stamp, partial(self._read, key, name, size))

    def _read(self, key: str, name: str, size: int) -> bytes:
        check_size(size, name)
        with self._explained(name), self._client.get_object(self._bucket, key) as response:
            check_size(int(response.headers.get("Content-Length", 0)), name)
            return response.read(decode_content=False)

    @contextmanager
    def _explained(self, name: str) -> Generator[None]:
        try:
            yield
        except InvalidInput:
            raise
        except S3Error as error:
            raise InvalidInput(f"Cannot read {name}: the server says {error.code}.") from None
        except ValueError as error:
            raise InvalidInput(f"Cannot read {name}: {error}.") from None
        except (MinioException, urllib3.exceptions.HTTPError, SyntaxError) as error:
            cause = getattr(error, "reason", None) or type(error).__name__
            raise Unavailable(f"Cannot reach {name} ({cause}).") from None


def _region_in(error: S3Error) -> str | None:
    """A server that is asked for the wrong region names the right one."""
    named = _REGION.search(error.response.data)
    return error.response.headers.get("x-amz-bucket-region") or (named and named[1].decode())
