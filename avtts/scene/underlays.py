"""What stays still in a scene: its backdrop, and a slide on that."""

import numpy as np
from PIL import Image, ImageOps

from avtts.media.colour import planes, to_yuv
from avtts.scene.composition import Overlay, Underlay
from avtts.scene.layout import SceneLayout, slide_box
from avtts.scene.settings import Backdrop, Size


def backdrop_underlay(backdrop: Backdrop, size: Size) -> Underlay:
    """A picture covers the screen, and loses what does not fit."""
    if backdrop.image:
        image = ImageOps.fit(backdrop.image, size, Image.Resampling.LANCZOS)
    else:
        image = Image.new("RGB", size, backdrop.colour)
    picture = to_yuv(np.asarray(image))
    if backdrop.transparent:
        picture = np.vstack([picture, np.zeros(size[::-1], np.uint8)])
    return Underlay(picture, size[1])


def slide_underlay(backdrop: Underlay, slide: Image.Image, layout: SceneLayout) -> Underlay:
    box = slide_box(slide.size, layout)
    scaled = slide.resize((box.width, box.height), Image.Resampling.LANCZOS, reducing_gap=3)
    underlay = backdrop._replace(picture=backdrop.picture.copy())
    Overlay(box, planes(to_yuv(np.asarray(scaled)))).paste(underlay.planes)
    return underlay
