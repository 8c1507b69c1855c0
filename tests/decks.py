"""Small decks whose slides are known by their colours."""

import pptx
from PIL import Image
from pptx.dml.color import RGBColor

COLOURS = [(200, 30, 40), (20, 150, 70), (30, 60, 210)]
NOTES = ["Pay me.", "", "Buy a map, Bob."]
SCRIPT = "\n---\n".join(NOTES)


def pages(colours=COLOURS):
    return [Image.new("RGB", (320, 180), colour) for colour in colours]


def write_pdf(path, colours=COLOURS):
    first, *others = (page.convert("P", palette=Image.Palette.ADAPTIVE) for page in pages(colours))
    first.save(path, "pdf", save_all=True, append_images=others)
    return path


def write_pictures(folder):
    folder.mkdir()
    for name, page in zip(["Slide2.PNG", "slide9.bmp", "slide10.png"], pages(), strict=True):
        page.save(folder / name)
    (folder / "._slide1.png").write_text("What macOS leaves.")
    return folder


def write_powerpoint(path, notes=NOTES, change=lambda slide: None):
    """Its second slide, of four, is hidden."""
    deck = pptx.Presentation()
    deck.slide_width = deck.slide_height * 16 // 9
    slides = list(zip(["One", "Two & <more>", ""], COLOURS, notes, strict=True))
    slides.insert(1, ("Hidden", (0, 0, 0), "Never say this."))
    for title, colour, words in slides:
        slide = deck.slides.add_slide(deck.slide_layouts[5])
        slide.shapes.title.text = title
        slide.background.fill.solid()
        slide.background.fill.fore_color.rgb = RGBColor(*colour)
        if words:
            slide.notes_slide.notes_text_frame.text = words
    deck.slides[1].element.set("show", "0")
    change(deck.slides[0])
    deck.save(path)
    return path
