"""The manifests as the real kubectl builds them, with the secrets that the guide creates."""

import base64
import json
import re
import sys
from pathlib import Path

import kubernetes_validate
import pytest
import yaml

from paceline_block_generator.settings import GeneratorSettings
from paceline_gateway.app import SHUTDOWN_GRACE_SECONDS
from paceline_gateway.settings import GatewaySettings
from paceline_runtime.settings import DEFAULT_CALL_SECONDS
from paceline_stack import SERVICES
from paceline_stack.ports import LOOPBACK, answers_ok, free_port
from paceline_stack.process import Command, Process, ProcessManager, until_ready
from paceline_stack.reaper import Reaper
from paceline_stack.services import GATEWAY, SECRETS
from tests.deploy.tools import ROOT, output_of
from tests.support.api import Runner

FOLDER = ROOT / "infra/kubernetes"
GUIDE = (ROOT / "docs/guides/kubernetes.md").read_text()
# The oldest that the guide allows, and the newest that has a schema here.
VERSIONS = (re.search(r"Kubernetes (\d\.\d+)\+", GUIDE)[1], kubernetes_validate.latest_version())
COMPONENT = "app.kubernetes.io/component"


@pytest.fixture(scope="module")
def manifests():
    return list(yaml.safe_load_all(output_of("kubectl", "kustomize", FOLDER / "example")))


def of_kind(manifests, kind):
    return [each for each in manifests if each["kind"] == kind]


@pytest.fixture(scope="module")
def deployments(manifests):
    found = {
        each["metadata"]["labels"][COMPONENT]: each for each in of_kind(manifests, "Deployment")
    }
    assert found.keys() == SERVICES.keys()
    return found


@pytest.fixture(scope="module")
def pods(deployments):
    return {name: each["spec"]["template"]["spec"] for name, each in deployments.items()}


def containers_of(pod):
    return [*pod.get("initContainers", []), *pod["containers"]]


def selected_by(selector, deployments):
    return [
        name
        for name, each in deployments.items()
        if selector.items() <= each["spec"]["template"]["metadata"]["labels"].items()
    ]


def secrets_of_the_guide(env):
    """Runs the guide's commands without a cluster, and returns each secret's data by its name."""
    script = re.search(r"```sh\n(secret\(\).*?)```", GUIDE, re.S)[1]
    offline = 'kubectl() { command kubectl "$@" --dry-run=client --output yaml; echo ---; }\n'
    printed = output_of("sh", "-eu", "-c", offline + script, env=env)
    return {
        each["metadata"]["name"]: {k: base64.b64decode(v).decode() for k, v in each["data"].items()}
        for each in yaml.safe_load_all(printed)
        if each
    }


def environment_of(container, manifests, secrets):
    """Does what the kubelet does, which also fails if a source that is not optional is missing."""
    maps = {each["metadata"]["name"]: each["data"] for each in of_kind(manifests, "ConfigMap")}
    env = {}
    for source in container["envFrom"]:
        ((kind, ref),) = source.items()
        among = maps if kind == "configMapRef" else secrets
        env |= among.get(ref["name"], {}) if ref.get("optional") else among[ref["name"]]
    return env | {each["name"]: each["value"] for each in container.get("env", [])}


@pytest.mark.parametrize("version", VERSIONS)
def test_every_manifest_fits_the_published_schema(manifests, version):
    for each in manifests:
        assert version.startswith(kubernetes_validate.validate(each, version, strict=True))


@pytest.mark.parametrize(
    ("kind", "field"),
    [
        ("Deployment", "terminationGracePeriodSeconds"),
        ("Deployment", "readOnlyRootFilesystem"),
        ("Deployment", "httpGet"),
        ("PodDisruptionBudget", "maxUnavailable"),
        ("HorizontalPodAutoscaler", "averageValue"),
        ("Service", "targetPort"),
    ],
)
def test_a_misspelt_field_does_not_fit(manifests, kind, field):
    misspelt = json.dumps(of_kind(manifests, kind)[0]).replace(field, field.lower())

    with pytest.raises(kubernetes_validate.ValidationError) as refusal:
        kubernetes_validate.validate(json.loads(misspelt), VERSIONS[0], strict=True)

    assert field.lower() in refusal.value.message


