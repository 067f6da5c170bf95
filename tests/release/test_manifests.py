"""k8s/, against a real API server."""

import re
import tomllib
from fnmatch import fnmatch
from pathlib import Path

import pytest
import typer
from ruamel.yaml import YAML

from sightcheck.cli.main import app
from sightcheck.core.privacy import NO_TELEMETRY
from sightcheck.navigation.executors import navdp_client
from sightcheck.release.kube import KubernetesError, connect

ROOT = Path(__file__).parents[2]
OVERLAYS = sorted(folder.name for folder in (ROOT / "k8s/overlays").iterdir())


@pytest.fixture(scope="module", params=OVERLAYS)
def overlay(request, control_plane):
    text = control_plane.kubectl("kustomize", ROOT / "k8s/overlays" / request.param).stdout
    return text, list(YAML(typ="safe").load_all(text))


def pods_of(objects):
    return {
        one["metadata"]["name"]: one["spec"]["template"] for one in objects if one["kind"] == "Deployment"
    }


def containers_of(pod):
    return pod["spec"].get("initContainers", []) + pod["spec"]["containers"]


def try_to_apply(control_plane, text):
    options = ["--dry-run=server", "--validate=strict", "-f", "-"]
    return control_plane.kubectl("apply", *options, input=text, check=False)


def try_to_start(control_plane, monkeypatch, pod):
    monkeypatch.setenv("KUBECONFIG", str(control_plane.admin))
    cluster = connect(control_plane.namespace)
    named = pod | {"metadata": pod["metadata"] | {"name": "trial"}}
    cluster.request("POST", cluster.path("v1", "pods"), named, dryRun="All")


def test_every_overlay_is_accepted_and_its_pods_are_admitted(overlay, control_plane, monkeypatch):
    text, objects = overlay
    applied = try_to_apply(control_plane, text)
    assert (applied.returncode, applied.stderr) == (0, "")
    assert len(applied.stdout.splitlines()) == len(objects)
    assert {one["metadata"].get("namespace") for one in objects if one["kind"] != "Namespace"} == {
        "sightcheck"
    }
    assert {"mlflow", "prefect", "worker", "verifier"} <= pods_of(objects).keys()
    for pod in pods_of(objects).values():
        try_to_start(control_plane, monkeypatch, pod)


def test_a_misspelt_field_and_a_root_pod_are_refused(control_plane, monkeypatch):
    text = control_plane.kubectl("kustomize", ROOT / "k8s/overlays/cpu").stdout
    refused = try_to_apply(control_plane, text.replace("livenessProbe", "livelinessProbe"))
    assert refused.returncode and "livelinessProbe" in refused.stderr
    pod = pods_of(YAML(typ="safe").load_all(text))["mlflow"]
    pod["spec"]["securityContext"]["runAsUser"] = 0
    with pytest.raises(KubernetesError, match=r"restricted.*runAsUser=0"):
        try_to_start(control_plane, monkeypatch, pod)


def test_pods_are_pinned_bounded_probed_and_quiet(overlay):
    _, objects = overlay
    assert "Secret" not in {one["kind"] for one in objects}
    [settings] = [one["data"] for one in objects if one["kind"] == "ConfigMap"]
    assert NO_TELEMETRY.items() <= settings.items()
    claims = {one["metadata"]["name"] for one in objects if one["kind"] == "PersistentVolumeClaim"}
    for name, pod in pods_of(objects).items():
        assert pod["spec"]["enableServiceLinks"] is False
        assert pod["spec"].get("automountServiceAccountToken", True) == (name == "worker")
        volumes = pod["spec"]["volumes"]
        assert {it["persistentVolumeClaim"]["claimName"] for it in volumes if "emptyDir" not in it} <= claims
        for container in containers_of(pod):
            assert re.fullmatch(r"[\w/-]+:v?\d[\w.-]+", container["image"])
            assert container["resources"]["requests"] and container["resources"]["limits"]
        for container in pod["spec"]["containers"]:
            assert {"startupProbe", "readinessProbe", "livenessProbe"} <= container.keys()
            assert {"configMapRef": {"name": "sightcheck"}} in container["envFrom"]


