"""Asking a language model behind an OpenAI-compatible endpoint, within a deadline."""

import concurrent.futures
import contextlib
import http.client
import json
import logging
import socket
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from edge.common.errors import InputError
from edge.common.text_file import read_secret
from edge.config.settings import Llm
from edge.engine.jobs import Reword, Reworded

log = logging.getLogger(__name__)

_MOST_BYTES = 1 << 16
_MOST_CHARACTERS = 4000
_MOST_TOKENS = 80


class LanguageModel:
    """It uses no proxy and follows no redirect: a participant's words go to llm.url alone."""

    def __init__(self, llm: Llm) -> None:
        self._llm, self._url = llm, urlsplit(llm.url or "")
        self._headers = {"Content-Type": "application/json"}
        if key := read_secret(llm.api_key, llm.api_key_file, "llm.api_key"):
            if not (key.isascii() and key.isprintable()):
                raise InputError("llm.api_key has a line break or an odd character. Copy it again.")
            self._headers["Authorization"] = f"Bearer {key}"

    def start(self, job: Reword, done: Callable[[Reworded], None]) -> None:
        """Calls `done` once, from another thread."""

        def work() -> None:
            done(replace(self.reword(job), time_s=time.monotonic()))

        threading.Thread(target=work, name="llm", daemon=True).start()

    def reword(self, job: Reword) -> Reworded:
        """Returns by the deadline, whatever the server does."""
        url, deadline_s = self._url, self._llm.deadline_s
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        connection = kind(url.hostname or "", url.port, timeout=deadline_s)
        outcome: concurrent.futures.Future[str] = concurrent.futures.Future()

        def ask() -> None:
            try:
                with contextlib.closing(connection):
                    outcome.set_result(self._ask(connection, job))
            except Exception as error:  # noqa: BLE001 - raised again in the thread that waits.
                outcome.set_exception(error)

        threading.Thread(target=ask, name="llm", daemon=True).start()
        try:
            return Reworded(job.asked_s, job.asked_s, outcome.result(deadline_s))
        except TimeoutError:
            with contextlib.suppress(OSError, AttributeError):  # So that the server stops, too.
                connection.sock.shutdown(socket.SHUT_RDWR)
            problem = f"did not answer in {deadline_s:g} s. Raise llm.deadline_s"
        except _Refused as refusal:
            problem = f"answered with status {refusal}. Check llm.url, llm.model and llm.api_key"
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "strerror", None) or type(error).__name__
            problem = f"cannot be reached ({cause}). Start it, or check llm.url"
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            problem = "did not answer with a chat completion. Check llm.url"
        log.warning("The language model %s. The bank answers instead.", problem)
        return Reworded(job.asked_s, job.asked_s, error=f"The language model {problem}.")

    def _ask(self, connection: http.client.HTTPConnection, job: Reword) -> str:
        path = self._url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        body = {"model": self._llm.model, "messages": job.prompt, "max_tokens": _MOST_TOKENS}
        connection.request("POST", f"{path}/chat/completions", json.dumps(body), self._headers)
        with connection.getresponse() as response:
            if response.status != http.HTTPStatus.OK:
                raise _Refused(response.status)
            completion = json.loads(response.read(_MOST_BYTES))
        text: str = completion["choices"][0]["message"]["content"][:_MOST_CHARACTERS]
        return text.encode(errors="replace").decode()


class _Refused(Exception):
    pass
