import json
import socket

import pytest

from sightcheck.core.errors import InputError
from sightcheck.release.kube import KubernetesError, connect


def kubeconfig(**cluster):
    return json.dumps(
        {
            "current-context": "mine",
            "contexts": [{"name": "mine", "context": {"cluster": "mine"}}],
            "clusters": [{"name": "mine", "cluster": cluster}],
        }
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "No Kubernetes cluster"),
        ("", "empty"),
        ("users: [{token: hunter2", "not a valid kubeconfig"),
        ("clusters: []", "current-context"),
        (kubeconfig(), "names no server"),
    ],
)
def test_without_a_usable_kubeconfig_no_address_is_guessed(text, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    if text is not None:
        (tmp_path / "config").write_text(text)
    with pytest.raises(InputError, match=cause) as refused:
        connect("sightcheck")
    assert str(tmp_path / "config") in str(refused.value)
    assert "hunter2" not in str(refused.value)


def test_a_cluster_that_is_down_is_named(tmp_path, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        (tmp_path / "config").write_text(kubeconfig(server=address))
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
        with pytest.raises(KubernetesError, match=f"{address} does not answer") as failed:
            connect("sightcheck").request("GET", "/version")
    assert failed.value.may_pass


def test_a_write_that_a_busy_server_turns_away_is_sent_again(chat_server, tmp_path, monkeypatch):
    busy = 429, {"message": "Too many requests"}, {"Retry-After": "0"}
    server = chat_server(lambda request: (201, request, {}) if len(server.requests) == 5 else busy)
    (tmp_path / "config").write_text(kubeconfig(server=server.url))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "config"))
    assert connect("sightcheck").request("POST", "/rayjobs", {"kind": "RayJob"}) == {"kind": "RayJob"}
    with pytest.raises(KubernetesError, match="Too many requests") as failed:
        connect("sightcheck").request("POST", "/rayjobs", {"kind": "RayJob"})
    assert failed.value.may_pass


def test_the_account_works_in_its_namespace_and_is_told_what_it_may_not_do(control_plane, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(control_plane.account))
    cluster = connect(control_plane.namespace)
    assert cluster.request("GET", cluster.path("v1", "pods"), labelSelector="app=none")["items"] == []
    assert cluster.find(cluster.path("ray.io/v1", "rayjobs", "none")) is None
    with pytest.raises(KubernetesError, match=r"secrets is forbidden.*rbac\.yaml") as failed:
        cluster.request("GET", cluster.path("v1", "secrets"))
    assert not failed.value.may_pass
