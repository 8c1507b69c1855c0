"""Share a few threads among a limited number of requests, and drop those whose clients leave."""

import asyncio
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from avtts.speak.streaming import Pieces

Result = TypeVar("Result")

TURN_SECONDS = 0.03
"""A request that has nothing to send yet gives up its thread after this long."""
STALL_SECONDS = 300
"""A client that reads nothing for this long loses its place."""


class RequestPool:
    """Serves up to `depth` requests, which take turns on `threads`. Use it from the event loop."""

    def __init__(self, threads: int, depth: int) -> None:
        self.threads, self.depth, self.in_hand = ThreadPoolExecutor(threads), depth, 0

    @contextmanager
    def place(self) -> Iterator[None]:
        """Hold a place in the queue, or refuse with 429."""
        if self.in_hand >= self.depth:
            message = f"The server is at its limit of {self.depth} requests. Try again shortly."
            raise HTTPException(429, message, {"Retry-After": "1"})
        self.in_hand += 1
        try:
            yield
        finally:
            self.in_hand -= 1

    async def run(self, work: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self.threads.submit(work))


class Streamed(Response):
    """Pieces that are made only as fast as the client reads them, and only while it is there.

    The status and `headers` go with the first bytes, so an earlier error gets its own response.
    """

    def __init__(
        self,
        pool: RequestPool,
        pieces: Pieces,
        media_type: str,
        headers: Callable[[], Mapping[str, str]] = dict,
    ) -> None:
        self._pool, self._pieces, self._late_headers = pool, pieces, headers
        self.status_code, self.media_type, self.background = 200, media_type, None
        self.init_headers()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with self._pool.place(), suppress(TimeoutError):
            head = self._head()
            left = asyncio.ensure_future(receive())  # After the body, only a disconnection comes.
            turn = self._pool.threads.submit(self._turn)
            try:
                while (piece := await asyncio.wrap_future(turn)) is not None:
                    if left.done():
                        return
                    if piece:
                        body = {"type": "http.response.body", "body": piece, "more_body": True}
                        async with asyncio.timeout(STALL_SECONDS):
                            for message in (*head, body):
                                await send(message)
                    turn = self._pool.threads.submit(self._turn)
            finally:
                left.cancel()
                turn.add_done_callback(lambda _: self._pieces.close())
            for message in (*head, {"type": "http.response.body"}):
                await send(message)

    def _head(self) -> Iterator[Message]:
        self.headers.update(self._late_headers())
        yield {"type": "http.response.start", "status": 200, "headers": self.raw_headers}

    def _turn(self) -> bytes | None:
        """The next bytes; none if the turn ends first; or None after the last."""
        end = time.monotonic() + TURN_SECONDS
        for piece in self._pieces:
            if piece or time.monotonic() > end:
                return piece
        return None
