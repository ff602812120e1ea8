"""Whether a coach's words can stand beside the numbers that code settled on."""

import re

from paceline_training.answer import REPEATED_KINDS
from paceline_training.fitting import Session
from paceline_training.segments import length
from paceline_training.shares import metres_of

_SAME_RUN = 0.2
"""Past this change in distance, even "short" or "your longest yet" may have become untrue."""

# A figure that is spelled out comes with a unit, in one of the catalog's languages.
_UNITS = (
    r"(?:km|k|[kq]u?il[oóô]m\w*|chilom\w*|m[eè]t(?:er|re|ro|ri)s?|miles?|meilen?|millas?|migli[ao]"
    r"|milhas?|mijl|minut\w*|minuut|hours?|heures?|horas?|stunden?|or[ae]|uur|uren)\b"
)
_UNITS_INSIDE_WORDS = (
    r"キロ|メートル|時間|分(?<=[一二三四五六七八九十]分)|公里|千米|小时|分钟|킬로|미터|시간|분간"
    r"|كيلو|متر|دقيق|دقائق|ساع"
)
# A coach is never told the days, so one that it names is a guess.
_WEEKDAYS = (
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|weekend|(?:lun|mar|mercre|jeu|vendre|same)di\b"
    r"|dimanche|lunes|martes|miércoles|jueves|viernes|s[aá]ba[dt]o|domingo|domenica"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch"
    r"|(?:maan|dins|woens|donder|vrij|zater|zon)dag"
)
_WEEKDAYS_INSIDE_WORDS = (
    r"dì(?<=\wedì)|dì(?<=\werdì)|-feira(?<=\w-feira)|曜|星期|周[一二三四五六日末]|요일"
    r"|الاثنين|الثلاثاء|الأربعاء|الخميس|الجمعة|السبت|الأحد"
)
# A search skips ahead only if it knows which characters can begin a match. So these have no
# IGNORECASE and no leading `\b`, and each choice in the second begins with a plain character.
_OPENS_A_WORD = re.compile(rf"\W(?:{_UNITS}|{_WEEKDAYS})")
_INSIDE_A_WORD = re.compile(f"{_UNITS_INSIDE_WORDS}|{_WEEKDAYS_INSIDE_WORDS}")


def own_words(session: Session) -> tuple[str, str]:
    """The coach's name and description, each empty if it could contradict the numbers."""
    draft, metres = session.draft, length(session.segments)
    change = abs(metres - metres_of(draft.km)) if metres else 0
    if (draft.km and change > _SAME_RUN * metres_of(draft.km)) or not _work_as_drafted(session):
        return "", ""
    return _usable(draft.name), _usable(draft.description)


def _usable(words: str) -> str:
    if any(map(str.isdigit, words)) or not any(map(str.isalpha, words)):
        return ""
    # `lower` alone leaves three letters that are other cases of i and s.
    lower = " " + words.replace("İ", "i").replace("ı", "i").replace("ſ", "s").lower()
    return "" if _OPENS_A_WORD.search(lower) or _INSIDE_A_WORD.search(lower) else words


def _work_as_drafted(session: Session) -> bool:
    draft = session.draft
    return all(
        (draft.metres or draft.seconds or draft.kind not in REPEATED_KINDS)
        and draft.repeats in (None, work.repeats)
        and draft.metres in (None, work.metres)
        and draft.seconds in (None, work.seconds)
        for work in session.work
    )
