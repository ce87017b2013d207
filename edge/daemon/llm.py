"""Asking a language model behind an OpenAI-compatible endpoint, within a deadline."""

import asyncio
import contextlib
import json
import logging
import math
import os
import ssl
import threading
import time
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from edge.common.errors import InputError
from edge.common.text_file import read_secret
from edge.config.settings import Llm
from edge.daemon.completion import Answer, Manner
from edge.dialog.speakable import sentences
from edge.dialog.wording import Prompt
from edge.engine.jobs import Reword, Reworded
from edge.modalities.words.reader import Reader

if TYPE_CHECKING:
    import httpx

log = logging.getLogger(__name__)

_MOST_BYTES = 1 << 16
_GREETING: Prompt = ({"role": "user", "content": "Hello. Please greet me in one short sentence."},)
_LOADING_S = 300.0
_STAYS_LOADED_S = 240.0
"""Ollama unloads a model after five idle minutes."""
_HINTS = {
    401: "Check llm.api_key",
    403: "Check llm.api_key and llm.model",
    404: "Check llm.url and llm.model",
    429: "Check the account's quota",
}


class _NoText(Exception):
    def __init__(
        self, problem: str, fix: str, explanation: str = "", *, is_late: bool = False
    ) -> None:
        super().__init__(f"The language model {problem}. {fix}.")
        self.is_late = is_late
        self.in_full = f'{self} It said: "{explanation}"' if explanation else str(self)


class LanguageModel:
    """It uses no proxy and follows no redirect: a participant's words go to llm.url alone."""

    def __init__(self, llm: Llm, reader: Reader | None = None) -> None:
        """`reader` checks each reply. Only a test of the link does without one."""
        self._llm, self._reader = llm, reader
        self._manner = Manner()
        self._asked_s = -math.inf
        self._warming = threading.Lock()
        self._headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
        self._key = key = read_secret(llm.api_key, llm.api_key_file, "llm.api_key")
        if key:
            if not (key.isascii() and key.isprintable()):
                raise InputError("llm.api_key has a line break or an odd character. Copy it again.")
            self._headers["Authorization"] = f"Bearer {key}"
        if llm.url:
            url = urlsplit(llm.url)
            path = url.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
            self._url = f"{url.scheme}://{url.netloc.rpartition('@')[2]}{path}/chat/completions"
            self._tls = ssl.create_default_context()  # The system's authorities, a lab's included.
            logging.getLogger("httpx").setLevel(logging.WARNING)  # It logs every request.
            self._new_client()  # Loads httpx now, rather than within the first turn's deadline.

    def reword(self, job: Reword) -> Reworded:
        """Returns by the deadline, whatever the server does."""
        try:
            text = self._text(job.prompt, self._llm.deadline_s)
        except _NoText as error:
            # The server's explanation could quote the person, so it stays out of the log.
            log.warning("%s The bank answers instead.", error)
            if error.is_late:
                self._warm_up()
            return Reworded(job.asked_s, job.asked_s, error=error.in_full)
        findings = self._reader.check(sentences(text)) if self._reader else ()
        return Reworded(job.asked_s, job.asked_s, text, findings=findings)

    def keep_warm(self) -> None:
        """Has the server load the model, unless it was asked lately. It does not wait."""
        if self._llm.url and time.monotonic() - self._asked_s > _STAYS_LOADED_S:
            self._warm_up()

    def problem(self, loading_s: float) -> str | None:
        """Why a turn would get no words from it, even once it has had that long to load."""
        try:
            self._text(_GREETING, max(loading_s, self._llm.deadline_s))
            text = self._text(_GREETING, self._llm.deadline_s)
        except _NoText as error:
            return error.in_full
        if not sentences(text):
            return "The language model answered with no whole sentence. Choose another llm.model."
        return None

    def _warm_up(self) -> None:
        """A server stops loading a model when its client hangs up, as a turn must. This stays."""

        def greet() -> None:
            try:
                self._text(_GREETING, _LOADING_S)
            except _NoText as error:
                log.warning("%s", error.in_full)
            finally:
                self._warming.release()

        if self._warming.acquire(blocking=False):
            threading.Thread(target=greet, name="warm-up", daemon=True).start()

    def _text(self, prompt: Prompt, within_s: float) -> str:
        import httpx

        self._asked_s = time.monotonic()
        # Not asyncio.run, which would wait for a name server that does not answer.
        with contextlib.closing(asyncio.new_event_loop()) as loop:
            try:
                answer = loop.run_until_complete(asyncio.wait_for(self._ask(prompt), within_s))
            except TimeoutError:
                is_a_turn = within_s == self._llm.deadline_s
                fix = "Raise llm.deadline_s" if is_a_turn else "It may be too large for its server"
                raise _NoText(f"did not answer in {within_s:g} s", fix, is_late=True) from None
            except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
                problem = f"cannot be reached ({_cause(error)})"
                raise _NoText(problem, "Start it, or check llm.url") from None
            finally:
                loop.run_until_complete(loop.shutdown_asyncgens())
        said = answer.quoted(self._key)
        if answer.has_only_thought:
            raise _NoText(
                "spent all its tokens on thinking", "Choose an llm.model that need not think"
            )
        if not 200 <= answer.status < 300:
            fix = _HINTS.get(answer.status, "Check llm.url, llm.model and llm.api_key")
            raise _NoText(f"answered with status {answer.status}", fix, said)
        if answer.text is None:
            raise _NoText("did not answer with a chat completion", "Check llm.url", said)
        if not answer.text.strip():
            raise _NoText("gave a chat completion with no text", "Check llm.model", said)
        return answer.text

    def _new_client(self) -> "httpx.AsyncClient":
        import httpx  # Late: most labs use no language model.

        return httpx.AsyncClient(
            headers=self._headers,
            verify=self._tls,
            trust_env=False,
            follow_redirects=False,
            timeout=None,
        )

    async def _ask(self, prompt: Prompt) -> Answer:
        """Asks again for as long as the answer shows a better manner, and keeps that."""
        manner = self._manner
        async with self._new_client() as client:
            while True:
                body = {"model": self._llm.model, "messages": prompt, **manner.fields}
                answer = await self._post(client, json.dumps(body))
                if (better := manner.after(answer)) == manner:
                    return answer
                self._manner = manner = better

    async def _post(self, client: "httpx.AsyncClient", content: str) -> Answer:
        received = b""
        async with client.stream("POST", self._url, content=content) as response:
            async for chunk in response.aiter_raw():
                if len(received := received + chunk) > _MOST_BYTES:
                    return Answer(response.status_code)
        return Answer.read(response.status_code, received)


def _cause(error: BaseException) -> str:
    """Not the error's own text, which is recorded and could quote the key."""
    while earlier := error.__cause__ or error.__context__:
        error = earlier
    if isinstance(error, ConnectionError) and error.errno:  # asyncio words these with the address.
        return os.strerror(error.errno)
    return getattr(error, "strerror", None) or type(error).__name__
