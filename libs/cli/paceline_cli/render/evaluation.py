"""Prints an evaluation's estimate, its progress and its scores."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from paceline_cli.evaluation.models import EvalModel, Workload
from paceline_cli.evaluation.scores import Evaluation, ModelScore
from paceline_cli.render.console import open_console, print_table, progress_bar
from paceline_cli.render.terminal import plain, say, warn
from paceline_training.core.draft import Repair

_MEASURES = {
    "racePaceKm": "Race pace in one run, km",
    "thresholdKm": "Threshold, km",
    "intervalKm": "Interval pace, km",
    "intervalSessions": "Interval sessions",
    "hillKm": "Uphill, km",
    "midweekRunKm": "Longest midweek run, km",
    "secondLongRunKm": "Second long runs, km",
}
_NONE = "-"


def print_estimate(models: Sequence[EvalModel], plans: int, work: Workload) -> None:
    say(
        f"Each model writes {plans} plan(s) in {work.calls} call(s), with about "
        f"{work.prompt_tokens:,} tokens in and {work.completion_tokens:,} out."
    )
    for model in models:
        if price := model.price:
            likely = price.cost(work.prompt_tokens, work.completion_tokens)
            most = price.cost(work.prompt_tokens, work.max_completion_tokens)
            say(f"{model.name}: about ${likely:.3f}, or up to ${most:.3f} if it reasons at length.")
        else:
            say(f"{model.name}: no list price is known.")
    say("A call that has to be repeated is paid for again.")


@contextmanager
def show_progress(model: str, plans: int) -> Iterator[Callable[[str, float], None]]:
    """Yield a listener for each plan's progress. Outside a terminal, a plan gets one line."""
    fractions: dict[str, float] = {}
    bar = progress_bar(open_console(stderr=True))
    task = bar.add_task(plain(f"{model}: starting"), total=plans)

    def on_progress(runner: str, fraction: float) -> None:
        fractions[runner] = fraction
        note = plain(f"{model}: {list(fractions.values()).count(1)} of {plans} plans")
        bar.update(task, completed=sum(fractions.values()), description=note)
        if bar.disable and fraction == 1:
            say(note)

    bar.start()
    try:
        yield on_progress
    finally:
        bar.live.stop()


def print_evaluation(evaluation: Evaluation) -> None:
    """Print one column for each model, and then what went wrong."""
    scores = evaluation.models
    repairs = [kind for kind in Repair if any(kind in score.repairs for score in scores)]
    columns = [dict(_cells(score, repairs)) for score in scores]
    print_table(
        ("", *(plain(score.model) for score in scores)),
        ((label, *(column[label] for column in columns)) for label in columns[0]),
        numbers_from=1,
    )
    say("Specific work is the mean of the completed plans. In brackets: without repairs.")
    for score in scores:
        _print_problems(score)


def _cells(score: ModelScore, repairs: Sequence[Repair]) -> Iterator[tuple[str, str]]:
    yield "Plans completed", f"{score.plans_completed} of {score.plans_asked}"
    yield "Plans within the hard rules", str(score.plans_within_rules)
    yield "Sessions", f"{score.sessions:,}"
    yield "As written", _figure(score.as_written_share, ".0%")
    for kind in repairs:
        yield f"Repair: {kind}", f"{score.repairs.get(kind, 0):,}"
    for name, label in _MEASURES.items():
        work, own = score.specific_work, score.specific_work_as_written
        yield label, f"{work[name]:.1f} ({own[name]:.1f})" if work and own else _NONE
    yield "Calls", f"{score.calls:,}"
    yield "Failed calls", f"{sum(score.failed_calls.values()):,}"
    yield "Tokens in", f"{score.prompt_tokens:,}"
    yield "Tokens out", f"{score.completion_tokens:,}"
    yield "Cost, USD", _figure(score.cost_usd, ".4f")
    yield "Seconds a plan, median", _figure(score.median_seconds, ".1f")
    yield "Seconds in all", _figure(score.total_seconds, ".1f")


def _figure(value: float | None, spec: str) -> str:
    return _NONE if value is None else format(value, spec)


def _print_problems(score: ModelScore) -> None:
    if score.failed_calls:
        causes = ", ".join(f"{cause} {count}" for cause, count in score.failed_calls.items())
        warn(f"{score.model}: failed calls by cause: {causes}.")
    for failure, count in Counter(plan.failure for plan in score.plans if plan.failure).items():
        # The rest of the message advises a runner to try again.
        warn(f"{score.model}: {count} plan(s) failed. {failure.partition('. ')[0].rstrip('.')}.")
    for plan in score.plans:
        for violation in plan.violations:
            warn(f"{score.model}, {plan.runner}: {violation}")
    if unknown := score.calls_of_unknown_cost:
        say(f"{score.model}: the cost of {unknown} call(s) is not known.")
