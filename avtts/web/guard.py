"""Let only its owner, and those whom they admit, use a web application."""

import asyncio
import ipaddress
import logging
import os
import re
import secrets
import traceback
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, HTTPConnection
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from avtts.errors import AvttsError
from avtts.pages import render_page

TOKEN_VARIABLE = "AVTTS_TOKEN"
MIN_TOKEN_LENGTH = 16
MAX_BODY = 64_000
"""Bytes in a request's body, unless the application sets its own limits."""

SECURITY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "media-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
"""Every response gets those that it has not set itself. Scripts must be files, never inline."""

_COOKIE_SECONDS = 30 * 24 * 3600
_ORIGIN = re.compile(r"https?://([a-z0-9._-]+|\[[0-9a-f:]+\])(:\d+)?")
_log = logging.getLogger(__name__)


Refuse = Callable[[HTTPConnection, int, str], Response]
"""Words a refusal, given its status and its message."""


def plain_refusal(request: HTTPConnection, status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)


@dataclass(frozen=True)
class Access:
    """Who may use a server."""

    origins: frozenset[str] = frozenset()
    """Other sites whose pages may call it, such as "https://example.org"."""
    token: str | None = None
    """The secret that every request must hold. Without one, only loopback names are answered."""


@dataclass(frozen=True)
class Guard:
    """An application that passes to `app` only those requests that `access` admits.

    `max_bodies` maps the starts of paths to their limits in bytes; the longest match counts.
    The `public` paths need no token. A WebSocket is checked as any other request is.
    """

    app: ASGIApp
    access: Access = Access()
    max_bodies: Mapping[str, int] = field(default_factory=dict)
    refuse: Refuse = plain_refusal
    public: Collection[str] = ()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        request = HTTPConnection(scope)
        starts = [start for start in self.max_bodies if scope["path"].startswith(start)]
        limit = self.max_bodies[max(starts, key=len)] if starts else MAX_BODY
        too_large = f"The request is over the limit of {limit:,} bytes. Send less."
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, too_large)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in SECURITY_HEADERS.items():
                    headers.setdefault(name, value)
                if (origin := request.headers.get("origin", "")) in self.access.origins:
                    headers["Access-Control-Allow-Origin"] = origin
                    headers["Access-Control-Expose-Headers"] = "*"
                    headers.add_vary_header("Origin")
            await send(message)

        answer = self._check_site(request) or self._preflight(request) or self._check_token(request)
        if answer is None and int(request.headers.get("content-length", 0)) > limit:
            answer = self.refuse(request, 413, too_large)
        try:
            await (answer or self.app)(scope, receive_within_limit, send_with_headers)
        except (asyncio.CancelledError, ClientDisconnect):
            pass  # The server is stopping, or the client has left.
        except Exception as error:  # Its message may quote a user's text, so log only the place.
            frames = "".join(traceback.format_tb(error.__traceback__))
            _log.error("A request failed with %s:\n%s", type(error).__name__, frames)
        return None

    def _check_site(self, request: HTTPConnection) -> Response | None:
        """Refuse other sites' pages, and names that another site could point at this machine."""
        headers, origins = request.headers, self.access.origins
        host = headers.get("host", "").lower()
        own = {f"http://{host}", f"https://{host}"}
        if not (self.access.token or _is_loopback(re.sub(r":\d+$", "", host)) or own & origins):
            return self._turn_away(
                request,
                403,
                "Unknown host name. Use the address that the server printed. To reach it by "
                f"another name, as from Docker, start it with --allow-origin http://{host[:100]} "
                f"or set {TOKEN_VARIABLE} and send that as the API key.",
            )
        if "origin" in headers:
            admitted = headers["origin"] in own | origins
        else:  # A link, an embedded file, or a program other than a browser.
            referrer = _ORIGIN.match(headers.get("referer", ""))
            admitted = (
                headers.get("sec-fetch-site", "none") in ("none", "same-origin")
                or (headers.get("sec-fetch-dest") == "document" and _method(request) == "GET")
                or (referrer is not None and referrer[0] in origins)
            )
        if admitted:
            return None
        return self._turn_away(
            request, 403, "Other sites may not use this server. Admit one with --allow-origin."
        )

    def _preflight(self, request: HTTPConnection) -> Response | None:
        """Answer a browser that asks, without the token, whether an admitted site may call."""
        asked = request.headers
        if _method(request) != "OPTIONS" or "access-control-request-method" not in asked:
            return None
        allowed = {
            "Access-Control-Allow-Methods": asked["access-control-request-method"],
            "Access-Control-Allow-Headers": asked.get("access-control-request-headers", ""),
            "Access-Control-Max-Age": "600",
        }
        return Response(status_code=204, headers=allowed)

    def _check_token(self, request: HTTPConnection) -> Response | None:
        """Programs send the token as a bearer. Browsers trade the printed link for a cookie.

        A page cannot give a WebSocket a header, so that may have the token in its address.
        """
        token = self.access.token
        if token is None or request.scope["path"] in self.public:
            return None

        def is_token(offer: str) -> bool:
            return secrets.compare_digest(offer.encode(), token.encode())

        # Cookies are shared by a host's ports, so each server names its own.
        cookie = f"avtts-{(request.scope.get('server') or ('', 0))[1]}"
        in_address = is_token(request.query_params.get("token", ""))
        if in_address and request.scope["type"] == "websocket":
            return None
        if in_address and request.scope["path"] == "/":
            response = RedirectResponse("/", status_code=303)
            response.set_cookie(cookie, token, max_age=_COOKIE_SECONDS, httponly=True)
            return response
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if is_token(bearer if scheme.lower() == "bearer" else request.cookies.get(cookie, "")):
            return None
        refusal = self._turn_away(
            request,
            401,
            "This server needs its token. Open the whole link that it printed, "
            "or send the header 'Authorization: Bearer TOKEN'.",
        )
        refusal.headers["WWW-Authenticate"] = "Bearer"
        return refusal

    def _turn_away(self, request: HTTPConnection, status: int, message: str) -> Response:
        """With a page, if someone came for one."""
        if "text/html" not in request.headers.get("accept", ""):
            return self.refuse(request, status, message)
        offered = "token" in request.query_params
        page = render_page("refusal.html", status=status, message=message, offered=offered)
        return HTMLResponse(page, status)


def _method(request: HTTPConnection) -> str | None:
    return request.scope.get("method")


def access_for(host: str, allow_origins: Iterable[str] = (), token: str | None = None) -> Access:
    """The rules for a server that listens on `host`.

    A token in the environment always holds. Otherwise there is none on loopback, and anywhere
    else it is `token`, or a new one.
    """
    chosen = os.environ.get(TOKEN_VARIABLE) or None
    if chosen and not re.fullmatch(rf"[!-~]{{{MIN_TOKEN_LENGTH},}}", chosen):
        raise AvttsError(
            f"{TOKEN_VARIABLE} must be {MIN_TOKEN_LENGTH} or more ASCII characters, without "
            "spaces. Choose such a token, or unset it."
        )
    if not chosen and not _is_loopback(host):
        chosen = token or secrets.token_urlsafe()
    return Access(frozenset(map(_origin, allow_origins)), chosen)


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def _origin(text: str) -> str:
    """An origin as browsers write it: in lower case, with no default port."""
    origin = text.strip().lower().removesuffix("/")
    if not _ORIGIN.fullmatch(origin):
        raise AvttsError(
            f"--allow-origin {text!r} is not an origin. Name one site, with no path or wildcard, "
            "such as https://example.org or http://localhost:3000."
        )
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")
