"""`avtts serve`: its first playable bytes, and many clients at once."""

import io
import random
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from statistics import median

import av
import httpx
import psutil

from avtts.corpus.prompts import POOL
from tools.benchmark.bench import Bench
from tools.benchmark.table import Row, within

SENTENCES = POOL.read_text(encoding="utf-8").splitlines()
TRIALS = 9
CLIENTS = 16
LOAD_SECONDS = 120
LEAVING = 0.1  # the share of requests whose client leaves in the middle of a long text
KINDS = [("speech", {"format": "mp4"})] * 2 + [
    ("speech", {"format": "mp3"}),
    ("speech", {"format": "wav"}),
    ("marks", {}),
    ("subtitles", {}),
]


@contextmanager
def serving(bench: Bench) -> Iterator[tuple[httpx.Client, psutil.Process]]:
    """A new server on loopback, and a client of its `/api/`."""
    command = [*map(str, bench.avtts), "serve", "--port=0", f"--home={bench.work / 'studio'}"]
    with psutil.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = f"{server.stdout.readline().strip()}api/"
            with httpx.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield client, server
        finally:
            server.terminate()


def text_of(length: int, seed: int) -> str:
    chance, parts = random.Random(seed), []
    while (length := length - len(sentence := chance.choice(SENTENCES)) - 1) >= 0 or not parts:
        parts.append(sentence)
    return " ".join(parts)


def first_fragment(client: httpx.Client, text: str) -> tuple[float, bytes]:
    """The seconds until a video's first whole fragment has come, and the bytes up to its end."""
    start, data, place = time.perf_counter(), b"", 0
    with client.stream("POST", "speech", json={"text": text}) as response:
        for piece in response.raise_for_status().iter_raw():
            data += piece
            while (
                place + 8 <= (end := place + int.from_bytes(data[place : place + 4])) <= len(data)
            ):
                if data[place + 4 : place + 8] == b"mdat":
                    return time.perf_counter() - start, data[:end]
                place = end
    raise AssertionError("The video has no fragment.")


def first_bytes(bench: Bench) -> Iterator[Row]:
    def wait(text: str) -> float:
        seconds, data = first_fragment(client, text)
        for kind in ("video", "audio"):
            with av.open(io.BytesIO(data)) as fragment:
                next(fragment.decode(**{kind: 0}))
        time.sleep(0.2)  # for the server to drop the rest
        return 1000 * seconds

    with serving(bench) as (client, _):
        for length in (50, 100_000):
            waits = (wait(text_of(length, TRIALS * bench.seed + n)) for n in range(TRIALS))
            work = f"The server's first playable bytes, {length:,} characters"
            yield within(work, median(waits), 150, "ms")


def load(bench: Bench) -> Iterator[Row]:
    """Every answer but a 429 must equal, byte for byte, the one that its request got alone."""
    with serving(bench) as (client, server):
        outcomes, memory = _crowd(client, server)
    answers = outcomes.total() - outcomes["left early"] - outcomes["429"]
    work = f"Right answers to {CLIENTS} clients in {LOAD_SECONDS} s"
    yield Row(work, outcomes["right"], answers, "", "all answers", at_least=1)
    halves = max(memory[6:]), max(memory[:6])
    yield Row("The server's memory in the second half", *halves, "MB", "the first", at_most=1.25)


def _crowd(client: httpx.Client, server: psutil.Process) -> tuple[Counter[str], list[float]]:
    """How the requests ended, and the server's megabytes after each twelfth of the time."""
    requests = [
        (path, {"text": text_of(50, seed), **fields})
        for seed, (path, fields) in zip(range(24), cycle(KINDS))
    ]
    alone = [client.post(path, json=body).raise_for_status().content for path, body in requests]
    end = time.monotonic() + LOAD_SECONDS

    def ask(chance: random.Random) -> str:
        try:
            if chance.random() < LEAVING:
                first_fragment(client, text_of(2000, chance.getrandbits(32)))
                return "left early"
            path, body = requests[number := chance.randrange(len(requests))]
            answer = client.post(path, json=body).raise_for_status().content
            return "right" if answer == alone[number] else "wrong"
        except httpx.HTTPStatusError as refusal:
            time.sleep(float(refusal.response.headers.get("Retry-After", 0)))
            return str(refusal.response.status_code)

    def keep_asking(seed: int) -> Counter[str]:
        chance, outcomes = random.Random(seed), Counter[str]()
        while time.monotonic() < end:
            outcomes[ask(chance)] += 1
        return outcomes

    with ThreadPoolExecutor(CLIENTS) as threads:
        counts, memory = threads.map(keep_asking, range(CLIENTS)), []
        for _ in range(12):
            time.sleep(LOAD_SECONDS / 12)
            memory.append(server.memory_info().rss / 1e6)
        return sum(counts, Counter[str]()), memory
