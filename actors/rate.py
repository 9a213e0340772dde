"""A limit on how often something may happen, kept for each client (the generic cell rate algorithm)."""

REMEMBERED = 1024
"""Beyond this many, the clients who owe nothing are forgotten."""


class RateLimit:
    def __init__(self, per_s: float, burst: int) -> None:
        self._interval_s, self._credit_s = 1 / per_s, (burst - 0.5) / per_s
        self._paid_t: dict[bytes, float] = {}

    def allows(self, now: float, client: bytes = b"") -> bool:
        """What is refused costs nothing, so a client that slows down is served again at once."""
        paid_t = max(self._paid_t.get(client, now), now)
        if paid_t - now > self._credit_s:
            return False
        if len(self._paid_t) >= REMEMBERED:
            self._paid_t = {other: t for other, t in self._paid_t.items() if t > now}
        self._paid_t[client] = paid_t + self._interval_s
        return True
