"""The rows of `benchmark_server.py` for live sessions."""

import io
import json
import random
import time
from bisect import bisect_left
from concurrent.futures import ThreadPoolExecutor
from statistics import median

import av
import numpy as np
import psutil
from websockets.sync.client import connect

from avtts import Voice
from avtts.speak.streaming import live_pieces

AUDIBLE = 0.005  # of full scale: -46 dB
TRIALS = 20


def row(name: str, seconds: list[float]) -> None:
    print(f"{name:68}{1000 * median(seconds):6.0f}{1000 * max(seconds):6.0f}")


def time_on_the_clock(voice: Voice, sentences: list[str]) -> None:
    """Text comes at any moment of a frame, and is interrupted at any moment of its first second."""
    chance, starts, work, stops = random.Random(0), [], [], []
    with voice.session(approximate=True) as live:
        for sentence in sentences[: 5 * TRIALS]:
            live.read(0.5 + chance.random())
            began = time.process_time()
            live.say(sentence)
            sound = live.read(0.5 + chance.random() / 2).audio
            work.append(time.process_time() - began)
            starts.append(np.argmax(abs(sound) > AUDIBLE) / live.sample_rate)
            live.interrupt()
            heard = np.flatnonzero(abs(live.read(1).audio) > AUDIBLE)
            stops.append(heard.max(initial=0) / live.sample_rate)
    row("From a phrase to its first sound, on the stream's clock", starts)
    row("  CPU to read, select and render it", work)
    row("From an interruption to silence, on the stream's clock", stops)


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


def time_on_the_wire(address: str, sentences: list[str]) -> None:
    chance, trials = random.Random(1), []
    with connect(address, proxy=None) as socket:
        client = Listener(socket)
        for sentence in sentences[:TRIALS]:
            client.listen(1 + chance.random() / 5)
            sent = client.send({"type": "text", "text": sentence}, {"type": "flush"})
            client.listen(0.7 + chance.random() / 5)
            trials.append((sent, client.send({"type": "interrupt"})))
        client.listen(1)
    heard = np.array([came for came, audible in client.sound() if audible])
    starts = [heard[heard > sent].min() - sent for sent, _ in trials]
    stops = [max(heard[heard < cut + 1].max() - cut, 0) for _, cut in trials]
    row("From sending a phrase until a client has its first sound, wall time", starts)
    row("From sending an interruption until it has the last, wall time", stops)


def time_sessions(address: str, server: psutil.Process, count: int, text: str) -> None:
    def attend(_: int) -> float:
        with connect(address, proxy=None) as socket:
            client = Listener(socket)
            client.send({"type": "text", "text": text})
            client.listen(20)
        return client.seconds()

    before = sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(count) as clients:
        seconds = list(clients.map(attend, range(count)))
    cores = count * (sum(server.cpu_times()[:2]) - before) / sum(seconds)
    print(
        f"{count} {'speaking' if text else 'idle'} for 20 s: {cores:.2f} of a core in the server, "
        f"and the shortest stream has {min(seconds):.1f} s"
    )


def time_idling(voice: Voice, minutes: float) -> None:
    """The server's own loop, run as fast as it can go."""
    memory, began = [], time.process_time()
    with voice.session() as live:
        pieces = live_pieces(live)
        for part in range(1, 7):
            while live.time < 10 * minutes * part:
                next(pieces)
            memory.append(round(psutil.Process().memory_info().rss / 1e6, 1))
        share = (time.process_time() - began) / live.time
    print(f"{minutes:g} minutes of idling: {share:.2f} of a core. MB after each sixth:", *memory)
