import io
import shutil
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import psutil
import pytest
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from PIL import Image
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import qn

from avtts import AvttsError
from avtts.deck import libreoffice, limits
from avtts.deck.programs import run_within
from avtts.deck.reading import read_deck
from avtts.deck.records import Easel
from avtts.deck.script import DeckScript
from avtts_frontend.documents import decode_document
from avtts_frontend.markup import written_words
from tests.conftest import need
from tests.decks import COLOURS, NOTES, SCRIPT, write_pdf, write_pictures, write_powerpoint


@pytest.fixture
def read(tmp_path):
    (folder := tmp_path / "easel").mkdir()
    return lambda path, script=None: read_deck(path, script, Easel(folder, (640, 360)))


def colours(slides):
    return [Image.open(slide.picture).convert("RGB").getpixel((5, 170)) for slide in slides]


def test_pictures_come_in_the_order_of_their_numbers(read, tmp_path):
    slides = read(write_pictures(tmp_path / "deck"), "# Pay\nMe.\n---\n---\nBuy.")
    assert colours(slides) == COLOURS
    assert [slide.chapter for slide in slides] == ["Pay", "Slide 2", "Slide 3"]


def test_a_pdf_is_drawn_at_the_size_of_the_screen(read, tmp_path):
    slides = read(write_pdf(tmp_path / "deck.PDF"), SCRIPT)
    assert colours(slides) == COLOURS and [slide.notes for slide in slides] == NOTES
    assert Image.open(slides[0].picture).size == (640, 360)


def test_a_pages_largest_text_is_its_title(read, tmp_path):
    figure = Figure()
    for height, text, size in (0.95, "Week 3", 8), (0.8, "Why cells divide", 30), (0.5, "Body", 14):
        figure.text(0.1, height, text, size=size)
    with PdfPages(tmp_path / "deck.pdf") as pdf:
        pdf.savefig(figure)
    assert read(tmp_path / "deck.pdf", "Hello.")[0].title == "Why cells divide"


@pytest.mark.parametrize(
    "script",
    [
        "A\r\n---\r\n\r\n---\r\nB",
        "---\nA\n ----- \n---\nB\n---\n",
        "---\ntitle: Cells\ntags:\n- a\n---\nA\n---\n---\nB",
        "A\r---\r—\rB",
        "\nA\n\n---\n---\nB\n",
    ],
)
def test_a_script_is_read_as_people_save_it(script):
    assert DeckScript.of(script).fitted(3) == ["A", "", "B"]


@pytest.mark.parametrize(
    "script",
    [
        "## The *first* `one` ##\nWords.\n---\nNo\n# title",
        "<html><body>\n<h2>The <b>first</b> one</h2><p>Words.</p><hr><p>No</p><h1>title</h1>",
    ],
)
def test_a_heading_that_opens_a_part_is_a_plain_title(read, tmp_path, script):
    slides = read(write_pdf(tmp_path / "a.pdf", COLOURS[:2]), script)
    assert [slide.title for slide in slides] == ["The first one", ""]


def test_a_page_is_divided_at_its_rules():
    parts = DeckScript.of("<html><p>A</p><hr><p>B</p><p>---</p><p>C</p>").fitted(3)
    assert parts == ["<html><p>A</p>", "<html><p>B</p>", "<html><p>C</p>"]


def test_a_word_script_is_divided_where_word_has_made_a_border_of_the_hyphens():
    ruled = '<w:pPr><w:pBdr><w:bottom w:val="single"/></w:pBdr></w:pPr>'
    body = "".join(f"<w:p>{ruled}<w:r><w:t>{text}</w:t></w:r></w:p>" for text in "AB")
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", f'<w:document xmlns:w="w">{body}<w:p/></w:document>')
    parts = DeckScript.of(decode_document(file.getvalue())).fitted(2)
    assert [[word[0] for word in written_words(part)] for part in parts] == [["A"], ["B"]]


