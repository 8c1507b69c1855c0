"""Threads share the drawing of a file, and draw what one thread would."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from avtts import Voice
from avtts.pool import Pool
from avtts.scene.composition import Canvas
from avtts.speak.settings import make_settings
from tests.small_builds import TINY_VOICE, TINY_VOICE_2


@pytest.mark.parametrize("backdrop", [None, "teal"])
@pytest.mark.parametrize("name", [None, "man", TINY_VOICE, TINY_VOICE_2])
def test_frames_are_the_same_in_any_order_and_on_any_thread(name, backdrop):
    voice, settings = Voice.load(name), make_settings(approximate=True, backdrop=backdrop)
    passages = voice.passages("Pay me a map, Bob. Is it possible?", settings)
    scene = voice.scene(settings)
    frames = [frame for each in passages for frame in scene.compositions(each.timeline)]
    in_order = [Canvas().show(frame) for frame in frames]
    order = np.random.default_rng(0).permutation(len(frames))
    with ThreadPoolExecutor(3) as threads:
        shuffled = threads.map(lambda number: Canvas().show(frames[number]), order)
        assert all(np.array_equal(in_order[n], f) for n, f in zip(order, shuffled, strict=True))


def test_a_pool_makes_only_as_many_as_are_used_at_once():
    pool = Pool(object)
    with pool.lent() as first, pool.lent() as second:
        assert first is not second
    with pool.lent() as again:
        assert again is first
