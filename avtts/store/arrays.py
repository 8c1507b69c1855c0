"""Named arrays on disk: one `.npy` file each, mapped when read and never pickled."""

from pathlib import Path
from tokenize import TokenError
from typing import NoReturn, Self

import numpy as np
from numpy.lib import format as npy

from avtts.errors import AvttsError
from avtts_frontend.npy import HEADER_LOCK


def damaged(path: Path, problem: str) -> AvttsError:
    """The error for a file of a voice that cannot be read."""
    in_index = any(part.name.startswith("index-") for part in (path, path.parent))
    remedy = "Mend it with 'avtts reindex'." if in_index else "Copy it again, or rebuild it."
    return AvttsError(f"The voice is damaged: {path} {problem}. {remedy}")


def save_arrays(folder: Path, **arrays: np.ndarray) -> None:
    """Write each array as `folder/NAME.npy`."""
    for name, array in arrays.items():
        whole = np.asarray(array, order="C")
        with (folder / f"{name}.npy").open("wb") as file:
            # `np.save` writes through C, and does not always report a full disk.
            npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(whole))
            file.write(whole.reshape(-1).view(np.uint8).data)


def load_array(folder: Path, name: str) -> np.ndarray:
    """Map `folder/NAME.npy` read-only, as a plain array: indexing `np.memmap` is slow."""
    path = folder / f"{name}.npy"
    try:
        with HEADER_LOCK:
            return np.asarray(npy.open_memmap(path, mode="r"))
    except FileNotFoundError:
        raise damaged(path, "is missing") from None
    except (ValueError, OverflowError, SyntaxError, TokenError) as error:
        raise damaged(path, "is cut short or is not an array") from error


class _Closed:
    """What stands for each attribute of something that has been closed."""

    def _refuse(self, *_: object) -> NoReturn:
        raise AvttsError("The voice has been closed. Load it again.")

    __getattr__ = __getitem__ = __call__ = __len__ = _refuse


class Mapped:
    """Holds mapped files, which Windows cannot delete until they are closed."""

    def close(self) -> None:
        """Let go of the files. Each is unmapped once no array that was taken from it is left."""
        vars(self).update(dict.fromkeys(vars(self), _Closed()))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
