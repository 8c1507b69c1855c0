import gc
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from avtts.store.arrays import load_array, save_arrays


def test_threads_open_arrays_at_once_though_a_collection_interrupts_them(tmp_path):
    def give_way(*_):
        time.sleep(0)

    def total(depth):  # The fault shows when the threads' stacks differ in depth.
        if depth:
            return total(depth - 1)
        return sum(int(load_array(tmp_path, "ones").sum()) for _ in range(100))

    save_arrays(tmp_path, ones=np.ones((2, 3), np.int8))
    thresholds = gc.get_threshold()
    gc.callbacks.append(give_way)
    gc.set_threshold(5, 10**9)
    try:
        with ThreadPoolExecutor(3) as threads:
            assert list(threads.map(total, range(3))) == [600] * 3
    finally:
        gc.set_threshold(*thresholds)
        gc.callbacks.remove(give_way)
