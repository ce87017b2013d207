"""What a study needs of its connection to the daemon."""

from typing import Literal, Protocol

from edge.wire.client import Fields

Presence = Literal["online", "starting", "silent", "lost", "offline", "unknown", "no_broker"]


class Remote(Protocol):
    @property
    def presence(self) -> Presence: ...

    @property
    def problem(self) -> str | None:
        """Why the daemon is not online, and what to do."""

    def latest(self, topic: str) -> Fields | None: ...

    async def ask(self, verb: str, fields: Fields) -> Fields:
        """A reply, with `ok` and `error`, even if the daemon gave none."""
