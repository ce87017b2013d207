"""What an OpenAI-compatible server has answered, and how to ask so that it suits. No I/O."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any

from edge.dialog.speakable import sentences

_MOST_CHARACTERS = 4000
_MOST_EXPLAINED = 300
_THINKING_TOKENS = 2000
_LESS_STRICT: dict[str | None, str] = {"none": "minimal", "minimal": "low"}
"""For a model that cannot be told to think so little."""
_KEY_PIECE = 4


@dataclass(frozen=True, slots=True)
class Answer:
    status: int
    text: str | None = None
    """None unless it is a chat completion."""
    has_only_thought: bool = False
    explanation: str = ""
    """The server's own reason for giving no text."""

    @classmethod
    def read(cls, status: int, content: bytes) -> "Answer":
        try:
            body = json.loads(content)
        except (ValueError, RecursionError):
            plain = content.decode(errors="replace")
            return cls(status, explanation="" if status == 200 or "<" in plain else plain)
        try:
            return cls._of_choice(status, body["choices"][0])
        except (LookupError, TypeError, AttributeError):
            explanation = _explanation(body)
            # Some of OpenAI's models say so with an error.
            return cls(status, None, "limit was reached" in explanation, explanation)

    @classmethod
    def _of_choice(cls, status: int, choice: dict[str, Any]) -> "Answer":
        message = choice["message"]
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        has_thought = (
            message.get("reasoning")
            or message.get("reasoning_content")
            or "<think>" in content
            or (choice.get("finish_reason") == "length" and not content.strip())
        )
        text = content.rpartition("</think>")[2][:_MOST_CHARACTERS]
        return cls(
            status,
            text.encode(errors="replace").decode(),
            bool(has_thought) and not sentences(text),
            _explanation(message.get("refusal")),
        )

    def quoted(self, key: str | None) -> str:
        """The explanation on one short line, without any word that shows part of the key."""
        printable = "".join(char if char.isprintable() else " " for char in self.explanation[:2000])
        ends = (key[:_KEY_PIECE], key[-_KEY_PIECE:]) if key else ()
        words = ["[key]" if key and _shows(word, key, ends) else word for word in printable.split()]
        return " ".join(words)[:_MOST_EXPLAINED]


def _shows(word: str, key: str, ends: tuple[str, ...]) -> bool:
    """Servers quote a key whole, or its ends around a mask."""
    is_masked = bool(re.search(r"\*|\.\.\.|\u2026", word))
    return key[: 2 * _KEY_PIECE] in word or (is_masked and any(end in word for end in ends))


def _explanation(body: Any) -> str:
    """Each server nests it in a way of its own."""
    for _ in range(5):
        if isinstance(body, list) and body:
            body = body[0]
        elif isinstance(body, dict):
            body = next(filter(None, map(body.get, ("error", "message", "detail", "msg"))), None)
    return body if isinstance(body, str) else ""


@dataclass(frozen=True, slots=True)
class Manner:
    """No one request suits every server: Ollama knows only `max_tokens`, which OpenAI refuses."""

    limit_name: str = "max_tokens"
    most_tokens: int = 80
    effort: str | None = None

    @property
    def fields(self) -> dict[str, object]:
        effort = {"reasoning_effort": self.effort} if self.effort else {}
        return {self.limit_name: self.most_tokens, **effort}

    def after(self, answer: Answer) -> "Manner":
        """Itself, if no other would fare better. No manner leads back to an earlier one."""
        if answer.has_only_thought and self.most_tokens < _THINKING_TOKENS:
            return replace(self, most_tokens=_THINKING_TOKENS, effort="none")
        if answer.status not in (400, 422):
            return self
        if "max_completion_tokens" in answer.explanation and self.limit_name == "max_tokens":
            return replace(self, limit_name="max_completion_tokens")
        if re.search("(?i)reasoning|think|effort|unsupported value", answer.explanation):
            return replace(self, effort=_LESS_STRICT.get(self.effort))
        return self
