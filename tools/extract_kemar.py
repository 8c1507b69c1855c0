"""Remake the default head of `avtts stimuli ventriloquism` from MIT_KEMAR_normal_pinna.sofa.

    python tools/extract_kemar.py FILE.sofa

The file comes with libmysofa. Its authors and terms are in NOTICE.
"""

import sys
from pathlib import Path

import numpy as np

from avtts.lab.stimuli.head import KEMAR, read_sofa

if __name__ == "__main__":
    head = read_sofa(Path(sys.argv[1]), metres=1.4)
    ahead = np.abs(head.degrees) <= 90
    np.savez_compressed(
        KEMAR,
        degrees=head.degrees[ahead],
        responses=head.responses[ahead].astype(np.float32),
        delays=head.delays[ahead],
        rate=head.rate,
    )
