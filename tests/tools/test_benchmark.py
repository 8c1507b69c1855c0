import sys

import pytest

from tools.benchmark.processes import run
from tools.benchmark.table import HEADER, Row, record, within


def test_a_row_gives_its_ratio_and_whether_it_meets_its_target():
    row = Row("Speech", 1234.5, 500, "s", "flite", at_least=2.5)
    assert str(row) == "| Speech | 1,234 s | flite: 500 s | 2.47 | ≥ 2.5, **missed** |"
    assert str(within("Wait", 0.03, 0.2, "s")).endswith("| limit: 0.200 s | 0.150 | ≤ 1, met |")


@pytest.mark.parametrize(("first", "order"), [(True, "cba"), (False, "abc")])
def test_recording_replaces_rows_and_keeps_the_rest(tmp_path, first, order):
    def page(rows):
        return "\n".join(["Before.\n", HEADER, *map(str, rows), "\nAfter.\n"])

    old, new = (
        {name: within(name, n, 9, "s") for name in each} for n, each in [(1, "ab"), (2, "cb")]
    )
    (path := tmp_path / "results.md").write_text(page(old.values()), encoding="utf-8")
    record(list(new.values()), path, first)
    assert path.read_text(encoding="utf-8") == page((old | new)[name] for name in order)


@pytest.mark.skipif(sys.platform != "linux", reason="the benchmark needs Linux")
def test_a_command_that_fails_gives_no_figure():
    with pytest.raises(SystemExit, match="Failed"):
        run(sys.executable, "-c", "raise SystemExit(3)")