def test_each_service_gets_its_own_secrets_and_no_others(manifests, pods):
    """The secrets hold all that the guide's commands and its table put in them."""
    variables = re.findall(r'"\$(\w+)"', GUIDE)
    secrets = secrets_of_the_guide(dict.fromkeys(variables, "value"))
    for name, holds in re.findall(r"^\| `(paceline-\w+)`.*\|(.*)\|$", GUIDE, re.M):
        secrets[name] = secrets.get(name, {}) | dict.fromkeys(
            re.findall(r"`(.*?)`", holds), "value"
        )

    for name, service in SERVICES.items():
        given = environment_of(pods[name]["containers"][0], manifests, secrets)
        families = {variable.partition("<")[0] for variable in given if "<" in variable}
        assert given.keys() & SECRETS == service.secrets
        assert families == {service.secret_prefix} - {None}
        for migration in pods[name].get("initContainers", []):
            given = environment_of(migration, manifests, secrets)
            assert given.keys() & SECRETS == {"PACELINE_DATABASE_URL"}


def test_every_service_with_a_database_migrates_first_with_its_own_image(pods):
    for name, pod in pods.items():
        migration = [] if name == GATEWAY else [["migrate"]]
        assert [each["args"] for each in containers_of(pod)] == [*migration, ["serve", name]]
    images = {each["image"] for pod in pods.values() for each in containers_of(pod)}
    assert images == set(re.findall(r"docker push (\S+)", GUIDE))


def test_pods_are_unprivileged_and_get_nothing_from_the_cluster(pods):
    user = re.search(r"^USER (\d+)$", (ROOT / "infra/Dockerfile").read_text(), re.M)[1]
    for pod in pods.values():
        assert pod["securityContext"]["runAsUser"] == int(user)
        assert (pod["enableServiceLinks"], pod["automountServiceAccountToken"]) == (False, False)
        for container in containers_of(pod):
            assert container["securityContext"] == {
                "allowPrivilegeEscalation": False,
                "readOnlyRootFilesystem": True,
                "capabilities": {"drop": ["ALL"]},
            }


