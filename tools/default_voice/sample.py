"""The README's sample: a voice says a sentence, as an MP4 and as an animated WebP."""

from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

import avtts
from avtts.files import whole_file

TEXT = "Hello, type any words and watch my lips."
WIDTH, CAPTION_HEIGHT, FONT_SIZE = 384, 36, 18
PAPER, SAID, UNSAID = "#1c1917", "#ffffff", "#857f7a"
LAST_FRAME_MS = 800
WEBP = {"save_all": True, "quality": 66, "kmax": 1}
"""Every frame is a key frame: lossy differences between frames leave blocks on the skin."""


def write_sample(path: Path, voice: Path | None) -> None:
    """The WebP has no sound, so each word of its caption lights up as it is said."""
    speech = avtts.Voice.load(voice).say(TEXT)
    speech.save(path.with_suffix(".mp4"))
    assert speech.fps, "the voice has no pictures"
    font = ImageFont.load_default(FONT_SIZE)
    pictures = []
    for number, frame in enumerate(speech.frames()):
        height = WIDTH * frame.shape[0] // frame.shape[1]
        picture = Image.new("RGB", (WIDTH, height + CAPTION_HEIGHT), PAPER)
        picture.paste(Image.fromarray(frame).resize((WIDTH, height)))
        unsaid = (word.span[0] for word in speech.words if word.start > number / speech.fps)
        corner = (WIDTH - font.getlength(TEXT)) // 2, height + CAPTION_HEIGHT // 2
        for text, colour in ((TEXT, UNSAID), (TEXT[: next(unsaid, None)], SAID)):
            ImageDraw.Draw(picture).text(corner, text, colour, font, anchor="lm")
        pictures.append(picture)
    durations = [round(1000 / speech.fps)] * (len(pictures) - 1) + [LAST_FRAME_MS]
    with whole_file(path.with_suffix(".webp")) as draft:
        pictures[0].save(draft, "WEBP", append_images=pictures[1:], duration=durations, **WEBP)
