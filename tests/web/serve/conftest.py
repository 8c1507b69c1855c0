import socket
import threading
from types import SimpleNamespace

import httpx
import pytest
import uvicorn

from avtts import Voice
from avtts.speak.registry import VoiceRegistry
from avtts.studio.home import Studio
from avtts.web.guard import Guard
from avtts.web.serve.app import MAX_BODIES, make_app
from avtts.web.serve.errors import refuse
from tests.small_builds import TINY_VOICE


@pytest.fixture(scope="session")
def tiny():
    return Voice.load(TINY_VOICE)


@pytest.fixture(scope="session")
def server(tmp_path_factory, faceless):
    """A real server in this process, with the tiny voice as its default and "toy" beside it."""
    studio = Studio(tmp_path_factory.mktemp("home"))
    app = make_app(VoiceRegistry([TINY_VOICE, faceless.stored.path], studio.voices), studio)
    guarded = Guard(app, max_bodies=MAX_BODIES, refuse=refuse)
    running = uvicorn.Server(uvicorn.Config(guarded, log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=running.run, args=[[listener]])
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx.Client(base_url=url, timeout=300, trust_env=False) as client:
            yield SimpleNamespace(url=url, http=client, pool=app.state.pool, studio=studio)
        running.should_exit = True
        thread.join()
