"""The person of a voice of format 1, whose background is a loop that plays to and fro.

The half of the loop that runs forwards is cut into stretches and blinks, as a build cuts a corpus.
"""

import cv2
import numpy as np

from avtts.analysis.eyes import AJAR, iris_contrast, open_runs, openness, whole_blinks
from avtts.analysis.tracking import landmarks_at
from avtts.errors import AvttsError
from avtts.face.matte import person_matte
from avtts.face.person import Person
from avtts.face.upper_face import SHORTEST_STRETCH, blink_frames, head_movement, upper_box
from avtts.geometry import view_between
from avtts.media.colour import joined, planes, to_rgb
from avtts.media.frames import Frame
from avtts.store.patches import GroupReader
from avtts.store.pictures import Pictures


def person_in_loop(pictures: Pictures) -> Person:
    fps, size, group = float(pictures.fps), pictures.size, pictures.background_group
    poses, read = pictures.poses[: len(pictures.poses) // 2 + 1], GroupReader(pictures.background)
    frames = []
    for number in range(len(poses)):
        key = number - number % group
        frames.append(Frame(0, size, read(range(key, key + group), number)))
    shares = openness(np.array(list(map(iris_contrast, frames, map(tuple, poses)))))
    stretches = [run for run in open_runs(shares) if len(run) >= SHORTEST_STRETCH * fps]
    length = blink_frames(fps)  # Even a hesitant blink looks better than a drawn one.
    blinks = whole_blinks(shares, length, fps) or whole_blinks(shares, length, fps, open=AJAR)

    still = _most_usual(frames, poses, max(stretches, key=len, default=[int(shares.argmax())]))
    picture, pose = joined(frames[still].planes), tuple(poses[still].tolist())
    if (points := landmarks_at(frames[still], pose)) is None:
        raise AvttsError("The voice's background shows no face. Build the voice again.")
    box, movement = upper_box(pose, size), np.zeros((len(poses), 3), np.float32)
    for run in stretches:
        movement[run] = head_movement(poses[run], fps)
    upper_faces = {
        number: planes(frames[number].crop(view_between(box.pose(pose), poses[number]), box[2:]))
        for run in stretches + blinks
        for number in run
    }
    matte = person_matte(to_rgb(picture))
    return Person(
        *(picture, pose, points, matte, box, stretches, blinks, movement),
        new_reader=lambda: lambda _, number: upper_faces[number],
    )


def _most_usual(frames: list[Frame], poses: np.ndarray, among: range | list[int]) -> int:
    """The frame whose eyes are most like those of the others."""
    views = (view_between((40, 24 + 8j), tuple(poses[number])) for number in among)
    eyes = np.array([frames[n].crop_luma(v, (48, 12)) for n, v in zip(among, views, strict=True)])
    usual = cv2.convertScaleAbs(eyes.mean(axis=0))
    return among[int(np.argmin([cv2.norm(each, usual) for each in eyes]))]
