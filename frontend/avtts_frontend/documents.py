"""Files as people keep their texts, each turned into a text that `read` takes."""

import re
from pathlib import Path

from avtts_frontend.errors import TextError
from avtts_frontend.markup import format_of
from avtts_frontend.source import decode

PAGE_SUFFIXES = (".html", ".htm", ".xhtml")
CAPTION_SUFFIXES = (".srt", ".vtt")
DOCUMENT_SUFFIXES = (*PAGE_SUFFIXES, *CAPTION_SUFFIXES, ".docx", ".tex")
"""Those of the files that are read for their words, besides plain text, Markdown and SSML."""


def read_document(path: Path) -> str:
    """The text of a file of plain text, Markdown, SSML, HTML, Word, SRT or WebVTT."""
    text = decode_document(path.read_bytes(), str(path))
    if not re.search(r"(?i)<link\s|@import", text):
        return text
    from avtts_frontend.linked_styles import with_linked_styles

    return with_linked_styles(text, path.parent)


def decode_document(data: bytes, name: str = "The input") -> str:
    """The same for a file's content, without what it links to. Its name helps to tell its kind."""
    suffix = Path(name).suffix.lower()
    if data.startswith(b"PK\3\4") or suffix == ".docx":
        from avtts_frontend.word_documents import as_page

        return as_page(data, name)
    if data.startswith(b"%PDF-"):
        raise TextError(f"{name} is a PDF document. Save it as text, as a web page or as .docx.")
    text = decode(data, name)
    if suffix in PAGE_SUFFIXES and format_of(text) != "html":
        return "<html>" + text
    if suffix in CAPTION_SUFFIXES and format_of(text) != "captions":
        if not (cue := re.search(r"(?m)(?:^|(?<=\r))[ \t\"]*+(?=\d\d?:\d\d[\d:.,]*+ *+-->)", text)):
            raise TextError(f"{name} has no cue with its times. If it is plain text, name it .txt.")
        return re.sub(r"[^\r\n]", " ", text[: cue.end()]) + text[cue.end() :]
    return text
