import zipfile
from contextlib import suppress
from html import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avtts_frontend import TextError, read, read_document, written_words
from avtts_frontend.markup.transcripts import spoken_part

NAMESPACES = 'xmlns:w="urn:w" xmlns:m="urn:m"'
STYLES = f"""<w:styles {NAMESPACES}>
<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>
<w:style w:styleId="Key"><w:basedOn w:val="Answer"/></w:style>
<w:style w:styleId="Answer"><w:rPr><w:vanish/></w:rPr></w:style></w:styles>"""


def said(text):
    return " ".join(word.text for sentence in read(text) for word in sentence.words)


def run(text, format=""):
    return f"<w:r><w:rPr>{format}</w:rPr><w:t>{escape(text)}</w:t></w:r>"


def word_file(path, body, prolog=""):
    with zipfile.ZipFile(path, "w") as archive:
        document = f"{prolog}<w:document {NAMESPACES}><w:body>{body}</w:body></w:document>"
        archive.writestr("word/document.xml", document)
        archive.writestr("word/styles.xml", STYLES)
    return path


def test_a_word_document(tmp_path):
    x, two = "<m:r><m:t>x</m:t></m:r>", "<m:r><m:t>2</m:t></m:r>"
    body = f"""
    <w:p><w:pPr><w:pStyle w:val="Titre1"/></w:pPr>{run("Cells")}</w:p>
    <w:p>{run("It is ")}{run("ve", "<w:b/>")}{run("ry", "<w:b/>")}<w:del>{run(" bad")}</w:del>
    {run(" old", "<w:strike/>")}{run(" secret", "<w:vanish/>")}<w:ins>{run(" small")}</w:ins>
    {run(" <b> too", '<w:strike w:val="0"/>')}</w:p>
    <w:p><w:pPr><w:pStyle w:val="Answer"/></w:pPr>{run("Forty")}</w:p>
    <w:tbl><w:tr><w:tc><w:p>{run("1")}</w:p></w:tc>
    <w:tc><w:p>{run("000")}</w:p></w:tc></w:tr></w:tbl>
    <w:p><m:oMath><m:f><m:num><m:sSup><m:e>{x}</m:e><m:sup>{two}</m:sup></m:sSup></m:num>
    <m:den><m:rad><m:deg/><m:e>{two}</m:e></m:rad></m:den></m:f></m:oMath></w:p>"""
    text = read_document(word_file(tmp_path / "a.DOCX", body))
    assert said(text) == (
        "cells it is very small b too one zero zero zero x squared over the square root of two"
    )
    first, second, *_ = read(text)
    assert (first.heading, second.heading, second.words[2].emphasis) == (True, False, 1.5)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", b"Hello", "not a Word document"),
        ("a.docx", b"PK\3\4 cut short", "not a Word document"),
        ("a.pdf", b"%PDF-1.7 \0\xff", "is a PDF"),
        ("a.srt", b"Hello", "no cue"),
    ],
)
def test_other_files_are_refused(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(TextError, match=message):
        read_document(tmp_path / name)


def test_a_word_document_may_declare_no_entity(tmp_path):
    with pytest.raises(TextError, match="damaged"):
        read_document(word_file(tmp_path / "a.docx", "&a;", '<!DOCTYPE d [<!ENTITY a "b">]>'))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", "<p>Good\nmorning,<!-- not\n\nthis --> *Ann*</p>"),
        ("a.htm", "<html><header>Menu</header><main>Good morning, Ann</main>Legal</html>"),
        (
            "a.srt",
            "Film\n\n1\n0:00:01,0 --> 0:00:02,0\nGood\n\n2\n0:00:02,0 --> 0:00:03,0\nmorning, Ann",
        ),
        ("a.vtt", "WEBVTT\n\nNOTE\nhi\n\nx\n00:01.000 --> 00:02.000\nBO: Good morning, Ann\n"),
    ],
)
def test_files_give_one_sentence_of_their_words(tmp_path, name, content, ending):
    (tmp_path / name).write_bytes(content.replace("\n", ending).encode("utf-16"))
    (sentence,) = read(read_document(tmp_path / name))
    assert [word.text for word in sentence.words] == ["good", "morning", "ann"]


@pytest.mark.parametrize(
    ("transcript", "expected"),
    [
        ("[00:01] Ann: Hello. [music]\n[00:05] DR. LEE: Hi (laughs) there.", "hello hi there"),
        ("Speaker 1  0:03\nHello.\n\nSpeaker 2 (00:09):\nHi.", "hello hi"),
        ("0:00\nwe meet at\n0:04\n5:30 today", "we meet at five thirty today"),
        ("**Ann:** Hello.\nNote: this (too) is said.", "hello note this too is said"),
    ],
)
def test_transcripts(transcript, expected):
    assert len(spoken_part(transcript)) == len(transcript)
    assert said(spoken_part(transcript)) == expected


FILLING = st.lists(
    st.sampled_from([*"$`*[]<>&\\|#", "\n", "\n\n", " ", "secret", "<p>"]), max_size=12
)
HIDING = ["<!-- {} -->", "<style>{}</style>", "<del>{}</del>", "<span hidden>{}</span>"]


@given(FILLING.map("".join), st.sampled_from(HIDING), st.sampled_from(["", "<html>", "# ", "| "]))
def test_hidden_text_is_never_said_or_shown(filling, hiding, opening):
    text = f"{opening}One {hiding.format(f'secret {filling} secret')} two"
    assert said(text) == "one two"
    assert [word.text for word in written_words(text)] == ["One", "two"]


