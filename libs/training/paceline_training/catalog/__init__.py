"""Every word that code writes for a runner: a folder for each topic, a file for each language."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module

from paceline_training.answer import Kind
from paceline_training.goal import RaceType
from paceline_training.languages import LANGUAGE_NAMES, language_of

_TOPICS = ("plans", "coach")

TEXTS: dict[str, Mapping[str, str]] = {
    language: {
        key: text
        for topic in _TOPICS
        for key, text in import_module(f"{__name__}.{topic}.{language}").TEXTS.items()
    }
    for language in LANGUAGE_NAMES
}

_WORDINGS = {Kind.EASY: 3, Kind.LONG: 3, Kind.RUN_WALK: 3}
"""The kinds that come so often that one sentence would wear thin."""


@dataclass(frozen=True)
class Catalog:
    texts: Mapping[str, str]

    def text(self, key: str, **values: object) -> str:
        return self.texts[key].format(**values)

    def session(self, kind: Kind, turn: int) -> tuple[str, str]:
        """A name and a sentence. Successive turns take successive wordings."""
        wording = turn % _WORDINGS.get(kind, 1) + 1
        return self.texts[f"{kind}.name"], self.texts[f"{kind}.advice.{wording}"]

    def race(self, race_type: RaceType) -> str:
        return self.texts[f"race.{race_type}"]

    def distance(self, metres: int) -> str:
        if metres < 1000:
            return self.text("unit.m", n=metres)
        km = f"{round(metres / 1000, 1):g}".replace(".", self.texts["unit.decimal"])
        return self.text("unit.km", n=km)

    def duration(self, seconds: int) -> str:
        if seconds < 120 and seconds != 60:
            return self.text("unit.s", n=seconds)
        hours, minutes = divmod(seconds // 60, 60)
        parts = (("unit.h", hours), ("unit.min", minutes), ("unit.s", seconds % 60))
        return " ".join(self.text(unit, n=count) for unit, count in parts if count)


def catalog_for(language: str) -> Catalog:
    return Catalog(TEXTS[language_of(language)])
