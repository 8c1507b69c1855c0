"""Photos over HTTP."""

import io
import shutil

import av
import pytest

from avtts.speak.faces import ChosenPhoto
from avtts.speak.registry import UnknownVoice, VoiceRegistry
from avtts.web.serve.faces import KEPT_PHOTOS, MAX_PHOTO, FaceRegistry
from tests.photos import SMILE, saved, small
from tests.small_builds import TINY_VOICE

PHOTO = saved(small(), "JPEG")


def speak(server, face, **more):
    return server.http.post("/api/speech", json={"text": "Pam.", "face": face, **more})


def width_of(response):
    with av.open(io.BytesIO(response.raise_for_status().content)) as file:
        return next(file.decode(video=0)).width


def test_a_photo_speaks_until_it_is_forgotten(server):
    facts = server.http.post("/api/faces", content=PHOTO).raise_for_status().json()
    face = facts["face"]
    assert facts == {"face": face, "size": [256, 256], "fps": 25}
    assert server.http.post("/api/faces", content=PHOTO).json() == facts
    assert width_of(speak(server, face, voice="toy", approximate=True)) == 256
    asked = {"input": "Pam.", "face": face, "response_format": "mp4"}
    assert width_of(server.http.post("/v1/audio/speech", json=asked)) == 256
    assert server.http.delete(f"/api/faces/{face}").status_code == 204
    assert speak(server, face).status_code == 404


def test_a_voice_lends_its_face_by_name(server, tiny):
    lent = speak(server, "default", voice="toy", approximate=True)
    assert width_of(lent) == tiny.media.pictures.size[0]
    assert "no face to lend" in speak(server, "toy").json()["detail"]


@pytest.mark.parametrize("path", [SMILE, TINY_VOICE])
def test_a_face_is_never_a_path(server, path):
    assert speak(server, str(path)).status_code == 404
    asked = {"input": "Pam.", "face": str(path), "response_format": "mp4"}
    assert "No face has that name" in server.http.post("/v1/audio/speech", json=asked).text


def test_a_bad_upload_is_refused(server):
    refusal = server.http.post("/api/faces", content=saved(small(side=100)))
    assert refusal.status_code == 422 and "too small a face" in refusal.json()["detail"]
    assert server.http.post("/api/faces", content=str(SMILE)).status_code == 422
    assert server.http.post("/api/faces", content=bytes(MAX_PHOTO + 1)).status_code == 413


def test_the_photo_that_was_used_longest_ago_is_forgotten(tmp_path):
    faces = FaceRegistry(VoiceRegistry([TINY_VOICE], tmp_path))
    first, second, *_ = (faces.add(ChosenPhoto(str(n), None)) for n in range(KEPT_PHOTOS))
    faces.face(first)
    faces.add(ChosenPhoto("one more", None))
    assert faces.face(first).digest == "0"
    with pytest.raises(UnknownVoice):
        faces.face(second)


def test_a_voice_with_a_portrait_is_listed_with_its_size(server, faceless):
    folder = shutil.copytree(faceless.stored.path, server.studio.voices / "pictured")
    (folder / "portrait.jpg").write_bytes(PHOTO)
    try:
        listed = {voice["name"]: voice["size"] for voice in server.http.get("/api/voices").json()}
    finally:
        shutil.rmtree(folder)
    assert (listed["pictured"], listed["toy"]) == ([256, 256], None)
