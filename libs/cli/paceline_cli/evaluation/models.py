"""The models of an evaluation: the settings that isolate each one, and what it will cost."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from paceline_cli.evaluation.runners import EvalRunner
from paceline_contracts.goals import goal_of
from paceline_contracts.models import BUILTIN_COACH, DEFAULT_PROVIDER
from paceline_contracts.work_size import block_output_cap, count_bytes
from paceline_llm.settings import KEY_VARIABLES, NAMED_PREFIX, ProviderSettings
from paceline_metering.costs import BYTES_PER_TOKEN
from paceline_metering.prices import Price, find_price
from paceline_training.drafting.brief import brief_for
from paceline_training.drafting.builtin_coach import write_weeks
from paceline_training.drafting.prompt import system_prompt, user_prompt
from paceline_training.drafting.response_format import write_answer
from paceline_training.skeleton import build_skeleton

_PROVIDER_PREFIXES = ("PACELINE_LLM_", "OPENROUTER_", NAMED_PREFIX)
# The shell may hold a real deployment's settings. Nothing may stand in for the model, a provider
# that is down must not hold up the run, and no invented runner may reach the operator's systems.
_OWN_SETTINGS = {
    "PACELINE_BUILTIN_FALLBACK": "false",
    "PACELINE_OUTAGE_WAIT_SECONDS": "0",
    "PACELINE_REQUIRE_SIGN_IN": "false",
    "PACELINE_WEBHOOK_URL": "",
    "PACELINE_WEBHOOK_SECRET": "",
    "PACELINE_POSTHOG_KEY": "",
    "OTEL_SDK_DISABLED": "true",
}


@dataclass(frozen=True)
class EvalModel:
    # As it was typed.
    name: str
    id: str = BUILTIN_COACH
    # None for the built-in coach, and for a model of the simulator.
    provider: ProviderSettings | None = None

    @property
    def is_simulated(self) -> bool:
        return self.provider is None and self.id != BUILTIN_COACH

    @property
    def price(self) -> Price | None:
        return find_price(self.id, self.provider.name if self.provider else None)

    def settings(self) -> dict[str, str]:
        """Returns the settings of a stack that can call this model and no other.

        Its provider becomes the only one, and PACELINE_LLM_MODEL replaces the fallbacks too.
        """
        if self.is_simulated:
            return _OWN_SETTINGS | {"PACELINE_LLM_MODEL": self.id}
        unset = {name: "" for name in os.environ if name.upper().startswith(_PROVIDER_PREFIXES)}
        if (provider := self.provider) is None:
            return unset | _OWN_SETTINGS
        only_provider = {
            "PACELINE_LLM_MODEL": self.id,
            "PACELINE_LLM_BASE_URL": provider.url,
            "PACELINE_LLM_API_KEY": provider.api_key.get_secret_value() if provider.api_key else "",
            "PACELINE_LLM_DIALECT": provider.dialect.value,
            "PACELINE_LLM_ZERO_RETENTION": str(provider.zero_retention),
        }
        return unset | _OWN_SETTINGS | only_provider


BUILT_IN = EvalModel(BUILTIN_COACH)


def read_model(typed: str, providers: Mapping[str, ProviderSettings] | None) -> EvalModel:
    """Reads `ID` or `PROVIDER:ID`. With None for `providers`, it is a model of the simulator."""
    name = model_id = typed.strip()
    if name.lower() == BUILTIN_COACH:
        return BUILT_IN
    provider = DEFAULT_PROVIDER
    # An id can hold a colon too, as `llama3:8b` does.
    prefix, colon, rest = name.partition(":")
    if colon and (named := prefix.lower().replace("-", "_")) in {provider, *(providers or ())}:
        provider, model_id = named, rest.strip()
    if len(model_id.split()) != 1:
        raise ValueError(f"{typed!r} is not a model's id, such as vendor/model-name")
    if "," in model_id:
        raise ValueError(f"{typed!r} has a comma. Give each model a --model of its own")
    if providers is None:
        return EvalModel(name, model_id)
    if provider in providers:
        return EvalModel(name, model_id, providers[provider])
    advice = f"Set {KEY_VARIABLES}, or PACELINE_LLM_BASE_URL"
    if providers:
        advice += f", or write PROVIDER:ID with one of {', '.join(providers)}"
    raise ValueError(f"{name} has no provider. {advice}")


class Workload(NamedTuple):
    """What one model is asked to do, if no call is repeated."""

    calls: int
    prompt_tokens: int
    # Those of the built-in coach's answers.
    completion_tokens: int
    # The sum of the calls' caps, which leave room for reasoning.
    max_completion_tokens: int


def workload_of(runners: Sequence[EvalRunner]) -> Workload:
    goals = [goal_of(each.request, datetime.now(UTC)) for each in runners]
    briefs = [
        brief_for(goal, skeleton, block)
        for goal, skeleton in zip(goals, map(build_skeleton, goals), strict=True)
        for block in skeleton.blocks()
    ]
    prompts = (system_prompt(brief) + user_prompt(brief) for brief in briefs)
    answers = (write_answer(write_weeks(brief)) for brief in briefs)
    caps = (block_output_cap(sum(week.runs for week in brief.weeks)) for brief in briefs)
    return Workload(
        calls=len(briefs),
        prompt_tokens=count_bytes(prompts) // BYTES_PER_TOKEN,
        completion_tokens=count_bytes(answers) // BYTES_PER_TOKEN,
        max_completion_tokens=sum(caps),
    )
