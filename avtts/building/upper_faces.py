"""Fit runs of eyes and brows to the background, and store those that match it best."""

from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from avtts.building.background import Background, frames_at
from avtts.building.framing import PictureFormat
from avtts.building.light import BLACK, steady_light
from avtts.building.runs import Run
from avtts.building.steadying import exact_poses
from avtts.face.upper_face import SHORTEST_STRETCH, head_movement, opacities, upper_box
from avtts.face.warp import views
from avtts.geometry import Square, view_between
from avtts.jobs import Workers
from avtts.media.colour import joined, planes
from avtts.media.frames import Frame, scaling
from avtts.media.h264 import PacketEncoder, Quality
from avtts.store.arrays import save_arrays
from avtts.store.background import RUN
from avtts.store.packets import PacketWriter

STRETCHES, BLINKS = 16, 6  # that a voice keeps, at most
TRIED = 2  # times as many are looked at
AROUND = Square(-0.95 - 0.8j, 1.9)  # what is cut from each frame: the upper face, with room to move
LIGHT_BLUR = 0.12  # eye distances; what is smoother than this is light, and not the face
NOISE_BLUR = 0.012  # likewise, what is finer is noise
CLOSE_MISMATCH, WORST_MISMATCH = 0.3, 0.42  # as `_Fitter.mismatch` gives it
FROZEN = 0.4  # levels of luma; eyes that change less in a whole stretch are a photo's


class _Fitted(NamedTuple):
    packets: list[bytes]
    movement: np.ndarray
    mismatch: float


def write_upper_faces(
    folder: Path,
    runs: Sequence[Run],
    background: Background,
    fps: float,
    format: PictureFormat,
    workers: Workers,
) -> None:
    """Try the likeliest of `runs`, which come first."""
    fitter = _Fitter(background, fps, format.upper_face_quality)
    records, movement = [], [np.empty((0, 3), np.float32)]
    with PacketWriter(folder, "upper-faces") as writer:
        for is_blink, most in (False, STRETCHES), (True, BLINKS):
            tried = islice((run for run in runs if run.is_blink == is_blink), TRIED * most)
            for fitted in fitter.best(tried, most, workers):
                records.append((len(writer), len(fitted.packets), is_blink))
                movement.append(fitted.movement)
                for packet in fitted.packets:
                    writer.add(packet)
    arrays = {
        "upper-box": np.array(fitter.box, np.int32),
        "upper-runs": np.array(records, RUN),
        "upper-movement": np.concatenate(movement),
    }
    save_arrays(folder, **arrays)