def test_the_grace_period_covers_the_longest_shutdown(pods):
    """The gateway's is the longest: it waits twice before it gives requests their time."""
    _, before_signal = pods[GATEWAY]["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
    behind_a_proxy = GatewaySettings(
        nats_url="nats://nats", app_key="key", metrics_port=9100, trusted_proxies="10.0.0.0/8"
    )
    waits = int(before_signal) + behind_a_proxy.linger_seconds

    for pod in pods.values():
        longest = waits + DEFAULT_CALL_SECONDS + SHUTDOWN_GRACE_SECONDS
        assert pod["terminationGracePeriodSeconds"] > longest


def test_each_service_has_a_disruption_budget_and_only_the_gateway_is_exposed(
    manifests, deployments
):
    budgets = [each["spec"] for each in of_kind(manifests, "PodDisruptionBudget")]
    (service,) = [each["spec"] for each in of_kind(manifests, "Service")]

    covered = [selected_by(each["selector"]["matchLabels"], deployments) for each in budgets]
    assert sorted(covered) == [[name] for name in sorted(SERVICES)]
    assert {each["maxUnavailable"] for each in budgets} == {1}
    assert selected_by(service["selector"], deployments) == [GATEWAY]
    assert [port["targetPort"] for port in service["ports"]] == ["http"]


def test_only_the_autoscaler_sets_the_number_of_generators(manifests, deployments):
    (autoscaler,) = [each["spec"] for each in of_kind(manifests, "HorizontalPodAutoscaler")]
    (metric,) = [each["external"] for each in autoscaler["metrics"]]
    (rule,) = yaml.safe_load((FOLDER / "prometheus-adapter.yaml").read_text())["rules"]["external"]
    generator = deployments["block-generator"]

    assert autoscaler["scaleTargetRef"]["name"] == generator["metadata"]["name"]
    assert "replicas" not in generator["spec"]
    assert metric["metric"]["name"] == rule["name"]["as"]
    slots = GeneratorSettings.model_fields["block_slots"].default
    assert int(metric["target"]["averageValue"]) == 0.75 * slots


def test_the_probes_and_the_ports_are_where_the_services_listen(manifests, pods):
    (settings,) = [each["data"] for each in of_kind(manifests, "ConfigMap")]
    listening = {"metrics": settings["PACELINE_METRICS_PORT"], "http": settings["PACELINE_PORT"]}

    assert settings["PACELINE_HOST"] == "0.0.0.0"
    for pod in pods.values():
        (container,) = pod["containers"]
        ports = {each["name"]: str(each["containerPort"]) for each in container["ports"]}
        assert "metrics" in ports
        assert ports.items() <= listening.items()
        assert container["livenessProbe"]["httpGet"] == {"path": "/health", "port": "metrics"}
        assert container["readinessProbe"]["httpGet"] == {"path": "/ready", "port": "metrics"}


def test_the_gateway_keeps_uploads_on_a_disk_with_room_for_them(pods):
    (container,) = pods[GATEWAY]["containers"]
    (folder,) = [each["value"] for each in container["env"] if each["name"] == "TMPDIR"]
    (mount,) = [each for each in container["volumeMounts"] if each["mountPath"] == folder]

    assert {"name": mount["name"], "emptyDir": {"sizeLimit": "5Gi"}} in pods[GATEWAY]["volumes"]


class LocalContainer(Process):
    """A container's command and environment. Only its addresses and its folder are replaced."""

    def __init__(self, name, container, env, manager):
        self.port, self._probed_port = free_port(), free_port()
        self._paths = [v["httpGet"]["path"] for k, v in container.items() if k.endswith("Probe")]
        local = {
            "PACELINE_HOST": LOOPBACK,
            "PACELINE_PORT": str(self.port),
            "PACELINE_METRICS_PORT": str(self._probed_port),
            "TMPDIR": str(manager.logs),
        }
        env = {variable: local.get(variable, value) for variable, value in env.items()}
        argv = [Path(sys.executable).with_name("paceline"), *container["args"]]
        super().__init__(name, Command(argv, env=env, cwd=manager.logs), manager)

    def is_ready(self):
        return all(answers_ok(self._probed_port, path) for path in self._paths)


async def test_the_containers_migrate_an_empty_database_make_a_plan_and_stop(
    new_rig, manifests, pods, tmp_path
):
    rig = await new_rig(replicas=dict.fromkeys(SERVICES, 0))
    await rig.sql("DROP SCHEMA public CASCADE"), await rig.sql("CREATE SCHEMA public")
    secrets = secrets_of_the_guide(
        {
            "PACELINE_NATS_URL": rig.stack.nats_url,
            "PACELINE_DATABASE_URL": rig.stack.database_url,
            "PACELINE_APP_KEY": "app-key",
            "PACELINE_ADMIN_KEY": "admin-key",
            "OPENROUTER_API_KEY": "simulated",
        }
    )
    secrets["paceline-providers"] |= {
        "PACELINE_LLM_BASE_URL": f"{rig.stack.simulator_url}/v1",
        "PACELINE_LLM_DIALECT": "openrouter",
    }
    manager = ProcessManager(tmp_path, Reaper(erase=tmp_path))

    def launch(key):
        launched = {}
        for name, pod in pods.items():
            for container in pod.get(key, []):
                env = environment_of(container, manifests, secrets)
                launched[name] = LocalContainer(f"{name}-{key}", container, env, manager)
                launched[name].launch()
        return launched

    try:
        assert [each.wait(60) for each in launch("initContainers").values()] == [0] * 4
        services = launch("containers")
        until_ready(list(services.values()))

        runner = Runner(rig.session, f"http://{LOOPBACK}:{services[GATEWAY].port}", "app-key")
        await (await runner.start()).plan()
        assert await rig.weeks_asked() == [[1, 2, 3, 4]]

        for each in services.values():
            each.terminate()
        assert [each.wait(60) for each in services.values()] == [0] * 5
    finally:
        manager.kill_all()
        manager.reaper.close()
