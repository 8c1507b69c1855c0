"""`--face PHOTO`. Nothing is kept of a photo between processes, so it is new to each."""

import time
from collections.abc import Iterator

from PIL import Image, ImageOps

from avtts import Voice
from avtts.speak.settings import make_settings
from tools.benchmark.bench import CHECKOUT, SENTENCE, Bench
from tools.benchmark.processes import best_of
from tools.benchmark.table import Row, within


def rows(bench: Bench) -> Iterator[Row]:
    portrait = Image.open(bench.photo or CHECKOUT / "tools/default_voice/portrait.png")

    def photo(size: tuple[int, int]) -> str:
        ImageOps.pad(portrait.convert("RGB"), size, color="grey").save(path := bench.work / "p.jpg")
        return str(path)

    for name, size in (("1024x1024", (1024, 1024)), ("12 megapixels", (3024, 4032))):
        job = "say", SENTENCE, "--face", photo(size), "-o", bench.work / "ours.mp4"
        (said,) = best_of(5, (*bench.avtts, *job))
        yield within(f"One sentence, new process, from a photo of {name}", said.wall, 1.5, "s")

    voice = Voice.load()
    scene = voice.scene(make_settings(face=photo((512, 512))))
    speech = voice.say(bench.text(10).read_text())
    start = time.process_time()
    count = sum(1 for each in speech.passages for _ in scene.frames(each.timeline))
    speed = count / (time.process_time() - start)
    yield Row("A photo at 512x512, frames a CPU second", speed, 25, "", "real time", at_least=8)
