import pytest
from PIL import ExifTags, Image
from playwright.sync_api import expect

from sightcheck.data.corrections import read_corrections


@pytest.fixture(scope="module")
def server(serving, tiny_verifiers):
    with serving(tiny_verifiers.better, token="open sesame", bytes=200_000) as running:
        running.http.headers["Authorization"] = "Bearer open sesame"
        yield running


@pytest.fixture
def ended(server, until):
    def wait(path):
        until(lambda: server.http.get(path).json()["status"] in ("done", "failed", "cancelled"))
        return server.http.get(path).json()

    return wait


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """What the service has stored in this test's own folder, newest first."""
    monkeypatch.setenv("SIGHTCHECK_CORRECTIONS", str(tmp_path / "kept"))
    return lambda: list(read_corrections([tmp_path / "kept"])[0].values())


@pytest.fixture
def turned(red, tmp_path):
    """The red square at 200 x 100 when upright, in a file that lies on its side."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    sideways = Image.open(red).resize((200, 100)).transpose(Image.Transpose.ROTATE_90)
    sideways.save(tmp_path / "turned.tif", exif=exif)
    return tmp_path / "turned.tif"


@pytest.fixture
def page(browser, server):
    """At a phone's width. It fails on a script's error, a breach of the CSP, or a request to elsewhere."""
    expect.set_options(timeout=120_000)
    page, faults = browser.new_page(viewport={"width": 360, "height": 900}), []
    page.set_default_timeout(120_000)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    page.on("request", lambda sent: sent.url.startswith((server.url, "data:")) or faults.append(sent.url))
    page.goto(server.url)
    page.evaluate("sessionStorage.setItem('token', 'open sesame')")
    yield page
    page.close()
    assert faults == []
