"""Counts a plan's output tokens, against a model that writes the same plan in the wire format."""

import json
import os
import subprocess
from collections.abc import Sequence
from statistics import mean
from typing import Any

from bench.load import Figures, RunSize
from bench.peers.environment import HERE, peer_python
from bench.plans import BLOCKS, WEEKS, Sample, samples
from bench.results import Result, Row, Target, require
from bench.testbed import MODEL_TOKENS_PER_SECOND

TOKENIZERS = ("HuggingFaceTB/SmolLM2-135M-Instruct", "openai-community/gpt2")
# The fields that apps read. Paceline's additions, such as dates, would inflate the baseline.
_APP_FIELDS = frozenset(
    {"name", "goal", "weeks"}
    | {"weekNumber", "phase", "workouts", "weeklyVolume", "notes"}
    | {"type", "description", "intensity", "targetDuration", "targetDistance", "targetPace"}
    | {"steps", "duration", "distance", "repetitions"}
)


async def measure(_size: RunSize) -> Result:
    for sample in samples():
        require_descriptions(sample.answers)
    counts = {name: _mean_counts(name, samples()) for name in tokenizers()}
    least = min(counts.values(), key=lambda each: each["written out"] / each["ours"])
    row = Row(
        f"Output tokens for a {WEEKS}-week plan",
        "tokens",
        least["ours"],
        least["written out"],
        "the plan written out",
        Target("at most", 1 / 3),
    )
    seconds = {name: tokens / MODEL_TOKENS_PER_SECOND for name, tokens in least.items()}
    notes = [
        f"By the tokenizer of {name}, a plan takes {each['ours']:,.0f} tokens. Written out it "
        f"takes {each['written out']:,.0f}, or {each['lean']:,.0f} with no steps in plain runs."
        for name, each in counts.items()
    ]
    notes.append(
        f"At {MODEL_TOKENS_PER_SECOND} tokens a second, the slowest block takes "
        f"{seconds['slowest block']:.0f} s. The plan written out takes "
        f"{seconds['written out']:.0f} s in one call, or at least "
        f"{seconds['written out'] / BLOCKS:.0f} s in {BLOCKS} calls side by side."
    )
    notes.append(_sentence_note(row))
    return Result([row], notes, dict(counts))


def tokenizers() -> Sequence[str]:
    return os.environ.get("BENCH_TOKENIZERS", "").split() or TOKENIZERS


def _sentence_note(row: Row) -> str:
    sentences = [session["d"] for each in samples() for session in _sessions(each.answers)]
    words = mean(len(sentence.split()) for sentence in sentences)
    each_plan = len(sentences) / len(samples())
    return (
        f"A plan has {each_plan:.0f} sentences of {words:.1f} words on average. The target holds "
        f"while each is at most {spare_tokens(row) // each_plan:.0f} tokens longer."
    )


def spare_tokens(row: Row) -> float:
    """Returns how many tokens could be added to both sides before the ratio reaches its target."""
    return (row.target.ratio * row.baseline - row.ours) / (1 - row.target.ratio)


def written_out(plan: dict[str, Any], *, lean: bool = False) -> str:
    """Returns the plan as minified JSON. `lean` omits the steps of a workout that has only one."""

    def kept(value: Any) -> Any:
        if isinstance(value, dict):
            if lean and len(value.get("steps", ())) == 1:
                value = value | {"steps": []}
            return {key: kept(each) for key, each in value.items() if key in _APP_FIELDS}
        if isinstance(value, list):
            return [kept(each) for each in value]
        return int(value) if isinstance(value, float) and value.is_integer() else value

    return json.dumps(kept(plan), ensure_ascii=False, separators=(",", ":"))


def require_descriptions(answers: Sequence[str]) -> None:
    """Fails if a session lacks its name or description, which would make the answer look cheap."""
    for session in _sessions(answers):
        sentence = session.get("d", "")
        whole = session.get("n") and sentence.endswith(".") and len(sentence.split()) >= 4
        require(whole, f"A session lacks a name or a full sentence: {session}")


def _sessions(answers: Sequence[str]) -> list[dict[str, Any]]:
    return [each for answer in answers for week in json.loads(answer).values() for each in week]


def _mean_counts(tokenizer: str, plans: Sequence[Sample]) -> Figures:
    texts = [
        text
        for each in plans
        for text in (written_out(each.plan), written_out(each.plan, lean=True), *each.answers)
    ]
    counts, each_plan = count_tokens(tokenizer, texts), 2 + BLOCKS
    totals = dict.fromkeys(("ours", "slowest block", "written out", "lean"), 0.0)
    for start in range(0, len(counts), each_plan):
        whole, lean, *blocks = counts[start : start + each_plan]
        for name, tokens in zip(totals, (sum(blocks), max(blocks), whole, lean), strict=True):
            totals[name] += tokens / len(plans)
    return totals


def count_tokens(tokenizer: str, texts: list[str]) -> list[int]:
    counted = subprocess.run(
        [peer_python(), "-P", HERE / "count_tokens.py", tokenizer],
        input=json.dumps(texts),
        env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"},
        capture_output=True,
        text=True,
    )
    require(counted.returncode == 0, f"No tokenizer from {tokenizer}: {counted.stderr.strip()}")
    return list(json.loads(counted.stdout))
