"""The page that shows a voice: its gaps, its doubtful parts, and what to record next."""

import base64
import heapq
import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median_high

import numpy as np

from avtts.corpus.prompts import choose_prompts
from avtts.errors import AvttsError
from avtts.files import output_files
from avtts.inspection.plots import diphone_plot, mouth_sheet, phone_plot
from avtts.inspection.summary import Summary
from avtts.media.pcm import write_wav
from avtts.pages import figure_html, render_page
from avtts.shell import shell_words
from avtts.store.blocking import describe_block
from avtts_frontend.features import word_ranges
from avtts_frontend.phones import bare

WORST = 10
HEARD_WORDS = 4
"""How many words on each side of a doubtful one are played."""
HEARD_MARGIN = 0.1
PROMPT_MINUTES = 1.0


@dataclass(frozen=True, order=True)
class _Doubt:
    """The word that fits worst in one utterance."""

    shortfall: float
    """Its log likelihood below the usual for its phones, summed over its length."""
    utterance: int
    word: int


def write_report(summary: Summary, path: Path) -> None:
    """Write one self-contained HTML page."""
    if path.suffix.lower() not in (".html", ".htm"):
        raise AvttsError(f"Cannot tell what to write to {path}. End its name with .html.")
    with output_files([path]) as [draft]:
        draft.write_text(report_page(summary), encoding="utf-8", errors="replace")


def report_page(summary: Summary) -> str:
    voice = summary.voice
    mouths = voice.media.pictures and mouth_sheet(summary)
    return render_page(
        "inspect.html",
        name=voice.path.resolve().name,
        path=shell_words(voice.path),
        summary=summary,
        phones=figure_html(phone_plot(summary), "How often each phone is said"),
        diphones=figure_html(diphone_plot(summary), "How often each pair of phones is said"),
        mouths=mouths and figure_html(mouths, "Mouths with their tracked lips, by viseme"),
        left_out=[(part.name, part.reason) for part in summary.left_out or ()],
        blocked=[describe_block(block) for block in voice.blocked],
        worst=[_shown(summary, doubt) for doubt in heapq.nlargest(WORST, _doubts(summary))],
        prompts=choose_prompts(PROMPT_MINUTES, voice.path),
    )


def _doubts(summary: Summary) -> Iterator[_Doubt]:
    """Each utterance's worst word, apart from those that are blocked already."""
    media = summary.voice.media
    scores = defaultdict(list)  # By phone, or the list would be of the speaker's accent.
    for _, alignment in summary.utterances:
        for phone, score in zip(alignment.phones, alignment.scores.tolist(), strict=True):
            scores[bare(phone)].append(score)
    medians = {phone: median_high(values) for phone, values in scores.items()}
    for number, (_, alignment) in enumerate(summary.utterances):
        firsts, ends = np.array(word_ranges(alignment.phrases)).T
        usual = np.array([medians[bare(phone)] for phone in alignment.phones])
        totals = np.cumsum([0, *((usual - alignment.scores) * np.diff(alignment.bounds))])
        shortfalls = totals[ends] - totals[firsts]
        middles = media.offsets[number] + (alignment.bounds[firsts] + alignment.bounds[ends]) / 2
        for block in summary.voice.blocked:
            if block.recording == media.recordings[number]:
                shortfalls[(block.start <= middles) & (middles < block.end)] = -np.inf
        if shortfalls.max() > -np.inf:
            yield _Doubt(shortfalls.max(), number, int(shortfalls.argmax()))


def _shown(summary: Summary, doubt: _Doubt) -> dict[str, object]:
    media, alignment = summary.voice.media, summary.utterances[doubt.utterance][1]
    words = [word for phrase in alignment.phrases for word in phrase.words]
    times = alignment.bounds[word_ranges(alignment.phrases)]
    heard = slice(max(0, doubt.word - HEARD_WORDS), doubt.word + HEARD_WORDS + 1)
    first, last = media.starts[doubt.utterance : doubt.utterance + 2]
    seconds = np.array([times[heard].min() - HEARD_MARGIN, times[heard].max() + HEARD_MARGIN])
    samples = media.sound(*(first + seconds * media.sample_rate).clip(first, last))
    write_wav(wav := io.BytesIO(), [samples], media.sample_rate)
    recording = media.recordings[doubt.utterance]
    start, end = (f"{time:.2f}" for time in media.offsets[doubt.utterance] + times[doubt.word])
    names = ["--"] * recording.startswith("-") + [str(summary.voice.path), recording]
    return {
        "recording": recording,
        "before": " ".join(word.text for word in words[heard.start : doubt.word]),
        "word": words[doubt.word],
        "after": " ".join(word.text for word in words[doubt.word + 1 : heard.stop]),
        "sound": base64.b64encode(wav.getvalue()).decode(),
        "block": shell_words("avtts", "block", *names, start, end),
    }
