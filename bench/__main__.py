"""Measures Paceline beside its peers. A missed target is a result; only an invalid run fails."""

import argparse
import json
import os
import resource
import sys
import time
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import asdict
from functools import partial
from pathlib import Path

import aiohttp
import uvloop

from bench import machine
from bench.chart import chart
from bench.load import RunSize
from bench.measures import (
    answer_cpu,
    chat_latency,
    chat_rate,
    crash,
    crowd,
    daily_review,
    dollars,
    erasure,
    imports,
    memory,
    outage,
    overhead,
    plan_rate,
    scaling,
    stalls,
    stored_jobs,
    stream_cpu,
    today,
    tokens,
    usage_report,
)
from bench.peers.commit import Checkout
from bench.peers.environment import ROOT
from bench.report import markdown, with_figures
from bench.results import BenchError, Result
from paceline_stack import StackError

Measure = Callable[[RunSize], Coroutine[None, None, Result]]

USUAL_MEASURES: dict[str, Measure] = {
    "tokens": tokens.measure,
    "dollars": dollars.measure,
    "overhead": overhead.measure,
    "crash": crash.measure,
    "outage": outage.measure,
    "plan-rate": plan_rate.measure,
    "crowd": crowd.measure,
    "chat-latency": chat_latency.measure,
    "chat-rate": chat_rate.measure,
    "answer-cpu": answer_cpu.measure,
    "scaling": scaling.measure,
    "stored-jobs": stored_jobs.measure,
    "memory": memory.measure,
    "stream-cpu": stream_cpu.measure,
    "stalls": stalls.measure,
}
# These first store gigabytes, so they run only when they are named.
LARGE_MEASURES: dict[str, Measure] = {
    "today": today.measure,
    "daily-review": daily_review.measure,
    "imports": imports.measure,
    "usage-report": usage_report.measure,
    "erasure": erasure.measure,
}
MEASURES = USUAL_MEASURES | LARGE_MEASURES
COMMIT_MEASURES = {
    "plan-rate": plan_rate.measure_against,
    "chat-rate": chat_rate.measure_against,
    "answer-cpu": answer_cpu.measure_against,
}
PAGE = ROOT / "bench" / "README.md"
CHART = ROOT / "docs" / "benchmarks.svg"
_OPEN_FILES = 8192


def main() -> int:
    options = _options()
    _prepare_process()
    try:
        measures = _measures_against(options.against) if options.against else MEASURES
    except BenchError as error:
        _say(str(error))
        return 1
    size = RunSize(options.quick, options.rounds, options.runners)
    results: dict[str, Result] = {}
    for name in options.only:
        began = time.monotonic()
        _say(f"Measuring {name}")
        try:
            results[name] = uvloop.run(measures[name](size))
        except (BenchError, StackError, aiohttp.ClientError, TimeoutError) as error:
            _say(f"  FAILED: {str(error) or type(error).__name__}")
        except KeyboardInterrupt:
            _say("  interrupted")
            break
        else:
            _say(f"  took {time.monotonic() - began:.0f} s")
    complete = len(results) == len(options.only)
    if results:
        _publish(results, options.out, quick=options.quick, docs=options.write_docs and complete)
    return int(not complete)


def _measures_against(revision: str) -> Mapping[str, Measure]:
    _say(f"Installing {revision} into .tools/commits")
    checkout = Checkout.install(revision)
    return {name: partial(measure, checkout) for name, measure in COMMIT_MEASURES.items()}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("--only", type=_names, metavar="NAME,…", help=", ".join(MEASURES))
    parser.add_argument(
        "--against",
        metavar="COMMIT",
        help=f"compare {', '.join(COMMIT_MEASURES)} with another commit of Paceline",
    )
    parser.add_argument("--rounds", type=int, metavar="N", help="the rounds of each comparison")
    parser.add_argument(
        "--runners", type=int, metavar="N", help="the runners stored for today and daily-review"
    )
    parser.add_argument("--quick", action="store_true", help="one short round of each")
    parser.add_argument(
        "--out", type=Path, default=ROOT / ".tools" / "bench", help="a folder for the results"
    )
    parser.add_argument("--write-docs", action="store_true", help="update bench/README.md")
    options = parser.parse_args()
    options.only = options.only or list(COMMIT_MEASURES if options.against else USUAL_MEASURES)
    if options.against and not set(options.only) <= set(COMMIT_MEASURES):
        parser.error(f"--against measures only {', '.join(COMMIT_MEASURES)}")
    for name, count in (("--rounds", options.rounds), ("--runners", options.runners)):
        if count is not None and count < 1:
            parser.error(f"{name} takes 1 or more")
    is_resized = options.quick or options.rounds or options.runners
    if options.write_docs and (is_resized or options.only != list(USUAL_MEASURES)):
        parser.error(
            "--write-docs takes a whole run: no --quick, --only, --rounds, --runners or --against"
        )
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        parser.error(f"--out {options.out} cannot be made a folder: {error.strerror}")
    return options


def _names(text: str) -> list[str]:
    names = list(dict.fromkeys(name.strip() for name in text.split(",")))
    if unknown := [name for name in names if name not in MEASURES]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(MEASURES)}")
    return names


def _prepare_process() -> None:
    # The services would inherit these, and they must run with their defaults.
    for name in [each for each in os.environ if each.startswith(("PACELINE_", "OPENROUTER_"))]:
        del os.environ[name]
    # The 800 streams of the crowd measure come too close to the usual limit of 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, most), hard))


def _publish(results: dict[str, Result], folder: Path, *, quick: bool, docs: bool) -> None:
    setting = machine.describe()
    figures = markdown(list(results.values()), setting)
    drawing = chart([row for result in results.values() for row in result.rows])
    measures = {name: asdict(result) for name, result in results.items()}
    raw = {"machine": setting, "quick": quick, "measures": measures}
    print(figures)
    (folder / "results.md").write_text(figures + "\n")
    (folder / "results.json").write_text(json.dumps(raw, indent=1) + "\n")
    (folder / "results.svg").write_text(drawing)
    _say(f"The table, the chart and the raw figures are in {folder}")
    if docs:
        PAGE.write_text(with_figures(PAGE.read_text(), figures))
        CHART.write_text(drawing)


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main())
