"""Read a still picture as a viewer shows it."""

import io
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageOps

from avtts.errors import AvttsError

FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF")
MOST_PIXELS = 120_000_000

Colour = tuple[int, int, int]


def read_image(source: Path | bytes, name: str, behind: Colour) -> Image.Image:
    """The picture turned as its EXIF says, in sRGB, and with `behind` where it is transparent."""
    return in_srgb(*read_upright(source, name, behind))


def read_upright(
    source: Path | bytes, name: str, behind: Colour
) -> tuple[Image.Image, bytes | None]:
    """The same in its own colours, and their profile: a large one is best converted once scaled."""
    too_large = AvttsError(f"{name} has over {MOST_PIXELS // 10**6} megapixels. Scale it down.")
    file = io.BytesIO(source) if isinstance(source, bytes) else source
    Image.preinit()  # Otherwise a choice of formats loads every reader, for a tenth of a second.
    try:
        with (
            warnings.catch_warnings(action="ignore"),  # Of odd EXIF, and of Pillow's own limit.
            Image.open(file, "r", FORMATS) as image,
        ):
            if image.width * image.height > MOST_PIXELS:
                raise too_large
            return _opaque(ImageOps.exif_transpose(image), behind), image.info.get("icc_profile")
    except Image.DecompressionBombError:
        raise too_large from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise AvttsError(f"Cannot read {name}: {error.strerror}. Check its path.") from None
    except (OSError, ValueError, SyntaxError):
        raise AvttsError(
            f"{name} is damaged, or is not a JPEG, PNG, WebP, AVIF, TIFF, BMP or GIF picture. "
            "Save it as a JPEG or PNG."
        ) from None


def _opaque(image: Image.Image, behind: Colour) -> Image.Image:
    """The image as 8-bit grey, RGB or CMYK."""
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip.
        return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        backdrop = Image.new("RGBA", image.size, behind)
        return Image.alpha_composite(backdrop, image.convert("RGBA")).convert("RGB")
    return image if image.mode in ("L", "RGB", "CMYK") else image.convert("RGB")


def in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError):  # Viewers also ignore a profile that does not fit.
            source, srgb = io.BytesIO(profile), ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return image.convert("RGB")
