"""From a folder of samples to the study that it calls for."""

from pathlib import Path

from avtts.errors import AvttsError
from avtts.lab.study.forced_choice import forced_choice
from avtts.lab.study.listening import listening_test
from avtts.lab.study.records import Study


def open_study(folder: Path) -> Study:
    """Check a test set or a stimulus set, and describe its study."""
    if (folder / "stimuli.json").is_file():
        return forced_choice(folder)
    if (folder / "manifest.csv").is_file():
        return listening_test(folder)
    raise AvttsError(
        f"{folder} is not a folder with a manifest.csv or a stimuli.json. "
        "Give one that avtts testset or avtts stimuli made."
    )
