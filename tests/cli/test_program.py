import subprocess
import sys
from importlib.metadata import version
from pkgutil import iter_modules

import pytest

import avtts.cli
from avtts.cli._help import GROUPS


def test_help_shows_every_command_in_its_group(cli):
    _, *sections = cli("--help").stdout.split("\n\n")
    shown = {section.partition(":")[0]: section for section in sections}
    for module in iter_modules(avtts.cli.__path__):
        if not module.name.startswith("_"):
            (title,) = [title for title, names in GROUPS.items() if module.name in names]
            assert f"\n  {module.name} " in shown[title]


def test_the_version_is_printed(cli):
    assert cli("--version").stdout == f"avtts {version('avtts')}\n"


@pytest.mark.parametrize(("before", "goes_on"), [("SIG_DFL", False), ("SIG_IGN", True)])
def test_a_hang_up_stops_a_command_unless_under_nohup(before, goes_on):
    script = f"""
import signal, avtts.cli
signal.signal(signal.SIGHUP, signal.{before})
avtts.cli._stop_as_on_ctrl_c()
try:
    signal.raise_signal(signal.SIGHUP)
    print("went on")
finally:
    signal.raise_signal(signal.SIGHUP)
    print("cleaned up")
"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert printed == "went on\n" * goes_on + "cleaned up\n"
