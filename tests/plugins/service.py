"""The HTTP service, and a browser for its pages and the reports."""

import shutil
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def serving():
    """`with serving(model) as server:` runs the service on a free port, in this process."""
    import httpx

    from sightcheck.server.app import create_app
    from sightcheck.server.limits import Limits
    from sightcheck.server.listening import Listener, bind, url_of
    from sightcheck.server.running import open_service

    @contextmanager
    def run(model, token=None, base_url=None, navigation_only=False, **limits):
        with (
            bind("127.0.0.1", 0, token) as bound,
            open_service(
                model and str(model), base_url, Limits(**limits), 0.05, verifies=not navigation_only
            ) as service,
            httpx.Client(base_url=url_of(bound), timeout=120, trust_env=False) as http,
        ):
            ready = threading.Event()
            listener = Listener(create_app(service, token), ready.set)
            thread = threading.Thread(target=listener.run, args=([bound],), daemon=True)
            thread.start()
            assert ready.wait(120)
            try:
                yield SimpleNamespace(url=url_of(bound), http=http, service=service)
            finally:
                listener.should_exit = True
                thread.join()

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
