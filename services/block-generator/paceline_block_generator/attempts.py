"""Who is asked for a block's missing weeks, given its place on the ladder."""

from datetime import UTC, datetime
from typing import NamedTuple
from uuid import UUID

from paceline_block_generator import ladder
from paceline_block_generator.calls import BlockCall
from paceline_block_generator.claims import Claim, Standing
from paceline_block_generator.settings import GeneratorSettings
from paceline_block_generator.writers import BuiltinWriter, ModelWriter, Writer
from paceline_contracts.models import BUILTIN_COACH
from paceline_llm import Provider
from paceline_llm.provider import LastLook
from paceline_llm.usage import draft_usage
from paceline_training.brief import brief_for


class Attempt(NamedTuple):
    call: BlockCall
    writer: Writer


def attempt_at(
    claim: Claim,
    standing: Standing,
    call_id: UUID,
    provider: Provider,
    settings: GeneratorSettings,
    before_sending: LastLook,
) -> Attempt:
    admission, position = standing.admission, standing.position
    brief = brief_for(claim.goal, claim.skeleton, standing.missing_weeks)
    past_the_ladder = position.rung >= ladder.RUNGS
    writer: Writer
    if past_the_ladder or not provider.settings.configured:
        model, writer = BUILTIN_COACH, BuiltinWriter(brief)
    else:
        on_rung = admission.fallback_model if position.on_fallback else None
        model = provider.settings.model or on_rung or admission.model
        writer = ModelWriter(
            provider,
            brief,
            model=model,
            fallback_model=admission.fallback_model,
            rejection=standing.rejection,
            seconds=position.call_seconds(settings.timings),
            trace_id=str(admission.trace_id),
            before_sending=before_sending,
        )
    usage = draft_usage(
        admission,
        writer.messages,
        call_id=call_id,
        model=model,
        fallback=past_the_ladder or position.on_fallback,
        work_id=claim.generation_id,
        secret=settings.digest_secret,
        at=datetime.now(UTC),
    )
    call = BlockCall(claim.generation_id, claim.block, position.rung, standing.missing_weeks, usage)
    return Attempt(call, writer)
