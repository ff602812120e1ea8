"""Cleans and shortens text that comes from a user or a model."""

import re

# Postgres refuses NUL, UTF-8 cannot hold a lone surrogate, terminals obey control characters,
# and direction overrides disguise the text around them.
_UNSAFE_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e\ufffe\uffff]")
SENTENCE_END = re.compile(r"[.!?؟](?=\s)|[。！？]")


def clean_text(text: str) -> str:
    """Returns the text on one line, without characters that are unsafe to store or to print."""
    cleaned = text if text.isprintable() else _UNSAFE_CHARACTERS.sub(" ", text)
    return " ".join(cleaned.split())


def truncate(text: str, limit: int) -> str:
    """Returns at most `limit` characters.

    The cut comes after a sentence, or else after a word, if that keeps at least half of them.
    """
    if len(text) <= limit:
        return text
    ends = [end.end() for end in SENTENCE_END.finditer(text, 0, limit + 1) if end.end() <= limit]
    if ends and ends[-1] >= limit // 2:
        return text[: ends[-1]]
    space = text.rfind(" ", limit // 2, limit)
    return text[: space if space > 0 else limit - 1].rstrip() + "…"


def one_line(value: object, limit: int) -> str:
    """Returns the value as clean text of at most `limit` characters, or "" if it is no string."""
    return truncate(clean_text(value), limit) if isinstance(value, str) else ""
