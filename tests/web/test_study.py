import io

import av
import pytest
from fastapi.testclient import TestClient

from avtts.lab.study.design import open_study
from avtts.lab.study.store import open_store
from avtts.tables import read_rows
from avtts.web.guard import Guard
from avtts.web.study import study_app
from tests.study_sets import write_test_set


@pytest.fixture
def client(tmp_path):
    with (
        open_store(open_study(write_test_set(tmp_path, 2)), tmp_path / "results") as store,
        TestClient(Guard(study_app(store)), "http://localhost") as client,
    ):
        yield client


def enrol(client):
    return {"x-study-code": client.post("/api/participants", json={}).json()["code"]}


def answer(client, code, position, value="3"):
    given = {"value": value, "response_time": 1234.5, "plays": 1}
    return client.post(f"/api/trials/{position}/answer", json=given, headers=code).status_code


def test_nothing_tells_the_groups_apart(client):
    code, headers, said, lengths = enrol(client), set(), client.get("/").text, set()
    while not (step := client.get("/api/next", headers=code)).json()["finished"]:
        video = client.get(f"/api/trials/{step.json()['position']}/video", headers=code)
        headers.add(tuple(video.headers.items()))
        said += step.text
        with av.open(io.BytesIO(video.content)) as file:
            lengths.add(len(list(file.decode(video=0))))
        assert answer(client, code, step.json()["position"]) == 204
    assert len(headers) == 1 and "content-length" in dict(*headers)
    assert lengths == {2, 3}
    assert not any(word in said for word in ["ORI", "MUL", "SAV", "SVO", "RES", "take0", ".mp4"])


def test_raters_reach_only_their_own_next_trial(client, tmp_path):
    first, second = enrol(client), enrol(client)
    assert [answer(client, first, position) for position in range(4)] == [204] * 4
    assert answer(client, first, 3, "5") == answer(client, second, 3, "5") == 409
    assert answer(client, first, 4, "6") == 422
    assert answer(client, {"x-study-code": "R001"}, 4) == answer(client, {}, 4) == 404
    assert client.get("/api/next", headers=second).json()["position"] == 0
    assert client.get("/manifest.csv").status_code == 404
    rows = read_rows(tmp_path / "results" / "ratings.csv", ["rater", "rating"])
    assert [(row["rater"], row["rating"]) for row in rows] == [("R001", "3")]


@pytest.mark.parametrize("about", [{"expert": "=1+1"}, {"rater": "yes"}])
def test_only_offered_answers_are_kept(client, about):
    assert client.post("/api/participants", json=about).status_code == 422
