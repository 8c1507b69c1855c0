from avtts.dub.hearing import hearing
from avtts.media.pcm import write_wav
from avtts_frontend import read

RATE = 16000


def wav(path, pieces, rate=RATE):
    with path.open("wb") as file:
        write_wav(file, pieces, rate)
    return path


def phrases_in(text):
    return [phrase for sentence in read(text) for phrase in sentence.phrases]


def heard(path, text, **options):
    return list(hearing(path, text, phrases_in(text), **options)[0])
