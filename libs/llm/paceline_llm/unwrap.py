"""Takes off what models wrap an answer in, piece by piece as it streams."""

import re

_THINK_OPEN = "<think>"
_THINK_CLOSE = "</think>"
_FENCE = "```"
_JSON_START = re.compile(r"[{\[]")


class ThinkingFilter:
    """Drops leading whitespace and leading `<think>` blocks, which local models write."""

    def __init__(self) -> None:
        self._held = ""
        self._thinking = False
        self._answering = False

    def feed(self, piece: str) -> str:
        if self._answering:
            return piece
        text, self._held = self._held + piece, ""
        while True:
            if self._thinking:
                _, closed, rest = text.partition(_THINK_CLOSE)
                if not closed:
                    self._held = text[-len(_THINK_CLOSE) :]
                    return ""
                text = rest
            text = text.lstrip()
            self._thinking = text.startswith(_THINK_OPEN)
            if not self._thinking:
                break
        if _THINK_OPEN.startswith(text):
            self._held = text
            return ""
        self._answering = True
        return text

    def finish(self) -> str:
        """What was held back because it might have begun a block, and did not."""
        return "" if self._thinking else self._held


class FenceFilter:
    """Keeps only the inside of a Markdown fence, if a JSON answer opens with one."""

    def __init__(self) -> None:
        self._fenced: bool | None = None
        self._inside = False
        self._closed = False
        self._held = ""

    def feed(self, piece: str) -> str:
        if self._fenced is None and piece:
            self._fenced = piece.startswith("`")
        if not self._fenced:
            return piece
        if self._closed:
            return ""
        if not self._inside:
            start = _JSON_START.search(piece)
            if start is None:
                return ""
            self._inside = True
            piece = piece[start.start() :]
        # JSON strings hold no raw newline, so a fence at the start of a line is the closing one.
        text, closed, _ = (self._held + piece).partition("\n" + _FENCE)
        self._closed = bool(closed)
        kept = text.rstrip("`\n")
        self._held = text[len(kept) :]
        return kept
