"""`paceline eval`: compares models by the plans that they write for the same runners."""

from typing import TYPE_CHECKING, Annotated

import typer

from paceline_cli import options
from paceline_cli.errors import EXIT_FAILED, EXIT_INTERRUPTED, bad_option, fail
from paceline_cli.render.terminal import say, show

if TYPE_CHECKING:
    from paceline_cli.evaluation.models import EvalModel

_NOTHING_SPENT = "Nothing was spent. To run it without being asked, add --yes."

Models = Annotated[
    list[str] | None,
    options.option(
        "--model", "[PROVIDER:]ID", "A model's id at its provider. Repeat it for each model."
    ),
]


def evaluate(
    model: Models = None,
    runners: Annotated[
        int | None, options.option("--runners", "N", "Only the first N runners.", min=1)
    ] = None,
    parallel: Annotated[
        int, options.option("--parallel", "N", "How many plans to write at once.", min=1)
    ] = 4,
    simulate: Annotated[
        bool, typer.Option("--simulate", help="Ask the stand-in provider. Try simulated/junk.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Spend without asking.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Score models beside the built-in coach, on a fixed set of runners.

    Each model runs alone on a throwaway stack, with the providers of this shell's settings.
    """
    from paceline_cli.connection import explain_client_errors
    from paceline_cli.dates import local_today, next_weekday
    from paceline_cli.evaluation.models import workload_of
    from paceline_cli.evaluation.run import score_model
    from paceline_cli.evaluation.runners import runners as all_runners
    from paceline_cli.evaluation.scores import Evaluation
    from paceline_cli.render.evaluation import print_estimate, print_evaluation, show_progress
    from paceline_stack import StackError
    from paceline_training.core.weekdays import MONDAY

    chosen = all_runners(next_weekday(local_today(), MONDAY))
    if runners and runners > len(chosen):
        raise bad_option("--runners", f"There are {len(chosen)} runners")
    chosen, models = chosen[:runners], _read_models(model or [], simulate=simulate)
    if paid := [each for each in models if each.provider]:
        print_estimate(paid, len(chosen), workload_of(chosen))
        options.confirm("Run the evaluation?", yes=yes, if_declined=_NOTHING_SPENT)

    scores = []
    try:
        for each in models:
            with explain_client_errors(), show_progress(each.name, len(chosen)) as listener:
                scores.append(score_model(each, chosen, parallel=parallel, on_progress=listener))
    except StackError as error:
        typer.echo(error, err=True)
        raise typer.Exit(EXIT_FAILED) from None
    except KeyboardInterrupt:
        say("Stopped. The model that was running has no score.")
        raise typer.Exit(EXIT_INTERRUPTED) from None
    finally:
        # The models that have finished are paid for, whatever became of the others.
        if scores:
            show(Evaluation(models=scores), print_evaluation, as_json)
    if idle := [score.model for score in scores if not score.plans_completed]:
        fail(f"No plan was completed by {', '.join(idle)}. Check the model's id and its provider.")


def _read_models(typed: list[str], *, simulate: bool) -> "list[EvalModel]":
    from paceline_cli.evaluation.models import BUILT_IN, read_model
    from paceline_llm.environment import load_provider_settings

    providers = None if simulate else load_provider_settings()
    models = [options.read_option("--model", lambda t: read_model(t, providers), t) for t in typed]
    return list({each.name: each for each in [BUILT_IN, *models]}.values())
