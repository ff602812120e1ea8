"""Whether a coach's words can stand beside the numbers that code settled on."""

import re

from paceline_training.answer import REPEATED_KINDS
from paceline_training.fitting import Session
from paceline_training.segments import length
from paceline_training.shares import metres_of

_SAME_RUN = 0.2
"""Past this change in distance, even "short" or "your longest yet" may have become untrue."""

# A figure that is spelled out comes with a unit, in one of the catalog's languages.
_UNIT = re.compile(
    r"\b(?:km|k|[kq]u?il[oóô]m\w*|chilom\w*|m[eè]t(?:er|re|ro|ri)s?|miles?|meilen?|millas?|migli[ao]"
    r"|milhas?|mijl|minut\w*|minuut|hours?|heures?|horas?|stunden?|or[ae]|uur|uren)\b"
    r"|キロ|メートル|時間|[一二三四五六七八九十]分|公里|千米|小时|分钟|킬로|미터|시간|분간|كيلو|متر|دقيق|دقائق|ساع",
    re.IGNORECASE,
)
# A coach is never told the days, so one that it names is a guess.
_WEEKDAY = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend|(?:lun|mar|mercre|jeu|vendre|same)di\b"
    r"|dimanche|lunes|martes|miércoles|jueves|viernes|s[aá]ba[dt]o|domingo|domenica|\w+edì|\w+erdì"
    r"|\w+-feira|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch"
    r"|(?:maan|dins|woens|donder|vrij|zater|zon)dag)"
    r"|曜|星期|周[一二三四五六日末]|요일|الاثنين|الثلاثاء|الأربعاء|الخميس|الجمعة|السبت|الأحد",
    re.IGNORECASE,
)


def own_words(session: Session) -> tuple[str, str]:
    """The coach's name and description, each empty if it could contradict the numbers."""
    draft, metres = session.draft, length(session.segments)
    change = abs(metres - metres_of(draft.km)) if metres else 0
    if (draft.km and change > _SAME_RUN * metres_of(draft.km)) or not _work_as_drafted(session):
        return "", ""

    def usable(words: str) -> str:
        has_figure = any(map(str.isdigit, words)) or _UNIT.search(words) or _WEEKDAY.search(words)
        return words if any(map(str.isalpha, words)) and not has_figure else ""

    return usable(draft.name), usable(draft.description)


def _work_as_drafted(session: Session) -> bool:
    draft = session.draft
    return all(
        (draft.metres or draft.seconds or draft.kind not in REPEATED_KINDS)
        and draft.repeats in (None, work.repeats)
        and draft.metres in (None, work.metres)
        and draft.seconds in (None, work.seconds)
        for work in session.work
    )
