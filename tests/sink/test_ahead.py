"""Work that other threads do early."""

import threading
from itertools import count, islice

import pytest

from avtts.sink.ahead import map_ahead


def test_results_come_in_order_and_each_item_is_done_once():
    done = []

    def square(number):
        done.append(number)
        return number**2

    assert list(map_ahead(square, range(500), 4)) == [number**2 for number in range(500)]
    assert sorted(done) == list(range(500))


def test_it_reads_only_a_few_items_early_and_leaves_no_thread_behind():
    items, before = count(), set(threading.enumerate())
    results = map_ahead(str, items, 4)
    assert list(islice(results, 2)) == ["0", "1"]
    results.close()
    assert next(items) == 6
    assert set(threading.enumerate()) <= before


def test_the_caller_works_while_the_other_threads_are_busy():
    caller, helped = threading.current_thread(), threading.Event()

    def wait_for_the_caller(_):
        if threading.current_thread() is caller:
            helped.set()
        return helped.wait(60)

    assert all(map_ahead(wait_for_the_caller, range(9), 4))


def test_an_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(map_ahead(lambda number: 1 / (number - 7), range(20), 4))
