"""Server-sent events as an app reads them."""

import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Event:
    id: str | None
    data: str

    @property
    def kind(self):
        return "done" if self.data == "[DONE]" else json.loads(self.data).get("type", "content")


def events_in(text):
    events = []
    for block in filter(None, text.split("\n\n")):
        fields = dict(line.split(": ", 1) for line in block.splitlines())
        if "data" in fields:
            events.append(Event(fields.get("id"), fields["data"]))
    return events


def text_of(events):
    return "".join(json.loads(each.data)["content"] for each in events if each.kind == "content")


def kinds_of(events):
    """With runs of the same kind counted once."""
    kinds = [each.kind for each in events]
    return [kind for kind, last in zip(kinds, [None, *kinds], strict=False) if kind != last]


async def next_block(response):
    return (await response.content.readuntil(b"\n\n")).decode()
