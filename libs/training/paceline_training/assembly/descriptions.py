"""Chooses each session's name and description: the draft's own, or else built-in ones.

A built-in description has a purpose, advice on how to run it, any fuelling, and a tip that suits
the phase. The sentences take turns by the week's number, which an adaptation keeps.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import NamedTuple

from paceline_training.assembly.advice_figures import mentions_fast_running, mentions_food
from paceline_training.assembly.fuelling import MIN_SECONDS_WITH_FOOD, fuelling_advice
from paceline_training.assembly.text_filter import built_in_advice
from paceline_training.assembly.time_limits import FittedSession
from paceline_training.core.draft import LONG_KINDS, QUALITY_KINDS, REPEATED_KINDS, Kind
from paceline_training.core.goal import Goal, RaceType, Restriction
from paceline_training.core.plan import Phase, StepType
from paceline_training.core.races import race_of
from paceline_training.i18n.translator import Translator, advice_keys
from paceline_training.sessions.segments import total_metres, total_seconds
from paceline_training.skeleton.build import Role, SkeletonWeek

_MIN_MEDIUM_LONG_METRES = 12_000
_MEDIUM_LONG_RATIO = 1.25
"""How much longer a medium-long run is than every other easy run of its week, at least."""
_MIN_SECONDS_WITH_FOOD_ON_ANY_RUN = 90 * 60
_MIN_REPEATS_IN_A_PATTERN = 3
_TIPS_SKIPPED_EACH_WEEK = 11
"""A prime above any number of tips, so that the same day of the week meets them all."""

_EASY_PURPOSES = ("easy.purpose.1", "easy.purpose.2")
_LONG_PURPOSES = ("long.purpose.1", "long.purpose.2")
_ADVICE_WITHOUT_WALK_BREAKS = ("run_walk.advice.3", "easy.advice.3")
_EASY_TIPS = ("tip.easy.1", "tip.easy.2", "tip.easy.3", "tip.easy.4")
_BASE_TIPS = ("tip.base.1", "tip.base.2", "tip.base.3")
_BUILD_TIPS = ("tip.build.1", "tip.build.2", "tip.build.3")
_TAPER_TIPS = ("tip.taper.1", "tip.taper.2", "tip.taper.3")
_CARE_TIPS = ("tip.care.1", "tip.care.2")
_QUALITY_TIPS = ("tip.quality.1", "tip.quality.2", "tip.quality.3", "tip.quality.4", "tip.meal")
_LONG_TIPS = ("tip.long.1", "tip.long.2", "tip.meal", "tip.easy.1")
_REHEARSAL_TIPS = ("tip.rehearsal.1", "tip.rehearsal.2")
_ULTRA_REHEARSAL_TIPS = (*_REHEARSAL_TIPS, "tip.rehearsal.ultra")


class _Wording(NamedTuple):
    """The keys of the messages that suit a session."""

    name: str
    purposes: Sequence[str]
    advice: Sequence[str]


class Describer:
    """Names and describes the sessions of one plan. It must get the weeks in order."""

    def __init__(self, goal: Goal, translator: Translator) -> None:
        self._goal, self._race, self._translator = goal, race_of(goal), translator
        self._restrictions = goal.restrictions_in_force
        self._needs_care = goal.injured or goal.new_runner
        self._long_days: set[date] = set()
        self._built_in_advice = built_in_advice(goal.language)

    def describe_week(
        self, week: SkeletonWeek, sessions: Sequence[FittedSession]
    ) -> Iterator[tuple[str, str]]:
        """Yields the name and the description of each session."""
        self._long_days.update(each.day.date for each in sessions if each.draft.kind in LONG_KINDS)
        medium_long = _medium_long_run(week, sessions)
        seen: Counter[str] = Counter()
        for position, session in enumerate(sessions):
            wording = self._wording(week, session, is_medium_long=session is medium_long)
            turn = week.number + seen[wording.name]
            seen[wording.name] += 1
            name, own = self._drafted_text(session)
            if own:
                sentences = self._completed(own, week, session)
            else:
                tips = self._tips(week, session)
                tip = _in_turn(tips, _TIPS_SKIPPED_EACH_WEEK * week.number + position)
                sentences = self._built_in(wording, turn, tip, session)
            yield name or self._translator.text(wording.name), self._translator.paragraph(sentences)

    def _drafted_text(self, session: FittedSession) -> tuple[str, str]:
        """Returns the draft's name and description. Each is "" if a built-in one is better."""
        # Code cannot understand a draft's text, which could ask for what a restriction rules out.
        if self._restrictions:
            return "", ""
        kind = session.draft.kind
        name, text = session.usable_text
        if name == self._translator.text(f"{kind}.name"):
            name = ""
        if text in self._built_in_advice or _is_run_walk_without_walks(session):
            return name, ""
        is_easy = kind not in REPEATED_KINDS and kind is not Kind.STRIDES
        if self._needs_care and is_easy and mentions_fast_running(f"{name} {text}"):
            return "", ""
        return name, text

    def _completed(self, text: str, week: SkeletonWeek, session: FittedSession) -> list[str]:
        """Returns a drafted description, and what a long run must be told besides."""
        sentences = [text, self._climb_target(session)]
        if _is_long(session) and _needs_food(session) and not mentions_food(text):
            sentences.append(self._fuelling(session))
            if week.phase is Phase.PEAK and (tips := self._rehearsal_tips(week, session)):
                sentences.append(self._translator.text(_in_turn(tips, week.number)))
        return sentences

    def _built_in(
        self, wording: _Wording, turn: int, tip: str, session: FittedSession
    ) -> list[str]:
        text = self._translator.text
        has_fuelling = _needs_food(session) or session.draft.kind in (Kind.LONG, Kind.LONG_FAST)
        return [
            text(_in_turn(wording.purposes, turn)),
            self._climb_target(session) or text(_in_turn(wording.advice, turn)),
            self._fuelling(session) if has_fuelling else "",
            text(tip),
        ]

    def _wording(
        self, week: SkeletonWeek, session: FittedSession, *, is_medium_long: bool
    ) -> _Wording:
        kind = session.draft.kind
        usual = _Wording(f"{kind}.name", [f"{kind}.purpose"], advice_keys(kind))
        if is_medium_long:
            return _Wording("medium_long.name", ["medium_long.purpose"], ["long.advice.1"])
        if kind is Kind.EASY:
            resting = week.phase is Phase.TAPER
            return usual._replace(purposes=["recovery.purpose"] if resting else _EASY_PURPOSES)
        if _is_run_walk_without_walks(session):
            return _Wording(usual.name, _EASY_PURPOSES, _ADVICE_WITHOUT_WALK_BREAKS)
        if kind is Kind.LONG_FAST:
            return self._fast_long_run(usual, session)
        if kind in LONG_KINDS:
            return self._easy_long_run(usual, week, session)
        return _quality_wording(usual, session) if kind in QUALITY_KINDS else usual

    def _easy_long_run(
        self, usual: _Wording, week: SkeletonWeek, session: FittedSession
    ) -> _Wording:
        name, purposes, advice = usual
        day, is_hike = session.day, session.draft.kind is Kind.HIKE
        if is_hike and Restriction.NO_HILLS in self._restrictions:
            advice = ["hike.advice.flat"]
        if self._race.type is not RaceType.ULTRA:
            purposes = ["run_walk.purpose"] if is_hike else _LONG_PURPOSES
        else:
            purposes = ["hike.purpose"]
            advice = advice if is_hike else ["hike.advice.effort", "long.advice.1"]
            is_extra = day.role is not Role.LONG
            # The extra run can be on either side of the long run, and in another week.
            if day.date - timedelta(1) in self._long_days:
                name = "back_to_back.name" if is_extra else name
                return _Wording(name, ["back_to_back.purpose.second"], advice)
            if is_extra and (not is_hike or day.date + timedelta(1) in self._long_days):
                return _Wording("back_to_back.name", ["back_to_back.purpose.first"], advice)
        return _Wording(name, purposes if week.loading else ["long.purpose.lighter"], advice)

    def _fast_long_run(self, usual: _Wording, session: FittedSession) -> _Wording:
        hard = session.hard_segments
        cues = {segment.cue for segment in hard}
        in_blocks = sum(segment.repeats for segment in hard) > 1
        is_mostly_hard = 2 * total_metres(hard) >= total_metres(session.segments)
        if cues not in ({"goal"}, {"steady"}) or not (in_blocks or is_mostly_hard):
            return usual
        at_race_pace = cues == {"goal"}
        at_marathon_pace = not at_race_pace or self._goal.race_type is RaceType.MARATHON
        return _Wording(
            "long_marathon_pace.name" if at_marathon_pace else "long_race_pace.name",
            ["goal.purpose", *usual.purposes] if at_race_pace else usual.purposes,
            ["long_race_pace.advice"],
        )

    def _tips(self, week: SkeletonWeek, session: FittedSession) -> Sequence[str]:
        kind, is_taper = session.draft.kind, week.phase is Phase.TAPER
        care = _CARE_TIPS if self._needs_care else ()
        if kind in LONG_KINDS:
            return self._rehearsal_tips(week, session) or _LONG_TIPS + care
        if kind in QUALITY_KINDS:
            return ("tip.quality.taper", "tip.quality.1") if is_taper else _QUALITY_TIPS + care
        if is_taper and self._goal.has_race:
            return _TAPER_TIPS + care
        if not week.loading:
            of_phase: tuple[str, ...] = ("tip.lighter.1",)
        else:
            of_phase = _BASE_TIPS if week.phase is Phase.BASE or care else _BUILD_TIPS
        return of_phase + care + (() if kind is Kind.CROSS else _EASY_TIPS)

    def _rehearsal_tips(self, week: SkeletonWeek, session: FittedSession) -> Sequence[str]:
        """Returns the tips that practise race day, if this is a long run on which to do so."""
        if not (_needs_food(session) and self._goal.has_race) or week.phase is Phase.BASE:
            return ()
        if self._race.type is RaceType.ULTRA:
            return _ULTRA_REHEARSAL_TIPS
        is_due = self._race.type is RaceType.MARATHON or week.phase is Phase.PEAK
        return _REHEARSAL_TIPS if self._race.endurance and is_due else ()

    def _fuelling(self, session: FittedSession) -> str:
        return fuelling_advice(total_seconds(session.segments), self._race.type, self._translator)

    def _climb_target(self, session: FittedSession) -> str:
        """Returns how much an easy long run should climb before a hilly race, or ""."""
        if not session.climb_metres:
            return ""
        height = self._translator.height(session.climb_metres)
        return self._translator.text("climbs.target", height=height)


