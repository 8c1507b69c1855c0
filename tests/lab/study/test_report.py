import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from avtts.errors import AvttsError
from avtts.lab.study.ratings import read_ratings
from avtts.lab.study.report import write_report
from avtts.lab.study.statistics import analyse
from avtts.pages.labels import plot_labels

HEADER = "rater,sentence,group,rating,gender,age\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "ratings.csv").write_text(text, encoding)
        return read_ratings(tmp_path / "ratings.csv")

    return read


def test_a_spreadsheets_ratings_read_as_clean_ones(read):
    clean = "Zoé,s1,ORI,5,female,under 30\nZoé,s1,MUL,3,female,under 30\nBo,s1,MUL,,,\n"
    saved = (
        "Our test;;;;;\n;;;;;\nScore;Participant;Name;System;Sex;Age\n"
        "5,0;Zoé;s1;ori;F;29\n3;ZOE\u0301;S1;Mul.;;\n\nNA;Bo;s1;mul;;\n"
    )
    assert read(saved, "utf-16") == read(HEADER + clean)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a,s,MUL,6", "line 2: rating is 6"),
        ("a,s,MUL,good", "line 2: rating is 'good'"),
        (",s,MUL,3", "line 2: rater is empty"),
        ("a,s,MUL,3\na,s,mul,4", "line 3: a has already rated s in MUL, on line 2"),
        ("a,s,MUL,3,f\na,s,ORI,4,m", "line 3: gender is 'male' for a"),
        ("a,s,MUL,", "no ratings yet"),
        ("\n".join(f"a,s,g{i},3" for i in range(31)), "31 different values of group"),
    ],
)
def test_faults_are_named(read, rows, message):
    with pytest.raises(AvttsError, match=message):
        read(HEADER + rows)


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_report_on_scant_ratings_with_awkward_labels(read, tmp_path):
    rows = "=A1,s,<b>x</b>,3,f\n=A1,s,$^$,3,f\n=A1,s,ORI,,f\nb,s,$^$,3,m"
    report = write_report(analyse(read(HEADER + rows)), tmp_path / "out")
    page = report.read_text(encoding="utf-8")
    assert "&lt;b&gt;x" in page and "<b>x" not in page and ">nan<" not in page
    assert page.count("data:image/png") == 2
    tables = {
        path.stem: list(csv.DictReader(path.read_text().splitlines()))
        for path in report.parent.glob("*.csv")
    }
    assert [(t["pairs"], t["unpaired"], t["p"]) for t in tables["wilcoxon"]] == [
        ("0", "2", ""),
        ("0", "1", ""),
        ("1", "1", "1.0"),
    ]
    assert [row["rater"] for row in tables["missing"]] == ["'=A1", "b", "b"]
    assert [row["n"] for row in tables["summary"]] == ["0", "2", "1"]
    assert tables["kruskal_wallis"][0]["p"] == ""


@given(st.sets(st.text("ab", max_size=3), min_size=1), st.integers(0, 90), st.integers(0, 90))
def test_long_names_get_short_labels_that_differ(middles, before, after):
    labels = plot_labels([f"{'x' * before}-{middle}-{'y' * after}" for middle in middles], 24)
    assert len(set(labels)) == len(middles)
    assert max(len(line) for label in labels for line in label.splitlines()) <= 24
