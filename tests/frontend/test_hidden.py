"""What a document's own tools would hide: chunks, divs, link comments and styled text."""

import pytest

from avtts_frontend import Reader, TextError, read, read_document, written_words
from avtts_frontend.documents import decode_document

LONG = "It rains, so we wait.\n\n" * 40
SETUP = (
    "```{r setup, include=FALSE}\nknitr::opts_chunk$set(\n  fig.dim = c(4, 3),\n  echo = F)\n```\n"
)


def said(sentences):
    return " ".join(word.text for sentence in sentences for word in sentence.words)


def in_pieces(text, size):
    reader = Reader()
    pieces = (text[at : at + size] for at in range(0, len(text), size))
    return [*(sentence for piece in pieces for sentence in reader.feed(piece)), *reader.flush()]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "hidden",
    [
        "```{r setup, include=FALSE}\nsecret, secret. secret\n\nsecret\n```",
        "``` {python echo = F, fig.cap='y ~ x'}\nsecret\n```",
        "```{r, echo=params$answers}\nsecret\n```",
        "```{r}\n#| label: secret\n#| echo: false\nsecret\n```",
        "```{ojs}\n//| include: false\nsecret\n```",
        "```{comment}\nsecret\n```",
        "```{code-cell} python\n:tags: [remove-input]\nsecret\n```",
        SETUP + "```{r}\nsecret\n```",
        "[//]: # (secret, secret.\nsecret, secret.\n- secret)",
        "[//]: # (secret (secret)\nsecret, secret.\n\nsecret.)",
        "[//]: # (secret :) secret,\nsecret.)",
        "[//]: #(secret) secret",
        '[comment]: <> "secret,\nsecret."',
        "[comment]: # 'it's a secret,\nsecret.'",
        '[//]: #\n  "secret, secret.\nsecret"',
        "[secret, secret.\nsecret]: #",
        "> [//]: # (secret,\n> secret)",
        "- [//]: # (secret,\n  secret)",
        "[//]: # secret, secret",
        "::: {.content-hidden}\nsecret, secret.\n\n::: tip\nsecret\n:::\nsecret.\n:::",
        "::: hidden\nsecret, secret.\n\n:::",
        "<style>.key {display: none}</style>\n\n::: {#a .key}\nsecret.\n:::",
        '[secret, secret. secret]{.big style="display: none"}',
    ],
)
def test_hidden_blocks(hidden, newline):
    text = f"One.\n\n{hidden}\nTwo (three).".replace("\n", newline)
    assert said(read(text)) == said(in_pieces(text, 1)) == "one two three"
    assert [word.text for word in written_words(text)] == ["One.", "Two", "(three)."]


@pytest.mark.parametrize(
    "text",
    [
        "```{r}\nshown\n```",
        "```{r}\n#| label: secret\nshown\n```",
        "```{r eval=FALSE, echo=TRUE}\nshown\n```",
        "```{r}\n# opts_chunk$set(echo=FALSE)\n```\n```{r}\nshown\n```",
        SETUP + "```{r echo=TRUE}\nshown\n```",
        SETUP + "```r\nshown\n```",
        "```\n[//]: # (shown)\n```",
        '[//]: #\n"Shown," she said.',
        "[Ann]: #shown is the tag",
        "::: {.callout-tip title='secret'}\n[shown]{.secret}\n:::",
    ],
)
def test_what_only_looks_hidden_is_said(text):
    assert "shown" in said(read(text)) and "secret" not in said(read(text))


@pytest.mark.parametrize("start", [SETUP, "---\ntitle: A\nexecute:\n  echo: false\n---\n"])
def test_a_documents_default_lasts(start):
    text = start + LONG + "```{r}\n" + "secret, secret.\n" * 60 + "```\nEnd."
    assert said(read(text)) == said(in_pieces(text, 7)) == said(read(LONG)) + " end"


def test_a_link_comment_that_is_never_closed_is_refused():
    with pytest.raises(TextError, match=r"line 2, column 1: this comment is never closed.* \)"):
        list(read("One.\n[//]: # (secret\nsecret\n\nTwo (three)"))


@pytest.fixture
def site(tmp_path):
    (tmp_path / "css").mkdir()
    (tmp_path / "week1").mkdir()
    (tmp_path / "css/my keys.css").write_text(
        "@import 'all.css'; .key {\n display: none }", "utf-16"
    )
    (tmp_path / "css/all.css").write_text("/* */ @import url(my%20keys.css);\np {color: red}")
    return tmp_path


def page(site, head, name="a.html"):
    (path := site / "week1" / name).write_text(f"{head}\n\n<p>One <b class=key>secret</b> two</p>")
    return path


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    "head",
    [
        '<link rel="stylesheet" href="../css/my%20keys.css?v=2">',
        "<LINK HREF=/css/all.css REL=StyleSheet media='screen, print' />",
        "<style>@import '../css/all.css';</style>",
        '<link rel="stylesheet" href="{site}/css/all.css">',
    ],
)
def test_a_linked_style_sheet_hides_text(site, head, name):
    text = read_document(page(site, head.replace("{site}", site.as_uri()), name))
    assert said(read(text)) == "one two"
    assert text.count("\n") == 2 and "red" not in text


@pytest.mark.parametrize(
    "head",
    [
        '<link rel="stylesheet" href="../css/all.css" media="print">',
        '<link rel="alternate stylesheet" href="../css/all.css">',
        '<!-- <link rel="stylesheet" href="../css/all.css"> -->',
        '<link rel="stylesheet" href="//example.org/css/all.css">',
        '<link rel="stylesheet" href="missing.css"><link rel="stylesheet" href="../css">',
        '<link rel="stylesheet" href="../css/all.css"><style>.key {display: inline}</style>',
    ],
)
def test_a_sheet_that_does_not_apply_hides_nothing(site, head):
    assert said(read(read_document(page(site, head)))) == "one secret two"


def test_a_link_in_code_or_in_an_upload_is_not_followed(site):
    link = f'<link rel="stylesheet" href="{site.as_uri()}/css/all.css">'
    path = page(site, f"`{link}`\n\n```html\n{link}\n```", "a.md")
    assert read_document(path) == path.read_text()
    assert "secret" in said(read(decode_document(page(site, link).read_bytes(), str(path))))