def test_powerpoint_takes_its_pictures_from_the_pdf_beside_it(read, tmp_path):
    write_pdf(tmp_path / "deck.pdf", COLOURS[::-1])
    slides = read(write_powerpoint(tmp_path / "deck.pptx", ["First\vline\n\n  Second", "", "Go."]))
    assert colours(slides) == COLOURS[::-1]
    assert [slide[:3] for slide in slides] == [
        (1, "One", "First\nline\n\nSecond"),
        (3, "Two & <more>", ""),
        (4, "", "Go."),
    ]
    write_pdf(tmp_path / "deck.pdf", COLOURS[:2])
    with pytest.raises(AvttsError, match=r"shows 3 slides, but deck\.pdf has 2 pages"):
        read(tmp_path / "deck.pptx")


def test_without_a_pdf_or_libreoffice_it_says_how_to_export(read, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(libreoffice, "_USUAL_FOLDERS", ())
    with pytest.raises(AvttsError, match=r"Export the deck as deck\.pdf.*File, Export"):
        read(write_powerpoint(tmp_path / "deck.pptx"))


@pytest.fixture
def website():
    """The address of a server of our own, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_libreoffice_draws_the_visible_slides_and_nothing_they_link_to(read, tmp_path, website):
    need(shutil.which("soffice"), "LibreOffice")
    Image.new("RGB", (8, 8), "magenta").save(private := tmp_path / "private.png")
    Image.new("RGB", (8, 8), "yellow").save(own := io.BytesIO(), "png")

    def link(slide):
        for number, address in enumerate([None, f"{website[0]}/a.png", private.as_uri()]):
            shape = slide.shapes.add_picture(own, (1 + 2 * number) * 10**6, 3 * 10**6, 10**6)
            if address:
                blip = shape.element.find(f".//{qn('a:blip')}")
                blip.attrib.clear()
                blip.set(qn("r:link"), slide.part.relate_to(address, RELATIONSHIP_TYPE.IMAGE, True))

    slides = read(write_powerpoint(tmp_path / "deck.pptx", change=link))
    first = np.asarray(Image.open(slides[0].picture))
    assert colours(slides) == COLOURS and website[1] == []
    assert (first == (255, 255, 0)).all(axis=2).any() and not (first == (255, 0, 255)).all(
        axis=2
    ).any()


def test_libreoffice_is_given_no_document_that_could_hold_links(tmp_path):
    with zipfile.ZipFile(write_powerpoint(tmp_path / "a.pptx"), "a") as archive:
        archive.writestr("ppt/media/b.png", '<svg xmlns="http://www.w3.org/2000/svg"/>')
        archive.write(write_powerpoint(tmp_path / "inner.pptx"), "ppt/embeddings/c.bin")
    libreoffice.copy_without_links(tmp_path / "a.pptx", tmp_path / "copy.pptx")
    names = set(zipfile.ZipFile(tmp_path / "copy.pptx").namelist())
    assert "ppt/slides/slide1.xml" in names and not names & {
        "ppt/media/b.png",
        "ppt/embeddings/c.bin",
    }


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MOST_BYTES", "unpacks to over"),
        ("MOST_PARTS", "unpacks to over"),
        ("MOST_XML_BYTES", "MB of XML"),
        ("MOST_SLIDES", "over 2 slides"),
    ],
)
def test_a_deck_past_a_limit_is_refused(read, tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(AvttsError, match=message):
        read(write_powerpoint(tmp_path / "deck.pptx"))


def test_a_program_that_takes_too_long_is_ended():
    before = psutil.Process().children()
    with pytest.raises(TimeoutError):
        run_within(0.1, sys.executable, "-c", "import time; time.sleep(600)")
    assert set(psutil.Process().children()) <= set(before)


@pytest.mark.parametrize(
    ("name", "script", "message"),
    [
        ("a.pptx", None, "not a PowerPoint"),
        ("a.pdf", "Hello.", "not a PDF"),
        ("a.pdf", None, "Give a script"),
        ("a.png", "Hello.", r"Slide 1 \(a.png\) is damaged"),
        ("a.key", None, "Save it as .pptx or .pdf"),
    ],
)
def test_what_is_no_deck_is_named(read, tmp_path, name, script, message):
    (tmp_path / name).write_text("Nothing of the kind.")
    with pytest.raises(AvttsError, match=message):
        read(tmp_path / name, script)


def test_a_script_must_have_a_part_for_each_slide(read, tmp_path):
    with pytest.raises(AvttsError, match="3 slides, but the script has 2 parts"):
        read(write_pdf(tmp_path / "deck.pdf"), "One.\n---\nTwo.")
