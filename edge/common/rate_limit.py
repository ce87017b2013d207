"""The one way in which anything is limited to a rate."""


class TokenBucket:
    """Allows so many events at once, and then so many a second."""

    def __init__(self, at_once: float, per_s: float) -> None:
        self.per_s = per_s
        self._most = self._tokens = at_once
        self._filled_s = 0.0

    def has_one(self, now_s: float) -> bool:
        self._tokens = min(self._most, self._tokens + (now_s - self._filled_s) * self.per_s)
        self._filled_s = now_s
        return self._tokens >= 1

    def take(self, now_s: float) -> bool:
        if not self.has_one(now_s):
            return False
        self._tokens -= 1
        return True
