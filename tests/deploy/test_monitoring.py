"""The alert rules and the dashboard, with the real promtool and Prometheus."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml

from paceline_stack.process import spawn
from tests.deploy import traffic
from tests.deploy.prometheus import DASHBOARD, MONITORING, RULES, program, prometheus_scraping
from tests.deploy.promql import selectors_in, unknown_names
from tests.released.surface import read_commands
from tests.support.issuer import running_issuer
from tests.support.webhooks import open_inbox

pytestmark = pytest.mark.usefixtures("promtool")

ROOT = Path(__file__).parents[2]
CASES = MONITORING / "alerts.test.yml"
GUIDE = (ROOT / "docs/guides/monitor.md").read_text()
TARGETS = [target for panel in DASHBOARD["panels"] for target in panel.get("targets", [])]
(AUTOSCALER_RULE,) = yaml.safe_load(
    (ROOT / "infra/kubernetes/prometheus-adapter.yaml").read_text()
)["rules"]["external"]


@pytest.fixture
def promtool():
    def run(*arguments):
        done = subprocess.run([program("promtool"), *arguments], capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    return run


def test_the_rules_pass_their_cases(promtool):
    promtool("check", "rules", "--lint-fatal", MONITORING / "alerts.yml")
    promtool("test", "rules", CASES)


def test_each_alert_has_a_case_in_which_it_fires_and_one_in_which_it_does_not():
    cases = {
        (re.search(r'alertname="(\w+)"', check["expr"])[1], "exp_samples" in check)
        for test in yaml.safe_load(CASES.read_text())["tests"]
        for check in test["promql_expr_test"]
    }

    assert cases == {(rule["alert"], fires) for rule in RULES for fires in (True, False)}


def test_each_alert_says_what_to_do_with_commands_that_exist():
    commands = read_commands()
    for rule in RULES:
        assert rule["labels"]["severity"] in ("critical", "warning")
        assert all(rule["annotations"][each].endswith(".") for each in ("summary", "action"))
        for line in re.findall(r"`(paceline [^`]*)`", rule["annotations"]["action"]):
            options = {part.split()[0] for part in commands[line.partition(" --")[0]]}
            assert set(re.findall(r"--[\w-]+", line)) <= options


def test_the_guide_names_every_alert():
    assert set(re.findall(r"`(Paceline\w+)`", GUIDE)) == {rule["alert"] for rule in RULES}


def test_the_guides_configuration_is_valid(promtool, tmp_path):
    (tmp_path / "prometheus.yml").write_text(re.search(r"```yaml\n(.*?)```", GUIDE, re.S)[1])
    (tmp_path / "alerts.yml").symlink_to(MONITORING / "alerts.yml")

    promtool("check", "config", tmp_path / "prometheus.yml")


def test_no_two_panels_share_an_id_or_a_place():
    panels = DASHBOARD["panels"]
    cells = [
        (x, y)
        for place in (panel["gridPos"] for panel in panels)
        for x in range(place["x"], place["x"] + place["w"])
        for y in range(place["y"], place["y"] + place["h"])
    ]

    assert len({panel["id"] for panel in panels}) == len(panels)
    assert len(set(cells)) == len(cells)


def test_every_name_in_an_expression_is_found():
    expression = 'sum by (a) (rate(b{c!~"d|e", f="{g}"}[5m] offset 1h)) > 0 or absent(h < +Inf)'

    assert selectors_in(expression) == {"b", 'b{c=~"d"}', 'b{c=~"e"}', 'b{f="{g}"}', "h"}


@pytest.mark.timeout(180)
async def test_the_queries_show_what_happens_to_a_real_stack(new_rig, tmp_path):
    async with open_inbox() as inbox, running_issuer() as issuer:
        # The issuer's server answers 404 for the second issuer's keys.
        issuers = issuer.env() | issuer.env("BROKEN", ISSUER=f"{issuer.url}/missing")
        # A forked service would also report the metrics of libraries that it does not use.
        rig = await new_rig(
            env=traffic.SETTINGS | inbox.env | issuers, replicas=traffic.REPLICAS, spawner=spawn
        )
        with prometheus_scraping(rig, tmp_path) as prometheus:
            await prometheus.until("sum(paceline_ready) == 7")
            # A series must be scraped before it can be seen to rise.
            await traffic.ordinary_use(rig, issuer)
            await prometheus.until(
                'paceline_calls_total{route="plan"} and on () paceline_sessions_total'
            )
            inbox.answers += [500, 410]
            await traffic.ordinary_use(rig, issuer)
            await check_the_autoscalers_query(rig, prometheus)
            await traffic.failed_plans(rig, prometheus)
            await traffic.takeover(rig, prometheus)
            await traffic.invalid_message(rig)
            await traffic.provider_outage(rig, prometheus)
            spent = await traffic.spent_budget(rig, prometheus)

            assert await prometheus.now("paceline_spent_today_dollars") == [pytest.approx(spent)]
            await check_the_dashboard(prometheus)
            await check_the_rules(prometheus)
            await check_that_losing_postgres_is_noticed(rig, prometheus)


async def check_the_autoscalers_query(rig, prometheus):
    """Two planners each report two claimed blocks and one that is released."""
    query = AUTOSCALER_RULE["metricsQuery"].replace("<<.LabelMatchers>>", 'namespace="paceline"')
    jobs = await traffic.full_slots_and_backlog(rig, prometheus)

    assert await prometheus.labels_of(AUTOSCALER_RULE["seriesQuery"])
    assert await prometheus.until(f"{query} >= 3") == [3]
    for job in jobs:
        await job.delete()
    await prometheus.until(f"{query} == 0")
    await rig.sim.clear_faults()
    await rig.sim.release()


async def check_the_dashboard(prometheus):
    for target in TARGETS:
        query = target["expr"].replace("$__rate_interval", "5s")
        legend = set(re.findall(r"{{(\w+)}}", target["legendFormat"]))
        drawn = await prometheus.ever_positive(query)

        assert drawn, query
        assert all(labels.keys() == legend for labels in drawn), query
        assert await unknown_names(prometheus, query) == set()


async def check_the_rules(prometheus):
    for rule in RULES:
        shown = re.findall(r"\$labels\.(\w+)", str(rule["annotations"]))
        assert await unknown_names(prometheus, rule["expr"], shown_labels=shown) == set()
    misspelt = 'sum by (modle) (paceline_calls_total{outcome=~"answered|badkey"} + paceline_cals)'
    assert await unknown_names(prometheus, misspelt) == {
        "modle",
        'paceline_calls_total{outcome=~"badkey"}',
        "paceline_cals",
    }

    groups = (await prometheus.get("rules"))["groups"]
    assert {rule["health"] for group in groups for rule in group["rules"]} == {"ok"}
    assert await prometheus.alerts() >= {
        "PacelineBacklogFull",
        "PacelineInvalidMessages",
        "PacelineModelsPaused",
        "PacelinePlansFailing",
        "PacelineRepeatedTakeovers",
        "PacelineReplicaNotReady",
        "PacelineWebhookGivenUp",
    }


async def check_that_losing_postgres_is_noticed(rig, prometheus):
    down = 'ALERTS{alertname="PacelineServiceDown"}'
    assert await prometheus.now(down) == []

    rig.stack.postgres.kill()

    await prometheus.until(f"count({down}) == 4")
    assert await prometheus.now('paceline_ready{service_name="gateway"}') == [1]
