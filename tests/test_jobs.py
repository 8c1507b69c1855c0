import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from avtts.errors import AvttsError
from avtts.jobs import QUEUED_PER_WORKER, Crashed, open_workers
from tests.small_builds import wait_until


@pytest.mark.parametrize(("again", "result"), [(False, 9), (True, Crashed())])
def test_a_crash_is_retried_and_only_its_cause_is_blamed(tmp_path, again, result):
    def square(folder, number):
        if number == 3 and (again or not (folder / "crashed").exists()):
            (folder / "crashed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number**2

    with open_workers(2) as workers:
        results = list(workers.run(partial(square, tmp_path), range(30)))
    assert sorted(results) == [(n, result if n == 3 else n**2) for n in range(30)]


@pytest.mark.parametrize("jobs", [1, 2])
def test_sums_do_not_vary_with_the_threads_of_the_caller(jobs):
    def threads(_):
        import numpy  # noqa: F401
        from threadpoolctl import threadpool_info

        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with open_workers(jobs) as workers:
        assert dict(workers.run(threads, [0])) == {0: {1}}


def test_items_are_taken_as_needed_and_errors_are_raised():
    items = iter([*range(1, 50), 0])
    with open_workers(2) as workers:
        results = workers.run(lambda number: 1 / number, items)
        next(results)
        assert next(items) <= 2 * QUEUED_PER_WORKER + 1
        with pytest.raises(ZeroDivisionError):
            list(results)


SCRIPT = """
import os, sys, time
from pathlib import Path
from avtts.jobs import open_workers

print("the script ran", flush=True)

def work(folder):
    Path(folder, str(os.getpid())).touch()
    time.sleep(600)

try:
    with open_workers(2) as workers:
        list(workers.run(work, [sys.argv[1]] * 2))
except KeyboardInterrupt:
    pass
"""


@pytest.mark.parametrize("stop", ["ctrl-c", "kill"])
def test_workers_need_no_main_guard_and_end_with_their_parent(tmp_path, stop):
    (tmp_path / "script.py").write_text(SCRIPT)
    (pids := tmp_path / "pids").mkdir()
    parent = subprocess.Popen(
        [sys.executable, tmp_path / "script.py", pids],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=partial(signal.signal, signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(lambda: len(list(pids.iterdir())) == 2)
    workers = [psutil.Process(int(Path(path).name)) for path in pids.iterdir()]
    if stop == "kill":
        parent.kill()
    else:
        os.killpg(parent.pid, signal.SIGINT)
    out, err = parent.communicate(timeout=120)  # The workers hold these pipes until they end.
    assert out == "the script ran\n"
    assert stop == "kill" or err == ""
    wait_until(lambda: all(not w.is_running() or w.status() == "zombie" for w in workers))


def test_results_can_be_had_in_order_and_a_crash_is_then_an_error():
    with open_workers(2) as workers:
        results = workers.in_order(lambda n: time.sleep(0.3 * (n == 0)) or n, range(20))
        assert list(results) == list(range(20))
        with pytest.raises(AvttsError, match="crashed"):
            list(workers.in_order(os._exit, [1]))


def test_a_wrong_number_of_jobs_is_refused():
    with pytest.raises(AvttsError, match="at least 1"), open_workers(0):
        pass


@pytest.mark.skipif(not hasattr(signal, "pthread_sigmask"), reason="needs POSIX signals")
def test_workers_leave_a_hang_up_to_the_process_that_started_them():
    held = partial(signal.pthread_sigmask, signal.SIG_BLOCK)
    with open_workers(2) as workers:
        [in_worker] = workers.in_order(held, [[]])
    assert signal.SIGHUP in in_worker - held([])
