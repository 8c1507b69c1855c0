"""Fail if pytest, run as the README says, would pass over a file that holds tests."""

import subprocess
import sys


def lines(*command: str) -> list[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.split("\n")


written = lines("git", "grep", "-lE", "^((async )?def test_|class Test[A-Z])", "--", "*.py")
listed = lines(sys.executable, "-m", "pytest", "--collect-only", "-q")
if missed := set(filter(None, written)) - {line.partition("::")[0] for line in listed}:
    sys.exit(f"pytest does not collect: {', '.join(sorted(missed))}")
