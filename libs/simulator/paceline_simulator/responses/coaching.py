"""Answers the prompts of the coach and of the one-shot routes, using only the request."""

import json
import re
from collections.abc import Callable

from paceline_simulator.protocol.request import ChatBody
from paceline_simulator.responses.workout_request import parse_workout_request
from paceline_training.coaching import chat, history, suggestion
from paceline_training.coaching.pace import parse_pace
from paceline_training.coaching.readiness import advice
from paceline_training.coaching.workouts import prompt as workout_prompt
from paceline_training.coaching.workouts.model import USUAL_PACE
from paceline_training.coaching.workouts.tool import WORKOUT_TOOL
from paceline_training.core.units import format_pace

NOTICE = "This answer is simulated: no model was asked."
_WORKOUT = (
    r"workout|session|intervals?|tempo|fartlek|hill repeats|(easy|long|recovery) run|séance"
    r"|entra[iî]nement|entrenamiento|sesión|allenamento|treino|einheit"
)
_REQUEST = (
    r"give|make|create|build|generate|suggest|design|plan|(?<!do )i (want|need)|(would|'d) like"
    r"|can i (get|have)|donne|crée|propose|fais|dame|crea|gib|erstell|geef|maak"
)
# "Give me a tempo workout" asks for one, and "give me a view on my workout" does not.
_ARTICLE = r"an?|some|une?|una|uma?|eine?n?|een"
_NOT_NEW = r"my|this|that|last|about"
_ASKS_FOR_WORKOUT = re.compile(
    rf"\b({_REQUEST})[^.?!]{{0,12}}\b({_ARTICLE})\b"
    rf"((?!\b({_NOT_NEW})\b)[^?!]){{0,40}}\b({_WORKOUT})\b",
    re.IGNORECASE,
)
_UNWELL = re.compile(
    r"\b(pain(?!t)|hurt|injur|sick|ill\b|fever|(head)?ache[sd]?\b|douleur|dolor|schmerz)", re.I
)


def coaching_text(chat: ChatBody, coach_text: str | None) -> str | None:
    """Returns the answer, or None if the prompt is not one of Paceline's."""
    system = chat.system
    known = (write for opening, write in _WRITERS if system.startswith(opening))
    write = next(known, None)
    if write is _coach and coach_text:
        return coach_text
    return write(chat) if write else None


def workout_arguments(chat: ChatBody) -> str | None:
    """Returns the workout tool's arguments, if it is offered and the question asks for one."""
    offered = any(tool.function.name == WORKOUT_TOOL.name for tool in chat.tools)
    if not offered or not _ASKS_FOR_WORKOUT.search(chat.question):
        return None
    requested = parse_workout_request(chat.question, _mean_pace(chat.system))
    return json.dumps(
        {
            "type": requested.run_type,
            "duration": requested.minutes,
            "targetPace": f"{format_pace(requested.pace)}/km",
            "notes": "This workout is simulated.",
        }
    )


def _coach(chat: ChatBody) -> str:
    sentences = [NOTICE]
    if totals := _line_after("Recent totals: ", chat.system):
        sentences.append(f"Your recent training comes to {totals}.")
    if race := _line_after("Race: ", chat.system):
        sentences.append(f"You are preparing for {race}.")
    if _UNWELL.search(chat.question):
        sentences.append("With pain or illness, ease off and see a clinician.")
    sentences.append("Keep most of your running easy, and leave a quiet day after each hard one.")
    if workout_arguments(chat):
        sentences.append("Here is a workout to try.")
    else:
        sentences.append("Ask me for a workout whenever you want one.")
    return " ".join(sentences)


def _workout(chat: ChatBody) -> str:
    runner, _, request = chat.question.partition("\nRequest:\n")
    usual = _mean_pace(runner)
    # An edited suggestion starts with a warm-up, which must not be taken for the main part.
    asked, has_warm_up = re.subn(
        r"(?im)^.*(warm-up|cool-down):.*$", "", request.partition("\n\n")[0]
    )
    requested = parse_workout_request(asked, usual)
    if requested.repeats:
        count, goal, value = requested.repeats
        main = [
            _step("interval", goal, value, requested.pace, count),
            _step("recovery", "duration", 90),
        ]
    elif requested.metres:
        main = [_step("work", "distance", requested.metres, requested.pace)]
    else:
        minutes = requested.minutes if has_warm_up else max(requested.minutes - 15, 5)
        main = [_step("work", "duration", minutes * 60, requested.pace)]
    easy = usual + 30
    steps = [
        _step("warmup", "duration", 600, easy),
        *main,
        _step("cooldown", "duration", 300, easy),
    ]
    name = f"Simulated {requested.run_type.replace('_', ' ')}"
    return json.dumps({"name": name, "description": NOTICE, "sport": "running", "steps": steps})


def _step(
    kind: str, goal: str, value: int, pace: int | None = None, times: int | None = None
) -> dict[str, object]:
    return {
        "type": kind,
        "goal": {"type": goal, "value": value},
        "targetPace": format_pace(pace) if pace else None,
        "targetHeartRateZone": None,
        "targetHeartRateMax": None,
        "repetitions": times,
        "instructions": None,
    }


def _suggestion(chat: ChatBody) -> str:
    pace = _mean_pace(chat.question)
    return (
        "Simulated steady run\n\n"
        f"- Warm-up: 10 min at {format_pace(pace + 30)}/km\n"
        f"- Steady: 25 min at {format_pace(pace)}/km\n"
        f"- Cool-down: 5 min at {format_pace(pace + 30)}/km"
    )


def _advice(chat: ChatBody) -> str:
    summary = (
        f"Simulated advice: today's effort is {_line_after('Suggested effort: ', chat.question)}."
    )
    detail = f"{NOTICE} It rests on {_line_after('Measured: ', chat.question)}."
    return json.dumps({"summary": summary, "detail": detail})


def _history(chat: ChatBody) -> str:
    statistics = chat.question.partition("\n\n")[0].splitlines()[1:]
    return " ".join([NOTICE, *(f"{line}." for line in statistics if " | " not in line)])


def _line_after(label: str, prompt: str) -> str | None:
    found = re.search(rf"^{re.escape(label)}(.+)$", prompt, re.MULTILINE)
    return found[1] if found else None


def _mean_pace(prompt: str) -> int:
    found = re.search(r"^(?:Recent totals|Runner): .*mean pace (\S+)", prompt, re.MULTILINE)
    return (parse_pace(found[1]) if found else None) or USUAL_PACE["running"]


_WRITERS: tuple[tuple[str, Callable[[ChatBody], str]], ...] = (
    (chat.OPENING, _coach),
    (workout_prompt.INSTRUCTIONS, _workout),
    (suggestion.INSTRUCTIONS, _suggestion),
    (advice.INSTRUCTIONS, _advice),
    (history.BATCH_INSTRUCTIONS, _history),
    (history.CONSOLIDATION_INSTRUCTIONS, _history),
)