def _quality_wording(usual: _Wording, session: FittedSession) -> _Wording:
    hard = session.hard_segments
    cues = [segment.cue for segment in hard]
    if "climb" in cues:
        return _Wording("climbs.name", ["climbs.purpose"], ["climbs.advice"])
    if sum(segment.repeats for segment in hard) < _MIN_REPEATS_IN_A_PATTERN:
        return usual
    recoveries = {each.cue for each in session.segments if each.type is StepType.RECOVERY}
    takes_turns = len(set(cues)) == 2 and cues[2:] == cues[:-2] and not recoveries
    if takes_turns or recoveries == {"easy"}:
        return _Wording("alternations.name", usual.purposes, ["alternations.advice"])
    has_one_pace = len(set(cues)) == 1 and len(hard) >= _MIN_REPEATS_IN_A_PATTERN
    if has_one_pace and len({segment.seconds for segment in hard}) > 1:
        return _Wording("ladder.name", usual.purposes, ["ladder.advice"])
    return usual


def _medium_long_run(week: SkeletonWeek, sessions: Sequence[FittedSession]) -> FittedSession | None:
    easy = [
        each for each in sessions if each.draft.kind in (Kind.EASY, Kind.STRIDES, Kind.RECOVERY)
    ]
    if len(easy) < 2 or not week.long_run_km or week.phase is Phase.TAPER:
        return None
    *_, second, longest = sorted(easy, key=lambda each: total_metres(each.segments))
    least = max(_MIN_MEDIUM_LONG_METRES, _MEDIUM_LONG_RATIO * total_metres(second.segments))
    stands_out = longest.draft.kind is Kind.EASY and total_metres(longest.segments) >= least
    return longest if stands_out else None


def _is_long(session: FittedSession) -> bool:
    return session.day.role is Role.LONG or session.draft.kind in LONG_KINDS


def _needs_food(session: FittedSession) -> bool:
    least = MIN_SECONDS_WITH_FOOD if _is_long(session) else _MIN_SECONDS_WITH_FOOD_ON_ANY_RUN
    return total_seconds(session.segments) >= least


def _is_run_walk_without_walks(session: FittedSession) -> bool:
    return session.draft.kind is Kind.RUN_WALK and all(
        segment.type is not StepType.RECOVERY for segment in session.segments
    )


def _in_turn(keys: Sequence[str], turn: int) -> str:
    return keys[turn % len(keys)]