class _Fitter:
    """Gives runs the shape and the light of the background."""

    def __init__(self, background: Background, fps: float, quality: Quality) -> None:
        self._fps, self._quality, self._span = fps, quality, abs(background.pose[0])
        self.box = upper_box(background.pose, background.size)
        self._pose = self.box.pose(background.pose)
        self._wanted = views(planes(background.picture), *self.box.slices)
        self._opacity = opacities(background.pose, self.box)[0]
        self._power = self._mean(self._detail(self._wanted[0]) ** 2) + 1

    def best(self, runs: Iterator[Run], most: int, workers: Workers) -> Iterator[_Fitted]:
        """The first that match closely. Looser ones only make up half the number."""
        count, spares = 0, list[_Fitted]()
        while some := [run.at_rate(self._fps) for run in islice(runs, most - count)]:
            for fitted in filter(None, workers.in_order(self._fit, some)):
                if fitted.mismatch < CLOSE_MISMATCH:
                    count += 1
                    yield fitted
                else:
                    spares = sorted([*spares, fitted], key=lambda each: each.mismatch)[: most // 2]
        yield from spares[: max(most // 2 - count, 0)]

    def _fit(self, run: Run) -> _Fitted | None:
        cuts, poses = self._cut(run)
        frames, size = list(map(Frame.from_yuv, cuts)), self.box[2:]
        if self._is_frozen(frames, view_between(self._pose, poses[0])):
            return None
        poses = exact_poses(cuts, poses, 0)
        maps = [view_between(self._pose, pose) for pose in poses]
        open_eyed = [0] if run.is_blink else range(0, len(frames), 4)
        mean = np.mean([frames[n].crop_luma(maps[n], size) for n in open_eyed], axis=0)
        if (slant := self._slant(mean)) is None:
            return None
        pictures = [frame.crop(map @ slant, size) for frame, map in zip(frames, maps, strict=True)]
        pictures = self._relit(pictures, np.mean([pictures[n] for n in open_eyed], axis=0))

        if run.is_blink:
            still = np.zeros((len(pictures), 3), np.float32)
            return self._encoded(pictures, still, self.mismatch(pictures[0]))
        mismatches = np.array([self.mismatch(picture) for picture in pictures])
        spare = max(min(len(pictures) - round(SHORTEST_STRETCH * self._fps), len(pictures) // 3), 0)
        first = int(mismatches[: spare // 2 + 1].argmin())
        last = len(pictures) - 1 - int(mismatches[::-1][: spare // 2 + 1].argmin())
        kept = slice(first, last + 1)
        movement = head_movement(poses[kept], self._fps)
        return self._encoded(pictures[kept], movement, mismatches[[first, last]].max())

    def _encoded(
        self, pictures: Sequence[np.ndarray], movement: np.ndarray, mismatch: float
    ) -> _Fitted | None:
        if mismatch >= WORST_MISMATCH:
            return None
        encoder = PacketEncoder(self.box[2:], self._quality)
        for picture in pictures:
            encoder.add(picture)
        return _Fitted(encoder.finish(), movement, mismatch)

    def _cut(self, run: Run) -> tuple[list[np.ndarray], np.ndarray]:
        """The part of each frame round the upper face, and its poses there."""
        scale, shift = run.poses.mean(axis=0)
        zoom = self._span / abs(scale)
        zoom = 1.0 if zoom > 0.8 else zoom  # Whole pixels are copied, and lose nothing.
        corner, side = np.round(shift + AROUND.corner * abs(scale)), AROUND.side * abs(scale) * zoom
        view = scaling(1 / zoom, 1 / zoom)
        view[:2, 2] += corner.real, corner.imag
        size = (round(side / 2) * 2,) * 2
        cuts = [frame.crop(view, size) for frame in frames_at(run.path, run.times)]
        steady_light(cuts, tolerance=0.03)
        return cuts, (run.poses - [0, complex(*view[:2, 2])]) * zoom

    def _is_frozen(self, frames: Sequence[Frame], view: np.ndarray) -> bool:
        first, *others = (frame.crop_luma(view, self.box[2:]) for frame in frames[::2])
        return all(self._mean(cv2.absdiff(first, other)) < FROZEN for other in others)

    def _slant(self, luma: np.ndarray) -> np.ndarray | None:
        """The affine map from the background's pixels to an upper face's, if there is one."""
        wanted, found = (self._detail(image) for image in (self._wanted[0], luma))
        stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 1e-4
        mask, slant = (self._opacity > 0).view(np.uint8), np.eye(3, dtype=np.float32)
        try:
            cv2.findTransformECC(wanted, found, slant[:2], cv2.MOTION_AFFINE, stop, mask, 5)
        except cv2.error:  # It did not converge.
            return None
        return slant

    def _relit(self, pictures: Sequence[np.ndarray], mean: np.ndarray) -> list[np.ndarray]:
        """Pictures whose mean has the smooth light and colour of the background."""
        own, wanted = (list(map(self._smooth, each)) for each in (planes(mean), self._wanted))
        gain = (wanted[0] - BLACK + 4) / np.maximum(own[0] - BLACK + 4, 1)
        gains = joined([gain, *np.ones_like(own[1:])])
        lifts = joined([BLACK * (1 - gain), wanted[1] - own[1], wanted[2] - own[2]])
        return [(each * gains + lifts).round().clip(0, 255).astype(np.uint8) for each in pictures]

    def mismatch(self, picture: np.ndarray) -> float:
        """How far a picture's luma is from the background's, as a share of that one's detail."""
        apart = np.subtract(planes(picture)[0], self._wanted[0], dtype=np.float32)
        apart = cv2.GaussianBlur(apart, (0, 0), NOISE_BLUR * self._span)
        return (self._mean(apart**2) / self._power) ** 0.5

    def _mean(self, values: np.ndarray) -> float:
        return float((values * self._opacity).sum() / self._opacity.sum())

    def _smooth(self, plane: np.ndarray) -> np.ndarray:
        blur = LIGHT_BLUR * self._span * plane.shape[1] / self.box.width
        return cv2.GaussianBlur(plane.astype(np.float32), (0, 0), blur)

    def _detail(self, luma: np.ndarray) -> np.ndarray:
        return luma.astype(np.float32) - self._smooth(luma)
