"""HTTP to one server, with a key that goes nowhere else."""

import io
import json
import os
from collections.abc import Mapping
from typing import Any

import urllib3

from sightcheck.core.errors import InputError


class ReplyTooLong(Exception):
    pass


class Connection:
    def __init__(
        self, url: str, key_variable: str, at_once: int, timeout: float, retries: urllib3.Retry | bool = False
    ) -> None:
        self.url = url
        self._key = os.environ.get(key_variable, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError(f"{key_variable} holds a character that a key cannot have.")
        self._pool = urllib3.PoolManager(
            maxsize=at_once,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            timeout=urllib3.Timeout(connect=min(10, timeout), read=timeout),
            retries=retries,
        )

    def request(
        self,
        method: str,
        route: str,
        body: Mapping[str, Any] | None,
        form: bool = False,
        most_bytes: int | None = None,
    ) -> urllib3.BaseHTTPResponse:
        """A redirect is not followed, since it would take the key and the data elsewhere."""
        content: dict[str, Any] = {"fields" if form else "json": body, "preload_content": most_bytes is None}
        response = self._pool.request(method, self.url + route, redirect=False, **content)
        if most_bytes is None:
            return response
        if len(data := response.read(most_bytes + 1)) > most_bytes:
            response.close()
            raise ReplyTooLong(f"its reply has over {most_bytes:,} bytes.")
        return urllib3.HTTPResponse(
            io.BytesIO(data),
            response.headers,
            response.status,
            decode_content=False,
            enforce_content_length=False,
        )

    def quotable(self, cause: str) -> str:
        """Short, on one line, and without the key, which some servers repeat in their errors."""
        if self._key:
            escaped = json.dumps(self._key)[1:-1]
            for form in (self._key, escaped, escaped.replace("/", "\\/")):
                cause = cause.replace(form, "***")
        return "".join(letter if letter.isprintable() else " " for letter in cause[:600]).strip()
