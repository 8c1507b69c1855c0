"""A real `dask scheduler` and two `dask worker` processes, on loopback."""

import json
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from distributed import Client

from avtts import AvttsError, build_voice, jobs
from avtts.speak.batch import speak_batch
from tests.small_builds import TINY_VOICE, arctic_corpus, contents, wait_until


@contextmanager
def dask(*arguments, folder):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [sys.executable, "-m", "dask", *map(str, arguments), *local]
    with subprocess.Popen(command, cwd=folder, **quiet) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def worker(address, name, folder):
    options = ["--name", name, "--nthreads", 1, "--no-nanny", "--local-directory", folder]
    with dask("worker", address, *options, folder=folder) as process:
        yield process


@contextmanager
def scheduler(folder):
    file = folder / "scheduler.json"
    with dask("scheduler", "--port", 0, "--scheduler-file", file, folder=folder) as process:
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        yield json.loads(file.read_text())["address"], process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The address of a scheduler with one worker."""
    folder = tmp_path_factory.mktemp("dask")
    with scheduler(folder) as (address, _), worker(address, "steady", folder):
        yield address


@pytest.fixture
def kill_in(cluster, tmp_path):
    """Add a second worker. Gives a progress function that kills it at work, in a chosen stage."""
    with (
        worker(cluster, "doomed", tmp_path) as doomed,
        Client(cluster, set_as_default=False) as client,
    ):
        client.wait_for_workers(2, timeout=300)
        known = client.scheduler_info(n_workers=-1)["workers"]
        (address,) = [address for address, facts in known.items() if facts["name"] == "doomed"]

        def progress(fatal, stage, done, total):
            if stage == fatal and done and doomed.poll() is None and client.processing()[address]:
                doomed.kill()
                doomed.wait()

        yield lambda fatal: lambda *arguments: progress(fatal, *arguments)
        assert doomed.poll() is not None
        wait_until(lambda: len(client.nthreads()) == 1)


def test_a_batch_that_loses_a_worker_equals_a_local_one(cluster, kill_in, tmp_path):
    (lines := tmp_path / "lines.txt").write_text("".join(f"Take {n}.\n" for n in range(16)))
    options = {"voice": TINY_VOICE, "approximate": True, "marks": True}
    killer = kill_in("Speaking")
    result = speak_batch(lines, tmp_path / "far", scheduler=cluster, progress=killer, **options)
    speak_batch(lines, tmp_path / "near", jobs=1, **options)
    assert len(result.made) == 16
    assert contents(tmp_path / "far") == contents(tmp_path / "near")


def test_a_build_that_loses_a_worker_equals_a_local_one(
    cluster, kill_in, shared, tmp_path, monkeypatch
):
    monkeypatch.delenv("AVTTS_CACHE", raising=False)
    corpus = arctic_corpus(shared, tmp_path / "corpus", range(10))
    build_voice(corpus, tmp_path / "far", scheduler=cluster, progress=kill_in("Aligning"))
    build_voice(corpus, tmp_path / "near", jobs=1)
    assert contents(tmp_path / "far") == contents(tmp_path / "near")


def test_a_scheduler_without_workers_or_life_is_a_clear_error(tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "WORKER_WAIT_SECONDS", 0.2)
    with scheduler(tmp_path) as (address, process), jobs.open_workers(None, address) as workers:
        with pytest.raises(AvttsError, match="has no workers"):
            list(workers.run(abs, [1]))
        process.kill()
        process.wait()
        with pytest.raises(AvttsError, match="has gone"):
            list(workers.run(abs, [1]))


def test_an_address_where_nothing_listens_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(jobs, "CONNECT_SECONDS", 0.2)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(AvttsError, match="No Dask scheduler"), jobs.open_workers(None, address):
            pass
