"""Write the pictures of a voice from the tracks of its utterances."""

import tempfile
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from avtts.analysis.components import Components
from avtts.analysis.tracking import find_face
from avtts.building.background import (
    Background,
    Still,
    calmest_still,
    make_background,
    track_given,
    unusable_background,
    wide_open,
)
from avtts.building.framing import DEFAULT_SIZE, PictureFormat
from avtts.building.matching import Matcher, ShapeModel, fitted_meshes
from avtts.building.mouths import MouthTrack
from avtts.building.rest import rest_frame
from avtts.building.runs import Run, find_runs
from avtts.building.upper_faces import write_upper_faces
from avtts.errors import AvttsError, UnusableRecording
from avtts.geometry import CHIN, MESH_POINTS, SHUT
from avtts.jobs import THIS_PROCESS, Workers
from avtts.media.decode_pictures import read_frames
from avtts.media.h264 import PacketEncoder
from avtts.store.arrays import save_arrays
from avtts.store.packets import PacketWriter
from avtts.store.pictures import HEADER, OPENING_STEP

SIZES = range(96, 4321)
RATES = [Fraction(24000, 1001), Fraction(24), Fraction(25), Fraction(30000, 1001), Fraction(30)]
MESH_COMPONENTS = 16
MESH_STEP = 0.006  # eye distances in one step of a mesh's code, at the finest
HEADROOM = 1.15  # The background's face may be this much larger than the usual one.
BEND_FAULT = 20  # times as bad as any other change of the mesh
UNLIKE_FAULT, LOOK_FAULT = 2, 0.2  # times as bad as head movement of the same size


def plan_pictures(size: int | None, compact: bool, background: Path | None) -> PictureFormat:
    """Check the choices for a build's pictures before its long work starts."""
    if size is not None and size not in SIZES:
        raise AvttsError(f"The size must be from {SIZES[0]} to {SIZES[-1]} pixels, not {size}.")
    if background is not None:
        try:
            frames = read_frames(background, end=3.0)
            if all(find_face(frame) is None for n, frame in enumerate(frames) if n % 10 == 0):
                raise UnusableRecording("no face was found at its start")
        except UnusableRecording as error:
            raise unusable_background(background, str(error)) from None
    return PictureFormat(size or DEFAULT_SIZE, compact)


class _Utterance(NamedTuple):
    """What is held of a track until the background is known."""

    times: np.ndarray  # on the sample axis
    tracked: np.ndarray
    opening: np.ndarray
    mesh: np.ndarray  # the mean
    light: np.ndarray
    eye_distance: float  # pixels
    gap: float  # the usual seconds from frame to frame
    still: Still
    runs: list[Run]  # its best stretch and its best blink


