"""Prices a plan's prompts and answers, against a model that writes the plan out in four calls."""

import json
from collections.abc import Sequence

from bench.load import Figures, RunSize, client
from bench.measures.tokens import count_tokens, tokenizers, written_out
from bench.plans import BLOCKS, WEEKS, PlanClient, samples
from bench.results import BenchError, Result, Row, Target
from bench.testbed import open_testbed
from paceline_metering.prices import Price, find_price
from paceline_simulator.control import BilledCall

_BASELINE = "the plan written out in four calls"


async def measure(_size: RunSize) -> Result:
    async with open_testbed() as testbed, client() as http:
        plans = PlanClient(testbed)
        for _ in samples():
            await plans.get_plan(http)
        calls = await testbed.require_billed_calls(len(samples()) * BLOCKS)
    model = calls[0].model
    if (price := find_price(model)) is None:
        raise BenchError(f"{model} has no list price.")
    counts = {name: _mean_tokens(name, calls) for name in tokenizers()}
    tokens = min(counts.values(), key=lambda each: _row(each, price, "written out").margin)
    lean = _row(tokens, price, "lean")
    note = (
        f"{model} costs ${price.input_usd_per_million:g} a million prompt tokens and "
        f"${price.output_usd_per_million:g} a million output tokens. A plan's prompts and schemas "
        f"take {tokens['prompts']:,.0f} tokens, and the baseline pays only for the "
        f"{tokens['briefs']:,.0f} of the briefs. With no steps in its plain runs, the ratio is "
        f"{lean.ratio:.3f}, which {'meets' if lean.met else 'misses'} the target."
    )
    return Result([_row(tokens, price, "written out")], [note], dict(counts))


def _row(tokens: Figures, price: Price, baseline: str) -> Row:
    return Row(
        f"Dollars for a {WEEKS}-week plan, prompts included",
        "USD",
        price.cost(round(tokens["prompts"]), round(tokens["answers"])),
        price.cost(round(tokens["briefs"]), round(tokens[baseline])),
        _BASELINE,
        Target("at most", 1 / 2.5),
    )


def _mean_tokens(tokenizer: str, calls: Sequence[BilledCall]) -> Figures:
    """Returns the tokens of each kind for one plan. The prompts are those that were really sent."""
    schemas = [json.dumps(c.parameters["response_format"], separators=(",", ":")) for c in calls]
    texts = {
        "prompts": [message.content for call in calls for message in call.messages] + schemas,
        "briefs": [call.messages[-1].content for call in calls],
        "answers": [answer for sample in samples() for answer in sample.answers],
        "written out": [written_out(sample.plan) for sample in samples()],
        "lean": [written_out(sample.plan, lean=True) for sample in samples()],
    }
    return {
        kind: sum(count_tokens(tokenizer, each)) / len(samples()) for kind, each in texts.items()
    }
