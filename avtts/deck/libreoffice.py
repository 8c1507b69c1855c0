"""Have LibreOffice make a PDF of a PowerPoint file.

It would fetch linked pictures and open embedded documents. So it gets a copy that holds only the
slides' XML and plain pictures, and in which nothing points outside.
"""

import os
import re
import shutil
from pathlib import Path
from zipfile import ZipFile

from lxml import etree

from avtts.deck import limits
from avtts.deck.programs import run_within
from avtts.errors import AvttsError

_USUAL_FOLDERS = (
    "/Applications/LibreOffice.app/Contents/MacOS",
    r"C:\Program Files\LibreOffice\program",
)
_PICTURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8|BM|II\*\0|MM\0\*|RIFF....WEBP"
    rb"|\x01\0\0\0.{36} EMF|\xd7\xcd\xc6\x9a",  # EMF and WMF
    re.DOTALL,
)
_OFFICE_XML = re.compile(
    r"\{http://(schemas\.openxmlformats\.org|schemas\.microsoft\.com|purl\.oclc\.org)/"
)
_INSIDE = re.compile(r"(?!//)[^:\\]*")
_AS_PDF = 'pdf:impress_pdf_Export:{"UseLosslessCompression":{"type":"boolean","value":"true"}}'
_SETTINGS = """<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
</item></oor:items>"""


def convert_to_pdf(path: Path, folder: Path) -> Path:
    """A PDF in `folder`, without the hidden slides."""
    export = f"Export the deck as {path.stem}.pdf, beside it (in PowerPoint: File, Export, PDF)"
    program = shutil.which("soffice", path=os.pathsep.join([*os.get_exec_path(), *_USUAL_FOLDERS]))
    if program is None:
        raise AvttsError(f"Nothing here can draw {path.name}. {export}, or install LibreOffice.")
    copy_without_links(path, copy := folder.resolve() / "slides.pptx")
    (profile := copy.with_name("profile") / "user").mkdir(parents=True)
    (profile / "registrymodifications.xcu").write_text(_SETTINGS, encoding="utf-8")
    try:
        run_within(
            limits.LIBREOFFICE_SECONDS,
            *(program, f"-env:UserInstallation={profile.parent.as_uri()}", "--headless"),
            *("--infilter=Impress MS PowerPoint 2007 XML", "--convert-to", _AS_PDF),
            *("--outdir", copy.parent, copy),
        )
    except TimeoutError:
        raise AvttsError(
            f"LibreOffice took over {limits.LIBREOFFICE_SECONDS} seconds on {path.name}. {export}."
        ) from None
    if not copy.with_suffix(".pdf").is_file():
        raise AvttsError(f"LibreOffice, with its Impress, could not draw {path.name}. {export}.")
    return copy.with_suffix(".pdf")


def copy_without_links(path: Path, copy: Path) -> None:
    """Embedded documents, videos and SVG are left out. PowerPoint saves a picture of each."""
    with ZipFile(path) as source, ZipFile(copy, "w") as target:
        for name in dict.fromkeys(source.namelist()):
            content = source.read(name)
            if kept := content if _PICTURE.match(content) else _unlinked_xml(content):
                target.writestr(name, kept)


def _unlinked_xml(content: bytes) -> bytes | None:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:
        return None
    if not _OFFICE_XML.match(root.tag):
        return None
    etree.strip_elements(root, etree.Entity, "{*}svg", "{*}svgBlip", with_tail=False)
    for link in root.iter("{*}Relationship"):
        if link.get("TargetMode", "Internal") != "Internal" or not _INSIDE.fullmatch(
            link.get("Target", "")
        ):
            link.set("Target", "about:blank")
    return etree.tostring(root, xml_declaration=True, encoding="UTF-8")
