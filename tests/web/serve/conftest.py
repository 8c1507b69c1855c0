import socket
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from avtts import Voice
from avtts.speak.registry import VoiceRegistry
from avtts.studio.home import Studio
from avtts.web.guard import Access, Guard
from avtts.web.serve.app import MAX_BODIES, PUBLIC, make_app
from avtts.web.serve.errors import refuse
from avtts.web.server import configure
from tests.small_builds import TINY_VOICE

PATIENCE_MS = 180_000


@pytest.fixture(scope="session")
def tiny():
    return Voice.load(TINY_VOICE)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Another site, which the servers admit. It serves a folder, and answers a POST by `.post`."""
    site = SimpleNamespace(folder=tmp_path_factory.mktemp("site"))

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self):
            site.post(self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site.folder)) as files:
        threading.Thread(target=files.serve_forever, daemon=True).start()
        site.url = f"http://localhost:{files.server_port}"
        yield site
        files.shutdown()


@pytest.fixture(scope="session")
def serving(tmp_path_factory, faceless, site):
    """Starts a real server in this process, with the tiny voice as its default and "toy" too."""

    @contextmanager
    def serve(token=None, port=0):
        studio = Studio(tmp_path_factory.mktemp("home"))
        app = make_app(VoiceRegistry([TINY_VOICE, faceless.stored.path], studio.voices), studio)
        guard = Guard(app, Access(frozenset([site.url]), token), MAX_BODIES, refuse, PUBLIC)
        running, state = uvicorn.Server(configure(guard)), app.state
        with socket.create_server(("127.0.0.1", port)) as listener:
            thread = threading.Thread(target=running.run, args=[[listener]])
            thread.start()
            url = f"http://127.0.0.1:{listener.getsockname()[1]}"
            try:
                with httpx.Client(base_url=url, timeout=300, trust_env=False) as http:
                    yield SimpleNamespace(
                        url=url, http=http, pool=state.pool, live=state.live, studio=studio
                    )
            finally:
                running.should_exit = True
                thread.join()

    return serve


@pytest.fixture(scope="session")
def server(serving):
    with serving() as server:
        yield server


@pytest.fixture(scope="module")
def browser(chromium):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def page(browser):
    """A phone's. No script may fail, and nothing may come from another machine."""
    page, faults, urls = browser.new_page(viewport={"width": 390, "height": 720}), [], []
    page.set_default_timeout(PATIENCE_MS)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: urls.append(request.url))
    yield page
    page.close()
    assert not faults
    assert all("//127.0.0.1:" in url or "//localhost:" in url for url in urls)
