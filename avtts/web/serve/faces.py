"""/api/faces: photos that clients send, to be named as the `face` of a speech."""

from collections import OrderedDict
from threading import Lock

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from avtts.speak.faces import ChosenFace, ChosenPhoto, choose_face
from avtts.speak.registry import UnknownVoice, VoiceRegistry
from avtts.web.serve.errors import documented
from avtts.web.serve.pool import RequestPool

PREFIX = "/api/faces"
MAX_PHOTO = 32_000_000
"""Bytes."""
KEPT_PHOTOS = 32
"""Each takes up to 1.4 MB of memory, and none is written to disk."""
QUEUE_DEPTH = 4

_PHOTO = {"requestBody": {"required": True, "content": {"image/jpeg": {}, "image/png": {}}}}


class FaceFacts(BaseModel):
    face: str = Field(description="What to give as `face` when asking for speech.")
    size: tuple[int, int] = Field(description="The width and height of its video.")
    fps: float


class FaceRegistry:
    """Faces by name, so that a client never gives a path: the latest photos, and the voices."""

    def __init__(self, voices: VoiceRegistry) -> None:
        self._voices, self._lock = voices, Lock()
        self._photos: OrderedDict[str, ChosenPhoto] = OrderedDict()

    def add(self, photo: ChosenPhoto) -> str:
        name = f"photo-{photo.digest}"
        with self._lock:
            self._photos[name] = photo
            self._photos.move_to_end(name)
            if len(self._photos) > KEPT_PHOTOS:
                self._photos.popitem(last=False)
        return name

    def forget(self, name: str) -> None:
        with self._lock:
            self._photos.pop(name, None)

    def face(self, name: str | None) -> ChosenFace | None:
        if name is None:
            return None
        with self._lock:
            if name in self._photos:
                self._photos.move_to_end(name)
                return self._photos[name]
        if not (path := self._voices.find(name)):
            raise UnknownVoice(
                f"No face has that name. Send a photo to {PREFIX} (again, if it has been "
                f"forgotten), or choose from: {', '.join(self._voices.paths())}."
            )
        return choose_face(path)


def face_routes(faces: FaceRegistry) -> APIRouter:
    pool = RequestPool(threads=1, depth=QUEUE_DEPTH)
    routes = APIRouter(prefix=PREFIX, tags=["Speaking"])

    @routes.post("", responses=documented(413, 422, 429), openapi_extra=_PHOTO)
    async def add_photo(request: Request) -> FaceFacts:
        """Send a photo as the body, of someone who agrees to be animated. The server keeps the 32
        that were used last, in memory only. The same photo always gets the same name."""
        with pool.place():
            body = await request.body()
            photo = await pool.run(lambda: ChosenPhoto.read(body))
        return FaceFacts(face=faces.add(photo), size=photo.size, fps=float(photo.fps))

    @routes.delete("/{face}", status_code=204)
    async def forget_photo(face: str) -> None:
        """Have the server forget a photo's name, so that nobody can make it speak."""
        faces.forget(face)

    return routes
