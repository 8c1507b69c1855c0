"""Reading the patches of a voice in any order."""

import numpy as np
import pytest

from avtts import Voice
from avtts.media.colour import joined
from avtts.media.h264 import PacketDecoder
from avtts.store.patches import PatchReader
from tests.small_builds import TINY_VOICE


@pytest.mark.parametrize("name", [None, TINY_VOICE])
def test_patches_in_turn_are_those_read_alone_and_no_packet_is_decoded_twice(name, monkeypatch):
    pictures = Voice.load(name).media.pictures
    frames = np.random.default_rng(0).integers(0, min(len(pictures.patches), 200), 60).tolist()
    frames += [pictures.rest, frames[0], pictures.rest]
    alone = [joined(PatchReader(pictures).read(frame).planes) for frame in frames]

    decode, packets = PacketDecoder.decode, []
    monkeypatch.setattr(PacketDecoder, "decode", lambda s, p: packets.append(p) or decode(s, p))
    in_turn = [joined(patch.planes) for patch in PatchReader(pictures).in_turn(frames)]
    assert np.array_equal(in_turn, alone)
    needed = {n for frame in frames for n in range(pictures.group_of(frame).start, frame + 1)}
    assert len(packets) == len(needed)
