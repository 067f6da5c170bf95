import pytest

from sightcheck.server.access import PUBLIC

TOKEN = "a-secret"


@pytest.fixture(scope="module")
def guarded(serving, tiny_verifiers):
    with serving(tiny_verifiers.better, token=TOKEN) as running:
        yield running


@pytest.fixture(scope="module")
def local(serving, tiny_verifiers):
    with serving(tiny_verifiers.better) as running:
        yield running


def test_every_route_but_the_probes_and_the_page_needs_the_token(guarded):
    paths = guarded.http.get("/openapi.json", headers={"Authorization": f"Bearer {TOKEN}"}).json()["paths"]
    routes = [(method, path) for path in paths for method in paths[path]] + [("get", "/openapi.json")]

    open_to_all = {path for method, path in routes if guarded.http.request(method, path).status_code != 401}

    assert open_to_all - {"/"} == {"/healthz", "/readyz"}
    assert not PUBLIC.fullmatch("/static/../metrics")


@pytest.mark.parametrize("given", [b"Bearer a-secre", b"Bearer", b"Basic a-secret", b"Bearer \xe9"])
def test_a_wrong_token_is_refused(guarded, ask, given):
    assert ask(guarded, headers={"Authorization": given}).status_code == 401


def test_with_the_token_any_host_name_will_do(guarded, ask):
    answer = ask(guarded, headers={"Authorization": f"bearer {TOKEN}", "Host": "verifier:8000"})

    assert answer.status_code == 200


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:9000"}, 200),
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:3000"}, 403),
        ({"Host": "site.example:9000", "Origin": "http://site.example:9000"}, 403),
        ({"Host": "127.0.0.1.site.example"}, 403),
    ],
)
def test_without_a_token_another_sites_page_cannot_use_it(local, ask, headers, status):
    assert ask(local, headers=headers).status_code == status