MARKUP = r"""$ $$ \( \) \[ \] ` ``` ~~ ** [ ]( ) | <!-- --> <b> </b> <code> </code>
    <pre> </pre> <td>
    <sup> </sup> <math> </math> <p> &amp; &#0; [pause] <break/> \frac \sqrt \sum \text{
    \begin{cases} \end{cases} \\ \mathbb \not \ce{ \vec \textbf{
    \item { } ^ _ & = - ! ' , . x f( 2
    3.5 sin ² ₁ ∑ ∈ √ é я 東 ( --> 00:01.000"""


@settings(max_examples=500)
@given(
    st.sampled_from(["{}", "${}$", "$${}$$", "`{}`", "<html>{}", "WEBVTT\n\n{}"]),
    st.lists(st.sampled_from([*MARKUP.split(), " ", " ", "\n"]), max_size=12).map("".join),
)
def test_any_markup_is_read_or_refused(frame, markup):
    text = frame.format(markup)
    with suppress(TextError):
        words = [word for sentence in read(text, skip=True) for word in sentence.words]
        assert all(word.phones and 0 <= word.span[0] < word.span[1] <= len(text) for word in words)
        assert [word.span[0] for word in words] == sorted(word.span[0] for word in words)
        assert all(word.span[0] < word.span[1] <= len(text) for word in written_words(text))


@given(st.characters(min_codepoint=0x2200, max_codepoint=0x22FF), st.sampled_from(["{}", "${}$"]))
def test_no_mathematical_sign_is_dropped(sign, frame):
    assert len(said(frame.format(f"x {sign} y")).split()) > 2


@pytest.mark.parametrize(
    "text",
    [
        "<style>.a, b{display: none}</style>One <span class='b a'>secret</span> two",
        "<html><p class=c3>secret<p>One two<style>.c3{text-decoration:line-through}</style>",
        "<html><style>.quiz p{display:none}</style><p>One<div class=quiz><p>secret</div><p>two",
        "<html><style>.a .b{display:none}</style><body class=a><main>One <i class=b>secret</i> two",
        "<html><style>.t.on{display:block}.t{display:none}</style><p class='t on'>One two</p>",
        "<html><style>@media print{.a{display:none}}body{display:none}</style><p class=a>One two",
        "<html><style>#k{visibility:hidden}</style><p>One two<p id=k>secret</p>",
        "One <span style='font-size:0'>secret</span><i style='opacity: 0'>secret</i> two",
        "<html><div style='font-size:0'><p style='opacity:0;transform:none'>One two</p></div>",
        "<html><div>One <span hidden>secret</div> two",
        "One <span data-x hidden>secret</span> two <span style='display:none'>secret",
        "One <div hidden><!-- </div> -->secret</div> two",
        "<html>One<ul><li hidden>secret<ul><li>secret</ul>secret</ul>two",
        "<html><div hidden><main>secret</main></div><main hidden>secret</main><main>One two</main>",
        "<html><pre>One<!-- secret --><b hidden>secret</b></pre><code>two<!-- secret --></code>",
        "$$1 <!-- secret --> % secret\n$$ two",
        "One two\n\n<think>secret\n\nsecret",
        "<!-- secret -->\n---\nmy key: secret\n---\nOne two",
        "One\n\n%%\nsecret\n\nsecret\n%%\n{/* secret\n\nsecret */} two",
        "One {--secret--} {>>secret<<} s̶e̶c̶r̶e̶t̶ ~~secret ~~ <?php secret ?> two",
        "<speak>One <del>secret</del> two</speak>",
        r"\documentclass{a}\begin{document}One \iffalse secret \fi two\end{document} secret",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nOne two\n \nNOTE secret\n",
    ],
)
def test_ways_of_hiding(text):
    assert said(text) == "one two"
    assert "secret" not in str(list(written_words(text)))


def test_hidden_text_between_dollar_signs():
    assert "secret" not in said("From $5 <!-- secret --> or $6 <b hidden>secret</b> to x$ each")


def test_a_macro_that_never_ends_is_refused():
    with pytest.raises(TextError, match="expands too far"):
        said(r"\def\a{\a\a} $\a$")


def test_word_lists_are_numbered_and_styles_inherit(tmp_path):
    def item(text, level=0, number=1):
        listed = f'<w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'
        return f"<w:p><w:pPr>{listed}</w:pPr>{run(text)}</w:p>"

    hidden = f'<w:p><w:pPr><w:pStyle w:val="Key"/></w:pPr>{run("secret")}</w:p>'
    body = item("Mix") + item("Flour", 1) + item("Salt", 1) + item("Bake") + item("Stir", 0, 2)
    path = word_file(tmp_path / "a.docx", body + hidden + item("Eat", 0, 0))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(
            "word/numbering.xml",
            f"""<w:numbering {NAMESPACES}><w:abstractNum w:abstractNumId="7">
            <w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/><w:lvlText w:val="%1."/></w:lvl>
            <w:lvl w:ilvl="1"><w:numFmt w:val="lowerLetter"/><w:lvlText w:val="%2)"/></w:lvl>
            </w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>
            <w:num w:numId="2"><w:abstractNumId w:val="7"/><w:lvlOverride w:ilvl="0">
            <w:startOverride w:val="1"/></w:lvlOverride></w:num></w:numbering>""",
        )
    assert said(read_document(path)) == "one mix a flour b salt two bake one stir eat"
