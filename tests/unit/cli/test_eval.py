"""What `paceline eval` does before it starts a stack."""

from datetime import UTC, date, datetime

import pytest

from paceline_cli.evaluation.models import read_model
from paceline_cli.evaluation.runners import runners
from paceline_contracts.goals import goal_of
from paceline_llm.settings import ProviderSettings
from paceline_runtime.tracing.settings import TracingSettings
from paceline_training.core.goal import RaceType
from tests.unit.cli.in_process import run_command

PROVIDERS = {
    "default": ProviderSettings(api_key="main-key"),
    "my_lab": ProviderSettings(name="my_lab", base_url="http://localhost:11434/v1"),
}


@pytest.mark.parametrize(
    ("typed", "provider", "model_id"),
    [
        (" acme/luna ", "default", "acme/luna"),
        ("llama3:8b", "default", "llama3:8b"),
        ("My-Lab:llama3:8b", "my_lab", "llama3:8b"),
        ("default:acme/luna", "default", "acme/luna"),
    ],
)
def test_a_model_is_an_id_with_an_optional_provider(typed, provider, model_id):
    model = read_model(typed, PROVIDERS)

    assert (model.provider.name, model.id) == (provider, model_id)


def test_a_named_provider_never_gets_the_default_ones_key(monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "main-key")

    settings = read_model("my_lab:llama3", PROVIDERS).settings()

    assert settings["OPENROUTER_API_KEY"] == settings["PACELINE_LLM_API_KEY"] == ""


@pytest.mark.parametrize("typed", ["builtin/rules", "my_lab:llama3"])
def test_an_evaluation_sends_no_trace_to_the_shells_collector(monkeypatch, typed):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "http://collector.invalid:4318")
    assert TracingSettings().is_wanted

    for name, value in read_model(typed, PROVIDERS).settings().items():
        monkeypatch.setenv(name, value)

    assert not TracingSettings().is_wanted


def test_the_runners_cover_every_kind_of_race():
    now = datetime(2027, 3, 1, tzinfo=UTC)

    goals = [goal_of(each.request, now) for each in runners(date(2027, 3, 1))]

    assert {goal.race_type for goal in goals} == set(RaceType)
    assert not any(goal.notes for goal in goals)


def test_the_cost_is_estimated_and_nothing_runs_without_a_yes(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENROUTER_API_KEY", "key")
    monkeypatch.delattr("paceline_cli.evaluation.run.running_stack")
    models = ("--model", "openai/gpt-4o", "--model", "home-made:1b")

    done = run_command(tmp_path, "eval", *models, "--runners", "2")

    assert done.exit_code == 2
    assert "2 plan(s) in 2 call(s)" in done.stderr
    assert "openai/gpt-4o: about $0.0" in done.stderr
    assert "home-made:1b: no list price is known" in done.stderr
    assert done.stderr.splitlines()[-1].startswith("Error: Nothing was spent.")
    assert "add --yes" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--model", "acme/luna"), "has no provider"),
        (("--model", "a,b"), "a --model of its own"),
        (("--model", " "), "is not a model's id"),
        (("--runners", "21"), "There are 20 runners"),
    ],
)
def test_bad_options_are_explained(tmp_path, arguments, message):
    done = run_command(tmp_path, "eval", *arguments)

    assert done.exit_code == 2
    assert message in done.stderr
