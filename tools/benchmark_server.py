"""Time the first playable bytes and the live sessions of `avtts serve`, then load it with clients.

    python tools/benchmark_server.py [--voice VOICE] [--clients 16] [--seconds 120] [--idle 60]

Every answer under load must equal, byte for byte, the one that its request got alone.
"""

import argparse
import io
import os
import random
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from statistics import median
from tempfile import TemporaryDirectory

import av
import benchmark_live
import httpx
import psutil

from avtts import Voice
from avtts.corpus.prompts import POOL

SENTENCES = POOL.read_text(encoding="utf-8").splitlines()
LENGTHS = (50, 1_000, 10_000, 100_000)  # characters
TRIALS = 9
LEAVING = 0.1  # the share of requests whose client leaves in the middle of a long text
KINDS = [("speech", {"format": "mp4"})] * 2 + [
    ("speech", {"format": "mp3"}),
    ("speech", {"format": "wav"}),
    ("marks", {}),
    ("subtitles", {}),
]


def text_of(length: int, seed: int) -> str:
    chance, parts = random.Random(seed), []
    while (length := length - len(sentence := chance.choice(SENTENCES)) - 1) >= 0 or not parts:
        parts.append(sentence)
    return " ".join(parts)


def first_fragment(client: httpx.Client, text: str) -> tuple[float, bytes]:
    """The seconds until a video's first whole fragment has come, and the bytes up to its end."""
    start, data, place = time.perf_counter(), b"", 0
    with client.stream("POST", "speech", json={"text": text, "approximate": True}) as response:
        for piece in response.raise_for_status().iter_raw():
            data += piece
            while (
                place + 8 <= (end := place + int.from_bytes(data[place : place + 4])) <= len(data)
            ):
                if data[place + 4 : place + 8] == b"mdat":
                    return time.perf_counter() - start, data[:end]
                place = end
    raise AssertionError("The video has no fragment.")


def cpu_seconds(server: psutil.Process) -> float:
    return sum(server.cpu_times()[:2])


def time_first_bytes(client: httpx.Client, server: psutil.Process) -> None:
    print("characters   first playable bytes, ms: first, median, worst   server's CPU, ms")
    for length in LENGTHS:
        times, work = [], 0.0
        for trial in range(TRIALS):
            text, before = text_of(length, length + trial), cpu_seconds(server)
            seconds, data = first_fragment(client, text)
            work += 1000 * (cpu_seconds(server) - before) / TRIALS
            times.append(1000 * seconds)
            for kind in ("video", "audio"):
                with av.open(io.BytesIO(data)) as fragment:
                    next(fragment.decode(**{kind: 0}))
            time.sleep(0.2)  # for the server to drop the rest
        print(f"{length:10,}{times[0]:34.0f}{median(times):8.0f}{max(times):7.0f}{work:19.0f}")


def time_live(url: str, server: psutil.Process, voice: Voice, idle_minutes: float) -> None:
    address = f"{url.replace('http', 'ws')}api/live?approximate=true"
    sentences = random.Random(0).sample(SENTENCES, 100)
    print(f"{'A live session, ms':68}median worst")
    benchmark_live.time_on_the_clock(voice, sentences)
    benchmark_live.time_on_the_wire(address, sentences)
    benchmark_live.time_sessions(address, server, 1, "")
    benchmark_live.time_sessions(address, server, 4, text_of(1000, 0))
    if idle_minutes:
        benchmark_live.time_idling(voice, idle_minutes)


def load(client: httpx.Client, server: psutil.Process, clients: int, seconds: float) -> bool:
    """Report on many clients at once, and say whether every answer was right or a 429."""
    requests = [
        (path, {"text": text_of(50, seed), "approximate": True, **fields})
        for seed, (path, fields) in zip(range(24), cycle(KINDS))
    ]
    alone = [client.post(path, json=body).raise_for_status().content for path, body in requests]
    end = time.monotonic() + seconds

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

    with ThreadPoolExecutor(clients) as threads:
        counts, memory = threads.map(keep_asking, range(clients)), []
        for _ in range(12):
            time.sleep(seconds / 12)
            memory.append(round(server.memory_info().rss / 1e6))
        outcomes = sum(counts, Counter[str]())
    print(f"{clients} clients for {seconds:g} s: {dict(outcomes)}")
    print(f"The server's memory in MB, every {seconds / 12:g} s:", *memory)
    return outcomes.keys() <= {"right", "left early", "429"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--voice")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=120, help="of load; 0 for none")
    parser.add_argument("--idle", type=float, default=60, help="minutes of a session; 0 for none")
    options = parser.parse_args()
    command = [sys.executable, "-m", "avtts", "serve", "--port=0"]
    command += ["--voice", options.voice] if options.voice else []
    with (
        TemporaryDirectory() as home,
        subprocess.Popen([*command, "--home", home], stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            assert process.stdout
            url, server = process.stdout.readline().strip(), psutil.Process(process.pid)
            print(f"Load average: {psutil.getloadavg()[0]:.1f}, on {os.cpu_count()} cores")
            with httpx.Client(base_url=f"{url}api/", timeout=600, trust_env=False) as client:
                time_first_bytes(client, server)
                time_live(url, server, Voice.load(options.voice), options.idle)
                if options.seconds and not load(client, server, options.clients, options.seconds):
                    sys.exit("Some answers were wrong.")
        finally:
            process.terminate()


if __name__ == "__main__":
    main()