def test_only_the_services_with_a_token_are_open_to_all(overlay):
    policies = [one["spec"] for one in overlay[1] if one["kind"] == "NetworkPolicy"]
    assert {"podSelector": {}, "policyTypes": ["Ingress"]} in policies
    unguarded = [it for it in policies if any("from" not in rule for rule in it.get("ingress", []))]
    names = sorted(it["podSelector"]["matchLabels"]["app"] for it in unguarded)
    assert names == ["navigator", "verifier"]
    for name in names:
        [service] = pods_of(overlay[1])[name]["spec"]["containers"]
        [token] = [variable for variable in service["env"] if variable["name"] == "SIGHTCHECK_TOKEN"]
        assert not token["valueFrom"]["secretKeyRef"].get("optional")


def test_episodes_meet_one_pod_that_needs_no_model_version(overlay):
    named = {(one["kind"], one["metadata"]["name"]): one["spec"] for one in overlay[1] if "spec" in one}
    deployment = named["Deployment", "navigator"]
    [container] = containers_of(deployment["template"])
    serve = typer.main.get_command(app).commands[container["args"][1]]

    assert (deployment["replicas"], deployment["strategy"]) == (1, {"type": "Recreate"})
    assert named["Service", "navigator"]["selector"] == deployment["template"]["metadata"]["labels"]
    assert serve.make_context("serve", container["args"][2:]).params["navigation_only"]
    assert navdp_client.KEY_VARIABLE in {variable["name"] for variable in container["env"]}


def test_the_sightcheck_commands_parse_and_name_the_pinned_version(overlay):
    commands = typer.main.get_command(app).commands
    containers = containers_of(pods_of(overlay[1])["verifier"])
    ours = [container for container in containers if container.get("args", [""])[0] == "sightcheck"]
    assert ours[-1]["args"][1] == "serve"
    for container in ours:
        _, name, *arguments = [part.replace("$(MODEL_VERSION)", "7") for part in container["args"]]
        assert str(commands[name].make_context(name, arguments).params["model"]) == "models:/verifier/7"
        assert "MODEL_VERSION" in [variable["name"] for variable in container["env"]]


def test_jobs_fit_a_volume_that_all_pods_share_and_keys_come_from_a_secret(overlay):
    named = {(one["kind"], one["metadata"]["name"]): one for one in overlay[1]}
    jobs, corrections = (named["PersistentVolumeClaim", name]["spec"] for name in ("jobs", "corrections"))
    [service] = pods_of(overlay[1])["verifier"]["spec"]["containers"]
    variables = {variable["name"]: variable for variable in service["env"]}
    [limit] = [int(part.partition("=")[2]) for part in service["args"] if "--max-job-bytes" in part]

    assert jobs["accessModes"] == corrections["accessModes"]
    assert limit < int(jobs["resources"]["requests"]["storage"].removesuffix("Gi")) * 2**30
    assert {"name": "jobs", "mountPath": variables["SIGHTCHECK_JOBS"]["value"]} in service["volumeMounts"]
    [upload] = [int(part.partition("=")[2]) for part in service["args"] if "--max-upload-bytes" in part]
    assert 2 * upload < limit
    for role in ("MODEL", "INSPECTOR", "FALLBACK"):
        assert variables[f"SIGHTCHECK_{role}_API_KEY"]["valueFrom"]["secretKeyRef"]["optional"]


@pytest.mark.parametrize(
    ("method", "parts"),
    [
        ("GET", ("v1", "secrets", "sightcheck")),
        ("POST", ("v1", "pods")),
        ("PATCH", ("apps/v1", "deployments", "mlflow")),
        ("DELETE", ("apps/v1", "deployments", "verifier")),
        ("POST", ("rbac.authorization.k8s.io/v1", "rolebindings")),
    ],
)
def test_the_shipped_account_has_no_further_rights(method, parts, control_plane, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(control_plane.account))
    cluster = connect(control_plane.namespace)
    with pytest.raises(KubernetesError) as refused:
        cluster.request(method, cluster.path(*parts))
    assert refused.value.status == 403


def test_the_image_is_built_from_all_that_the_wheel_needs_and_from_no_data_or_secret():
    rules = (ROOT / "k8s/Dockerfile.dockerignore").read_text().splitlines()

    def is_sent(path):
        names = [path, *map(str, Path(path).parents[:-1])]
        return [rule for rule in rules if any(fnmatch(name, rule.lstrip("!")) for name in names)][-1][
            0
        ] == "!"

    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert all(map(is_sent, [*wheel["force-include"], "src/sightcheck/__init__.py", "pyproject.toml"]))
    assert not any(map(is_sent, [".dvc/config.local", "data/a.jpg", "mlflow.db", ".git/config", "k8s/a.env"]))
