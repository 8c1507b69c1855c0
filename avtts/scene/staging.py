"""Choose the scene that some settings call for."""

from avtts.face.interface import Face
from avtts.scene.scene import PlainScene, Scene
from avtts.scene.settings import SceneSettings


def make_scene(face: Face, moving: bool, settings: SceneSettings) -> Scene:
    if settings == SceneSettings(mute=settings.mute):
        return PlainScene(face, moving, settings.mute)
    from avtts.scene.composed import ComposedScene  # A plain face starts sooner without Pillow.

    return ComposedScene(face, moving, settings, face.screen.fps)
