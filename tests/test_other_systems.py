"""What Windows and other Pythons do differently, as far as it can be simulated."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from avtts import shell
from avtts.media.pcm import write_wav

ROOT = Path(__file__).parents[1]


def python(script, *arguments, **options):
    command = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False, **options)


def noise_corpus(folder, name):
    folder.mkdir()
    samples = np.random.default_rng(0).normal(0, 0.1, 32000) * np.sin(np.arange(32000) / 2000) ** 4
    with (folder / f"{name}.wav").open("wb") as file:
        write_wav(file, [samples.astype(np.float32)], 16000)
    (folder / f"{name}.txt").write_text("Hello there.")
    return folder


@pytest.mark.parametrize(("chosen", "name"), [("", "Łódź".encode()), ("cp1252", b"\\u0141\xf3d")])
def test_output_redirected_in_cp1252_names_any_file(tmp_path, chosen, name):
    corpus = noise_corpus(tmp_path / "corpus", "take")
    (corpus / "Łódź.flac").write_bytes(b"not sound")
    script = (
        "import sys; from avtts.cli import main\n"
        "for stream in sys.stdout, sys.stderr: stream.reconfigure(encoding='cp1252')\nmain()"
    )
    result = python(script, "check", corpus, env=os.environ | {"PYTHONIOENCODING": chosen})
    assert name in result.stdout + result.stderr
    assert b"Traceback" not in result.stderr


def test_scripts_are_served_as_scripts_whatever_the_system_says():
    script = (
        "import mimetypes; mimetypes.add_type('text/plain', '.js'); import avtts.web.study\n"
        "from starlette.responses import FileResponse; print(FileResponse('a.js').media_type)"
    )
    assert python(script).stdout.strip() == b"text/javascript"


def test_every_extra_that_a_message_names_exists():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    source = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("avtts/**/*.py"))
    named = set(re.findall(r'require_extra\("(\w+)"', source))
    assert {"sofa"} <= named <= project["optional-dependencies"].keys()


@pytest.mark.parametrize(
    ("parents", "line"),
    [
        (["avtts.exe", "cmd.exe", "pwsh.exe"], r'''C:\v "C:\my voice\\" "it's $5" "5"^%" & up"'''),
        (["avtts.exe", "PowerShell.exe"], r"""C:\v 'C:\my voice\' 'it''s $5' '5% & up'"""),
        (["bash.exe"], shlex.join(["C:\\v", "C:\\my voice\\", "it's $5", "5% & up"])),
    ],
)
def test_offered_commands_are_quoted_for_the_shell(monkeypatch, parents, line):
    processes = [SimpleNamespace(name=name.__str__) for name in parents]
    monkeypatch.setattr("psutil.Process.parents", lambda _: processes)
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(shell, "_shell", shell._shell.__wrapped__)
    assert shell.shell_words("C:\\v", "C:\\my voice\\", "it's $5", "5% & up") == line
