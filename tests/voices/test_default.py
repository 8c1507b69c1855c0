import pytest

from avtts import Voice
from avtts.corpus.prompts import voice_coverage
from avtts.store.voice import open_voice
from avtts_voices import DEFAULT


def test_it_has_every_phone_and_nearly_every_diphone():
    coverage = voice_coverage(DEFAULT)
    assert coverage.missing_phones == ()
    assert coverage.running_diphones > 0.995


def test_it_has_an_hour_of_speech_with_a_face():
    media = open_voice(DEFAULT).media
    bounds = (media.utterance(number)[1].bounds for number in range(len(media.starts) - 1))
    assert sum(times[-2] - times[1] for times in bounds) >= 60 * 60
    assert (media.pictures.size, media.pictures.fps) == ((512, 512), 25)


@pytest.mark.parametrize("name", ["default", "man"])
def test_each_is_ready_to_speak_every_phone_with_a_face(name):
    """An index of an earlier version would make every new user wait for its upgrade."""
    assert open_voice(name).index_is_current
    assert voice_coverage(name).missing_phones == ()
    assert next(Voice.load(name).say("Hello.").frames()).ndim == 3
