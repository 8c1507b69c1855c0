"""Writing files, under one rule: nothing of the user's is replaced.

An output never replaces an input of its command, a file of another kind, a read-only file, or a
file in an output folder that avtts did not write or that has changed since. It is written through
a symbolic link, and appears under its name only when whole.

- `output_files` and `check_outputs` are for files that the user names.
- `output_folder` and `OutputFolder` are for folders that the user names.
- `whole_file` is for what is avtts's own, such as a cache.
"""

from avtts.files.drafts import whole_file
from avtts.files.folders import OutputFolder, output_folder
from avtts.files.outputs import check_outputs, output_files

__all__ = ["OutputFolder", "check_outputs", "output_files", "output_folder", "whole_file"]
