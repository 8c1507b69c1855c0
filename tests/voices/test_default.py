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
