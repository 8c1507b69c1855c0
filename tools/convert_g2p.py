"""Convert g2p_en 2.1.0's checkpoint20.npz to the front end's spelling_model.npz.

python tools/convert_g2p.py CHECKPOINT

Embeddings are multiplied out, and weights become float16.
"""

from pathlib import Path

import numpy as np
import typer

from avtts_frontend.recurrent_model import WEIGHTS


def main(checkpoint: Path) -> None:
    source = np.load(checkpoint)
    arrays = {"output": source["fc_w"], "output_bias": source["fc_b"]}
    for old, new in (("enc", "encoder"), ("dec", "decoder")):
        inputs = source[f"{old}_emb"] @ source[f"{old}_w_ih"].T + source[f"{old}_b_ih"]
        arrays[f"{new}_inputs"] = inputs
        arrays[new], arrays[f"{new}_bias"] = source[f"{old}_w_hh"], source[f"{old}_b_hh"]
    np.savez_compressed(WEIGHTS, **{name: a.astype(np.float16) for name, a in arrays.items()})


if __name__ == "__main__":
    typer.run(main)
