"""A PowerPoint file. Its pictures come from the PDF beside it, or else from LibreOffice."""

import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pptx
from lxml.etree import LxmlError
from pptx.exc import PythonPptxError

from avtts.deck import limits
from avtts.deck.libreoffice import convert_to_pdf
from avtts.deck.pdf import read_pdf
from avtts.deck.records import Easel, Slide, Warn
from avtts.errors import AvttsError

_DAMAGE = (BadZipFile, zlib.error, EOFError, RuntimeError, LxmlError, PythonPptxError)
_WRONG_CONTENT = (KeyError, ValueError, AttributeError, TypeError)
"""What python-pptx raises on parts that are missing, or of another kind."""
_STALE_SECONDS = 600


def read_powerpoint(path: Path, easel: Easel) -> list[Slide]:
    try:
        _check_archive(path)
        slides = _visible_slides(path)
        limits.check_count(len(slides), path.name)
        pdf = _pdf_beside(path, easel.warn) or convert_to_pdf(path, easel.folder)
    except _DAMAGE + _WRONG_CONTENT:
        raise AvttsError(
            f"{path.name} is damaged, needs a password, or is not a PowerPoint presentation. "
            "Save it again as .pptx."
        ) from None

    def check(pages: int) -> None:
        if pages != len(slides):
            raise AvttsError(
                f"{path.name} shows {len(slides)} slides, but {pdf.name} has {pages} pages. Export "
                "the PDF again, with one slide to a page and without hidden slides."
            )

    pages = read_pdf(pdf, easel, len(slides), check)
    return [s._replace(picture=page.picture) for s, page in zip(slides, pages, strict=True)]


def _check_archive(path: Path) -> None:
    """No part can be read beyond the size that the archive gives for it."""
    with ZipFile(path) as archive:
        parts = archive.infolist()
        size = sum(part.file_size for part in parts)
        if len(parts) > limits.MOST_PARTS or size > limits.MOST_BYTES:
            raise AvttsError(
                f"{path.name} unpacks to over {limits.MOST_PARTS:,} parts or "
                f"{limits.MOST_BYTES // 10**6} MB. Take out its videos, or split the deck."
            )
        xml = 0
        for part in parts:
            with archive.open(part) as file:  # Its name need not say what it is.
                xml += part.file_size * (
                    file.read(4).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")[:1] in b"<"
                )
    if xml > limits.MOST_XML_BYTES:
        raise AvttsError(
            f"{path.name} holds over {limits.MOST_XML_BYTES // 10**6} MB of XML. Split the deck."
        )


def _visible_slides(path: Path) -> list[Slide]:
    return [
        Slide(number, _title(slide), _notes(slide), Path())
        for number, slide in enumerate(pptx.Presentation(str(path)).slides, 1)
        if slide.element.get("show") not in ("0", "false")
    ]


def _title(slide: "pptx.slide.Slide") -> str:
    shape = slide.shapes.title
    return shape.text_frame.text if shape is not None and shape.has_text_frame else ""


def _notes(slide: "pptx.slide.Slide") -> str:
    frame = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    paragraphs = (
        (each.text.replace("\v", "\n").strip() for each in frame.paragraphs) if frame else ()
    )
    return "\n\n".join(filter(None, paragraphs))


def _pdf_beside(path: Path, warn: Warn) -> Path | None:
    pdf = next(filter(Path.is_file, map(path.with_suffix, (".pdf", ".PDF"))), None)
    if pdf and pdf.stat().st_mtime + _STALE_SECONDS < path.stat().st_mtime:
        warn(f"The slides come from {pdf.name}, which is older than {path.name}.")
    return pdf
