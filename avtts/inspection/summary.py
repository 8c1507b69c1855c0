"""What a voice holds, in figures and in a few lines."""

from collections import Counter
from dataclasses import asdict, dataclass
from itertools import pairwise
from os import PathLike
from typing import Any

from avtts.building.corpus_filter import list_reasons
from avtts.corpus.prompts import Coverage, coverage
from avtts.store.blocking import describe_block
from avtts.store.blocks import block_fields
from avtts.store.index import load_index
from avtts.store.integrity import verify_part
from avtts.store.manifest import read_manifest
from avtts.store.records import Alignment, LeftOut
from avtts.store.voice import StoredVoice, open_voice
from avtts_frontend.phones import PHONES, SILENCE, bare

RARE = 10
"""A phone with fewer examples than this is rare."""


@dataclass(frozen=True)
class Summary:
    voice: StoredVoice
    utterances: list[tuple[str, Alignment]]
    phones: dict[str, int]
    """How often each phone but the pause is said."""
    diphones: Counter[tuple[str, str]]
    coverage: Coverage
    megabytes: float
    left_out: tuple[LeftOut, ...] | None
    """None if the voice was built elsewhere."""

    @property
    def minutes(self) -> float:
        return int(self.voice.media.starts[-1]) / self.voice.media.sample_rate / 60

    @property
    def recordings(self) -> list[str]:
        return list(dict.fromkeys(self.voice.media.recordings))

    @property
    def rare_phones(self) -> list[str]:
        return sorted(phone for phone, count in self.phones.items() if 0 < count < RARE)

    def as_json(self) -> dict[str, Any]:
        media, pictures = self.voice.media, self.voice.media.pictures
        manifest = read_manifest(self.voice.path)
        return {
            "path": str(self.voice.path),
            "format": manifest.format,
            "language": manifest.language,
            "minutes": round(self.minutes, 3),
            "megabytes": round(self.megabytes, 1),
            "sample_rate": media.sample_rate,
            "compact": media.compact,
            "size": pictures and pictures.size,
            "fps": pictures and float(pictures.fps),
            "utterances": len(media),
            "phones": self.phones,
            "missing_phones": self.coverage.missing_phones,
            "diphone_coverage": round(self.coverage.diphones, 4),
            "running_diphone_coverage": round(self.coverage.running_diphones, 4),
            "recordings": self.recordings,
            "left_out": [asdict(part) for part in self.left_out or ()],
            "blocked": [block_fields(block) for block in self.voice.blocked],
        }

    @property
    def description(self) -> str:
        """The formats of its sound and pictures."""
        media, pictures = self.voice.media, self.voice.media.pictures
        sound = f"{media.sample_rate // 1000} kHz {'compact ' * media.compact}sound"
        if not pictures:
            return f"{sound}, no pictures"
        width, height = pictures.size
        return f"{sound}, {width}x{height} pictures at {float(pictures.fps):.4g} fps"

    def as_text(self) -> str:
        covered, left_out = self.coverage, self.left_out
        none = "not known: only the voice's builder has the list" if left_out is None else "nothing"
        rows = {
            "Voice": f"{self.voice.path} ({self.megabytes:.1f} MB)",
            "Holds": self.description,
            "Minutes": f"{self.minutes:.1f}",
            "Recordings": str(len(self.recordings)),
            "Utterances": str(len(self.utterances)),
            "Phones": f"{len(self.phones) - len(covered.missing_phones)} of {len(self.phones)}",
            "Missing": " ".join(covered.missing_phones),
            "Rare": " ".join(self.rare_phones),
            "Diphones": f"{covered.diphones:.0%} of those in English, "
            f"which make up {covered.running_diphones:.1%} of running speech",
            "Blocked": "; ".join(map(describe_block, self.voice.blocked)),
            "Left out": f"{len(left_out)}\n{list_reasons(left_out)}" if left_out else none,
        }
        return "\n".join(f"{label:<12}{value}" for label, value in rows.items() if value)


def summarise(path: str | PathLike[str] | None = None) -> Summary:
    """Read a voice (by default, the built-in one) through, checking every byte of it."""
    voice = open_voice(path)
    manifest = read_manifest(voice.path)
    verify_part(voice.path, manifest.media)
    if voice.index_is_current:  # Any other is remade when the voice first speaks.
        verify_part(voice.path, manifest.index)
        load_index(voice.index_folder)  # A voice that cannot speak must not look sound.
    size = sum(sum(part.files.values()) for part in (manifest.media, manifest.index))
    utterances = [voice.media.utterance(number) for number in range(len(voice.media))]
    said = [[bare(phone) for phone in alignment.phones] for _, alignment in utterances]
    counts = Counter(phone for phones in said for phone in phones)
    return Summary(
        voice=voice,
        utterances=utterances,
        phones={phone: counts[phone] for phone in sorted(PHONES) if phone != SILENCE},
        diphones=Counter(pair for phones in said for pair in pairwise(phones)),
        coverage=coverage(alignment.phrases for _, alignment in utterances),
        megabytes=size / 1e6,
        left_out=voice.left_out(),
    )
