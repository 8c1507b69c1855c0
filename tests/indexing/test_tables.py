import tracemalloc

import numpy as np
import pytest

from avtts.indexing.tables import means_and_spreads, row_blocks, stacked


@pytest.mark.parametrize("shape", [(5000, 1), (5000, 7), (3000, 2, 12), (3000, 2, 1)])
def test_statistics_in_blocks_are_those_of_the_whole(shape):
    random = np.random.default_rng(0)
    table = random.normal(-30, 9, shape).astype(np.float16)
    rows = np.flatnonzero(random.random(len(table)) < 0.8)
    whole = table[rows].reshape(-1, shape[-1]).astype(np.float32)
    found = means_and_spreads(stacked(row_blocks(table)), rows)
    np.testing.assert_array_equal(found, [whole.mean(axis=0), whole.std(axis=0)])


def test_a_table_takes_no_more_memory_than_a_block():
    tracemalloc.start()
    table = stacked(np.full((1000, 10), number) for number in range(100))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table[::1000, 0].tolist() == list(range(100))
    assert peak < table.nbytes / 10