class PictureWriter:
    """Streams tracks into a media folder, one for each utterance, in order."""

    def __init__(self, folder: Path, format: PictureFormat, sample_rate: int) -> None:
        self._folder, self._format, self._sample_rate = folder, format, sample_rate
        self._patches = PacketWriter(folder, "patches")
        self._meshes = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115  (`finish` closes it)
        self._utterances: list[_Utterance] = []
        self._model = ShapeModel()

    def add(self, track: MouthTrack, samples: range, path: Path, start: float) -> None:
        """Add the track of the utterance at `samples`, from `start` seconds into `path`."""
        for packet in np.split(track.packets, track.sizes.cumsum()[:-1]):
            self._patches.add(packet.data)
        self._meshes.write(track.meshes.astype(np.complex64).tobytes())
        self._model.learn(track.meshes[track.tracked])
        gap = _usual_gap(track.times)
        runs = sorted(find_runs(path, track, 1 / gap), key=lambda run: -run.fault)
        utterance = _Utterance(
            times=_on_axis((track.times - start) * self._sample_rate, samples),
            tracked=track.tracked,
            opening=track.opening,
            mesh=track.meshes[track.tracked].mean(axis=0),
            light=track.light,
            eye_distance=float(np.median(abs(track.poses[:, 0]))),
            gap=gap,
            still=calmest_still(path, track),
            runs=list({run.is_blink: run for run in runs}.values()),
        )
        self._utterances.append(utterance)

    def finish(self, background: Path | None = None, workers: Workers = THIS_PROCESS) -> None:
        """Choose the background and the rest pose, fit every utterance to them, and write all."""
        self._patches.close()
        utterances, format = self._utterances, self._format
        rate = 1 / np.quantile([u.gap for u in utterances], 0.5, method="lower")
        fps = min(RATES, key=lambda standard: abs(standard - rate))
        still, runs = self._best_still(), []
        if background:
            track = track_given(background)
            still = calmest_still(background, track)
            runs = list(find_runs(background, track, 1 / _usual_gap(track.times)))
        eye_distance = HEADROOM * float(np.median([u.eye_distance for u in utterances]))
        shown = make_background(still, format, eye_distance)
        self._write_background(shown)
        runs = sorted(runs, key=lambda run: run.fault) + self._runs_like(still, shown)
        write_upper_faces(self._folder, runs, shown, float(fps), format, workers)

        matcher = Matcher(self._model, still.mesh, shown)
        matches = np.array(
            [matcher.match(u.mesh, u.light, u.opening.min() < SHUT) for u in utterances]
        )
        with self._meshes:
            codes, basis = self._code_meshes(matches)
        first_frames = np.cumsum([0] + [len(u.times) for u in utterances])
        tracked = np.concatenate([u.tracked for u in utterances])
        opening = np.concatenate([u.opening for u in utterances])
        strain = np.repeat(_strain(matches), np.diff(first_frames))
        rest = rest_frame(codes, opening, tracked, strain)
        groups = format.patch_quality.group, format.background_quality.group
        header = fps.as_integer_ratio(), shown.size, rest, *groups, still.mesh[CHIN].imag
        arrays = {
            "pictures": np.array([header], HEADER),
            "frame-times": np.maximum.accumulate(np.concatenate([u.times for u in utterances])),
            "first-frames": first_frames,
            "tracked": tracked,
            # Rounding down keeps each frame on its own side of a threshold.
            "opening": (opening / OPENING_STEP).clip(0, 255).astype(np.uint8),
            "mesh-codes": codes,
            "mesh-basis": basis,
            "matches": matches,
        }
        save_arrays(self._folder, **arrays)

    def _write_background(self, background: Background) -> None:
        encoder = PacketEncoder(background.size, self._format.background_quality)
        encoder.add(background.picture)
        with PacketWriter(self._folder, "background") as writer:
            writer.add(*encoder.finish())
        arrays = {
            "background-poses": np.array([background.pose]),
            "background-fields": background.fields,
            "background-landmarks": background.landmarks.astype(np.float32),
            "background-matte": background.matte,
        }
        save_arrays(self._folder, **arrays)

    def _runs_like(self, still: Still, background: Background) -> list[Run]:
        """The corpus's runs, the likeliest first: the calm ones, in the still's light and angle."""
        faults = []
        for u in self._utterances:
            bend = self._model.shaped_like(u.mesh, still.mesh) - still.mesh
            unlike = abs(bend).mean() + 0.3 * abs(_skin(u.light) - _skin(background.light)).mean()
            for run in u.runs:
                other_look = abs(run.irises / (still.irises + 1e-6) - 1)
                faults.append((run.fault + UNLIKE_FAULT * unlike + LOOK_FAULT * other_look, run))
        return [run for _, run in sorted(faults, key=lambda pair: pair[0])]

    def _best_still(self) -> Still:
        """The calmest frame among recordings of the usual distance, light and angle.

        Every mouth is bent to fit it, so a tilt of its head or a pout would show in every word.
        """

        def oddness(values: list) -> np.ndarray:
            table = np.array(values).reshape(len(values), -1)
            return abs(table - np.median(table, axis=0)).mean(axis=1)

        utterances = self._utterances
        usual = np.mean([u.mesh for u in utterances], axis=0)
        stills = np.array([u.still.mesh for u in utterances])
        bends = stills - self._model.shaped_like(usual, stills)
        irises = np.array([u.still.irises for u in utterances]) + 1e-6
        faults = (
            np.array([u.still.fault for u in utterances])
            + 0.3 * oddness([np.log(u.eye_distance) for u in utterances])
            + 0.3 * oddness([_skin(u.light) for u in utterances])
            + LOOK_FAULT * abs(irises / wide_open(irises) - 1)
            + BEND_FAULT * abs(bends - bends.mean(axis=1, keepdims=True)).mean(axis=1)
        )
        return utterances[faults.argmin()].still

    def _code_meshes(self, matches: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every frame's mesh as int8 codes, and their basis: the mean, then a row per code."""

        def rows() -> Iterator[np.ndarray]:
            self._meshes.seek(0)
            for utterance, match in zip(self._utterances, matches, strict=True):
                data = self._meshes.read(len(utterance.times) * MESH_POINTS * 8)
                meshes = np.frombuffer(data, np.complex64).reshape(-1, MESH_POINTS)
                yield fitted_meshes(meshes, match).view(np.float32)

        components = Components(2 * MESH_POINTS)
        for batch in rows():
            components.learn(batch)
        mean, axes = components.basis(MESH_COMPONENTS)
        scores = np.concatenate([((batch - mean) @ axes.T).astype(np.float16) for batch in rows()])
        steps = np.maximum(abs(scores).max(axis=0).astype(np.float32) / 127, MESH_STEP)
        basis = np.vstack([mean, axes * steps[:, None]]).astype(np.float32, order="C")
        return (scores / steps).round().astype(np.int8), basis.view(np.complex64)


def _on_axis(offsets: np.ndarray, samples: range) -> np.ndarray:
    """The frames' places among an utterance's samples. Any outside are packed in at its ends."""
    rank = np.arange(len(offsets))
    return samples.start + offsets.round().astype(int).clip(rank, len(samples) - 1 - rank[::-1])


def _usual_gap(times: np.ndarray) -> float:
    """Seconds from frame to frame."""
    gaps = np.diff(times) if len(times) > 1 else np.array([1 / 25])
    return float(gaps[abs(gaps / np.quantile(gaps, 0.5, method="lower") - 1) < 0.4].mean())


def _skin(light: np.ndarray) -> np.ndarray:
    """The log of the colour round the mouth."""
    return np.log(light[4:20, 8:24].mean((0, 1)) + 1)


def _strain(matches: np.ndarray) -> np.ndarray:
    """How much each utterance had to be changed to fit the background, roughly from 0 to 1."""
    tint = abs(matches["chroma"] - np.eye(4)[1:3])[:, :, 0].sum(axis=1)
    return abs(matches["shift"]).sum(axis=1) + abs(matches["light"][:, 0]) + 3 * tint
