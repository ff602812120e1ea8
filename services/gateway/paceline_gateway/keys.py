"""Checking a secret."""

import hmac
from hashlib import sha256


class Keys:
    """Compared as digests, and all of them each time, so that timing shows nothing of any key."""

    def __init__(self, keys: list[str]) -> None:
        self._digests = [sha256(key.encode()).digest() for key in keys]

    def accept(self, offered: bytes) -> bool:
        digest = sha256(offered).digest()
        return sum(hmac.compare_digest(digest, known) for known in self._digests) > 0
