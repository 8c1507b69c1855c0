"""A file of localisation trials, read into counts of responses."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from avtts.errors import AvttsError
from avtts.lab.labels import Spellings
from avtts.lab.perception.attendance import EVERYONE_COMPLETE, Attendance, Inclusion, read_answered
from avtts.lab.perception.columns import check_levels, parse_column
from avtts.lab.perception.ventriloquism.model import Design
from avtts.tables import Row

COLUMNS = ("participant", "condition", "auditory", "visual", "report", "response")
REPORTS = ("auditory", "visual")
MAX_POSITIONS = 25
MAX_CONDITIONS = 12

_REPORTS = dict.fromkeys(("auditory", "a", "aud", "audio", "sound", "voice"), False)
_REPORTS |= dict.fromkeys(("visual", "v", "vis", "video", "picture", "face"), True)


@dataclass(frozen=True, eq=False)
class Participant:
    name: str
    design: Design
    counts: np.ndarray  # (conditions of the experiment, cells, responses)


@dataclass(frozen=True)
class Experiment:
    conditions: tuple[str, ...]
    participants: tuple[Participant, ...]
    attendance: Attendance
    moved: int  # Responses that were not at a stimulus position, and fell to the nearest.

    def describe(self) -> str:
        moved = f" Responses moved to the nearest position: {self.moved}." if self.moved else ""
        return self.attendance.describe() + moved


def read_experiment(path: Path, inclusion: Inclusion = EVERYONE_COMPLETE) -> Experiment:
    rows, names, attendance = read_answered(path, COLUMNS, inclusion, _degrees)
    labelled = any(row["condition"] for row in rows)
    labels = parse_column(rows, "condition", Spellings()) if labelled else ["all"] * len(rows)
    check_levels("condition", zip(rows, labels, strict=True), MAX_CONDITIONS)
    conditions = sorted(set(labels), key=str.casefold)
    condition = np.array([conditions.index(label) for label in labels])

    reports_visual = np.array(parse_column(rows, "report", _reports_visual))
    auditory, visual, response = (
        np.array(parse_column(rows, column, _degrees)) for column in (*REPORTS, "response")
    )
    for column, degrees in zip(REPORTS, (auditory, visual), strict=True):
        levels = np.nan_to_num(degrees, nan=np.inf).tolist()
        check_levels(column, zip(rows, levels, strict=True), MAX_POSITIONS)
    if (absent := np.isnan(np.where(reports_visual, visual, auditory))).any():
        row, column = rows[absent.argmax()], REPORTS[int(reports_visual[absent.argmax()])]
        raise row.error(f"report is {row['report']!r}, but {column} is empty. Give its position.")

    stimuli = np.append(auditory, visual)
    positions = np.unique(stimuli[~np.isnan(stimuli)])

    numbers: dict[str, list[int]] = {name: [] for name in attendance.included}
    for number, name in enumerate(names):
        numbers[name].append(number)
    trials = np.column_stack([reports_visual, auditory, visual, response, condition])
    participants = tuple(
        _participant(name, trials[own], positions, len(conditions)) for name, own in numbers.items()
    )
    moved = int((~np.isin(response, positions)).sum())
    return Experiment(tuple(conditions), participants, attendance, moved)


def _participant(
    name: str, trials: np.ndarray, all_positions: np.ndarray, conditions: int
) -> Participant:
    """A participant's responses are the positions that they were shown, or that they chose."""
    positions = all_positions[np.isin(all_positions, trials[:, 1:4])]
    if len(positions) < 2:
        raise AvttsError(
            f"Participant {name!r} has trials at one position only, which no model can be fitted "
            "to. Check the name, or use --exclude."
        )
    cells, cell = np.unique(np.nan_to_num(trials[:, :3], nan=np.inf), axis=0, return_inverse=True)
    reports_visual, auditory, visual = np.where(np.isinf(cells), np.nan, cells).T
    design = Design(positions, auditory, visual, reports_visual.astype(bool))
    counts = np.zeros((conditions, len(cells), len(positions)), int)
    nearest = np.searchsorted(design.boundaries, trials[:, 3])
    np.add.at(counts, (trials[:, 4].astype(int), cell.ravel(), nearest), 1)
    return Participant(name, design, counts)


def _reports_visual(row: Row, column: str) -> bool:
    if (label := row[column].casefold()) not in _REPORTS:
        raise row.error(f"{column} is {row[column][:40]!r}. Write auditory or visual.")
    return _REPORTS[label]


def _degrees(row: Row, column: str) -> float:
    if row.missing(column):
        return math.nan
    if abs(degrees := row.number(column)) > 180:
        raise row.error(f"{column} is {row[column]}. Write degrees, from -180 to 180.")
    return round(degrees, 6) + 0.0  # The sum turns -0.0 into 0.0.
