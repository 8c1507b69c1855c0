"""Run every example of the README and the manual, from the Markdown itself.

Each `sh`, `console` or `python` block runs by itself, in an empty folder with the files of
`files.py` that it names. One that cannot has `<!-- Not run: the reason -->` on the line before.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest

from tests.conftest import need
from tests.manual.files import Files
from tests.manual.pages import PAGES, blocks

BLOCKS = [block for page in PAGES for block in blocks(page)]
PROGRAMS, DATA = {"sh", "console", "python"}, {"json", "text", "markdown", "html"}

SMALLER = {
    r"avtts stimuli mcgurk.*": r"\g<0> --repetitions 1 --auditory-noise 3 --visual-noise none",
    r"avtts stimuli ventriloquism.*": r"\g<0> --repetitions 1 --resolution 320x180",
    r"avtts testset (recordings|first-half).*": r"\g<0> --sentences 2",
    r"avtts fit .*--simulate.*": r"\g<0> --simulate 2 --repetitions 2",
    r"avtts evaluate.*": r"\g<0> --hold-out 2 --no-judge",
    r"(hold_out\(.*), 20\)": r"\1, 2)",
    r"avtts present examples/.*": r"\g<0> --size 320x180 --rate 2",
}
"""What would take minutes is scaled down. Of two values for one option, the later counts."""

ONE_CORE = {"LOKY_MAX_CPU_COUNT": "1"}
"""Starting workers would take longer than these small jobs."""

READERS_OWN = """
long_text = "Hello there. How are you?"
tokens = ["Hel", "lo there."]
def play(audio, sample_rate): assert len(audio) > sample_rate / 10
"""
"""The names that the examples in Python leave to the reader."""


def of(*languages):
    chosen = [block for block in BLOCKS if block.language in languages and not block.excuse]
    return pytest.mark.parametrize("block", chosen, ids=[block.place for block in chosen])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    store = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "manual"
    store.mkdir(exist_ok=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AVTTS_CACHE", str(store / "cache"))  # Each recording is analysed once.
        yield Files(store)


@pytest.fixture(scope="module")
def environment(files, tmp_path_factory):
    """`avtts` is this checkout's, and curl fails on an error's status."""
    need(shutil.which("bash"), "bash on PATH")
    folder = tmp_path_factory.mktemp("bin")
    (folder / "avtts").write_text(f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m avtts "$@"\n')
    (folder / "avtts").chmod(0o755)
    (folder / ".curlrc").write_text("fail-with-body\n")
    path = f"{folder}{os.pathsep}{os.environ['PATH']}"
    return os.environ | {"PATH": path, "CURL_HOME": str(folder), "no_proxy": "127.0.0.1"} | ONE_CORE


@contextmanager
def serving(command, folder, environment):
    """A client of the server that the command starts, on any free port of loopback."""
    words = [*shlex.split(command, comments=True), "--port=0"]
    with subprocess.Popen(words, cwd=folder, env=environment, stdout=subprocess.PIPE) as process:
        try:
            address = process.stdout.readline().decode().strip()
            assert address.startswith("http://127.0.0.1:"), command
            with httpx.Client(base_url=address, timeout=300, trust_env=False) as client:
                client.get("/").raise_for_status()
                yield client
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(files, environment, tmp_path_factory):
    """What stands for the address, and the photo's name, in the examples of HTTP."""
    with serving("avtts serve", tmp_path_factory.mktemp("server"), environment) as client:
        photo = {"content": files["me.jpg"].read_bytes(), "headers": {"Content-Type": "image/jpeg"}}
        name = client.post("/api/faces", **photo).raise_for_status().json()["face"]
        yield {"http://127.0.0.1:8000/": str(client.base_url), "photo-5c1e...": name}


@pytest.fixture
def code(block, files, tmp_path, request):
    """The block as it is run, with its files laid out."""
    code = block.code.replace("\\\n", "")
    files.lay_out(code, tmp_path)
    if "curl " in code:
        need(shutil.which("curl"), "curl on PATH")
    if ".pptx" in code:
        need(shutil.which("soffice"), "LibreOffice on PATH")
    if "127.0.0.1:8000" in code:
        for written, real in request.getfixturevalue("server").items():
            code = code.replace(written, real)
    for pattern, smaller in SMALLER.items():
        code = re.sub(pattern, smaller, re.sub(r"  +# .*", "", code))
    return code


def run(command, folder, environment):
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, f"{command[-1]}\n{done.stdout[-999:]}\n{done.stderr.decode()}"
    return done.stdout


def take_part(study):
    """Answer every trial, as one participant."""
    study.headers["x-study-code"] = study.post("/api/participants", json={}).json()["code"]
    while not (step := study.get("/api/next").json())["finished"]:
        choices = step["task"]["choices"]
        value = choices[step["position"] % len(choices)]["value"]
        answer = {"value": value, "response_time": 900, "plays": 1}
        study.post(f"/api/trials/{step['position']}/answer", json=answer).raise_for_status()


def assert_written(names, folder):
    for name in names:
        path = folder / name
        assert any(path.iterdir()) if path.is_dir() else path.stat().st_size, name


def test_every_block_names_its_language():
    assert [block.place for block in BLOCKS if block.language not in PROGRAMS | DATA] == []


@of("sh")
def test_commands(code, environment, tmp_path):
    for line in filter(None, code.splitlines()):
        if re.match(r"avtts (study )?serve", line):
            with serving(line, tmp_path, environment) as client:
                if " study " in line:
                    take_part(client)
        else:
            run(["bash", "-o", "pipefail", "-c", line], tmp_path, environment)
            assert_written(re.findall(r" (?:-o|>) (\w\S*)", line), tmp_path)


@of("console")
def test_what_commands_print(code, environment, tmp_path):
    for exchange in re.split(r"^\$ ", code, flags=re.MULTILINE)[1:]:
        line, *shown = exchange.splitlines()
        assert run(["bash", "-c", line], tmp_path, environment).decode().splitlines() == shown


@of("python")
def test_python(code, environment, tmp_path):
    run([sys.executable, "-c", READERS_OWN + code], tmp_path, environment)
    assert_written(re.findall(r'"(\w+\.(?:mp4|mp3|vtt|json))"', code), tmp_path)


@of("json")
def test_json(block):
    assert json.loads(block.code)
