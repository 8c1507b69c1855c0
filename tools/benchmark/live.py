"""Live sessions: on the stream's own clock, and as a client of `/api/live` gets them."""

import io
import json
import random
import time
from bisect import bisect_left
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import av
import numpy as np
import psutil
from websockets.sync.client import connect

from avtts import Voice
from tools.benchmark.bench import Bench
from tools.benchmark.server import serving, text_of
from tools.benchmark.table import Row, within

AUDIBLE = 0.005  # of full scale: -46 dB
TRIALS = 12
SESSION_SECONDS = 15


def rows(bench: Bench) -> Iterator[Row]:
    yield from on_the_clock(bench.sentences[:100])
    with serving(bench) as (client, server):
        address = str(client.base_url.copy_with(scheme="ws").join("live"))
        yield from on_the_wire(address, bench.sentences[:TRIALS])
        cores, _ = sessions(address, server, 1, "")
        yield within("Live, an idle session", cores, 0.2, "cores")
        cores, shortest = sessions(address, server, 4, text_of(1000, bench.seed))
        yield within("Live, four sessions that speak", cores, 2, "cores")
        yield Row("Their shortest stream", shortest, SESSION_SECONDS, "s", "clock", at_least=0.97)


def delays(where: str, starts: list[float], stops: list[float]) -> Iterator[Row]:
    yield within(f"Live, from a phrase to its sound, {where}", 1000 * median(starts), 150, "ms")
    yield within(f"Live, from an interruption to silence, {where}", 1000 * median(stops), 200, "ms")


def on_the_clock(sentences: list[str]) -> Iterator[Row]:
    """Text comes at any moment of a frame, and is interrupted at any moment of its first second."""
    chance, starts, stops = random.Random(0), [], []
    with Voice.load().session() as live:
        for sentence in sentences:
            live.read(0.5 + chance.random())
            live.say(sentence)
            sound = live.read(0.5 + chance.random() / 2).audio
            starts.append(np.argmax(abs(sound) > AUDIBLE) / live.sample_rate)
            live.interrupt()
            heard = np.flatnonzero(abs(live.read(1).audio) > AUDIBLE)
            stops.append(heard.max(initial=0) / live.sample_rate)
    return delays("in the stream", starts, stops)


class Listener:
    """A client that notes when each byte comes."""

    def __init__(self, socket) -> None:
        self.socket, self.data, self.arrivals = socket, bytearray(), []

    def send(self, *messages: dict) -> float:
        for message in messages:
            self.socket.send(json.dumps(message))
        return time.perf_counter()

    def listen(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        try:
            while (left := end - time.perf_counter()) > 0:
                if isinstance(message := self.socket.recv(left), bytes):
                    self.data += message
                    self.arrivals.append((len(self.data), time.perf_counter()))
        except TimeoutError:
            pass

    def sound(self) -> list[tuple[float, bool]]:
        """When each packet of sound came, and whether it can be heard."""
        packets = []
        with av.open(io.BytesIO(self.data)) as stream:
            for packet in stream.demux(audio=0):
                for frame in packet.decode() if packet.size else ():
                    _, came = self.arrivals[bisect_left(self.arrivals, (packet.pos + packet.size,))]
                    packets.append((came, abs(frame.to_ndarray()).max() > AUDIBLE))
        return packets

    def seconds(self) -> float:
        with av.open(io.BytesIO(self.data)) as stream:
            return max(float(p.pts * p.time_base) for p in stream.demux(audio=0) if p.size)


def on_the_wire(address: str, sentences: list[str]) -> Iterator[Row]:
    chance, trials = random.Random(1), []
    with connect(address, proxy=None) as socket:
        client = Listener(socket)
        for sentence in sentences:
            client.listen(1 + chance.random() / 5)
            sent = client.send({"type": "text", "text": sentence}, {"type": "flush"})
            client.listen(0.7 + chance.random() / 5)
            trials.append((sent, client.send({"type": "interrupt"})))
        client.listen(1)
    heard = np.array([came for came, audible in client.sound() if audible])
    starts = [heard[heard > sent].min() - sent for sent, _ in trials]
    stops = [max(heard[heard < cut + 1].max() - cut, 0) for _, cut in trials]
    return delays("at a client", starts, stops)


def sessions(address: str, server: psutil.Process, count: int, text: str) -> tuple[float, float]:
    """The cores that the server uses for so many at once, and the seconds in the shortest."""

    def attend(_: int) -> float:
        with connect(address, proxy=None) as socket:
            client = Listener(socket)
            client.send({"type": "text", "text": text})
            client.listen(SESSION_SECONDS)
        return client.seconds()

    before = sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(count) as clients:
        seconds = list(clients.map(attend, range(count)))
    cores = count * (sum(server.cpu_times()[:2]) - before) / sum(seconds)
    return cores, min(seconds)
