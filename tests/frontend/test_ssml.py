import pytest

from avtts_frontend import Mark, TextError, read


def sentences(body):
    return list(read(f"<speak>{body}</speak>"))


def words(body):
    return [word for sentence in sentences(body) for word in sentence.words]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<say-as interpret-as="characters">Cat-2</say-as>', "c a t dash two"),
        ('<say-as interpret-as="digits">120</say-as>', "one two zero"),
        ('<say-as interpret-as="cardinal">1900</say-as>', "one thousand nine hundred"),
        ('<say-as interpret-as="ordinal">XII</say-as>', "twelfth"),
        ('<say-as interpret-as="fraction">2+1/3</say-as>', "two and a third"),
        ('<say-as interpret-as="telephone">5550147</say-as>', "five five five zero one four seven"),
        ('<say-as interpret-as="date" format="dm">3/4</say-as>', "the third of april"),
        ('<say-as interpret-as="date">19990304</say-as>', "march fourth nineteen ninety nine"),
        ('<say-as interpret-as="time">2:30pm</say-as>', "two thirty p m"),
        ('<sub alias="Yes. Go on">ok</sub> now', "yes go on now"),
        ('<sub alias="route 66">Москва</sub>\'s end', "route sixty six's end"),
        (
            'Dr. <mark name="m"/>Lee has $5 <mark name="n"/>million',
            "doctor lee has five million dollars",
        ),
        ("R&amp;D &#x41;nd <![CDATA[a < b]]> <!-- not --> *so*", "r and d and a is less than b so"),
    ],
)
def test_words(body, expected):
    assert " ".join(word.text for word in words(body)) == expected


@pytest.mark.parametrize(
    "attributes",
    [
        'alphabet="ipa" ph="təˈmɑːtəʊ"',
        'ph="tə.ˈmɑ.toʊ"',
        'alphabet="x-sampa" ph="t@&quot;mA:toU"',
        'alphabet="sapi" ph="t ax - m aa 1 - t ow"',
        'alphabet="x-arpabet" ph="t ah0 m aa1 t ow0"',
        'alphabet="cmu-arpabet" ph="T AH M AA1 T OW"',
    ],
)
def test_phoneme(attributes):
    (word,) = words(f"<phoneme {attributes}>tomato</phoneme>")
    assert (word.text, " ".join(word.phones), word.variants) == ("tomato", "T AH0 M AA1 T OW0", ())


def test_spans_count_characters_of_the_document():
    text = (
        '\n<?xml version="1.0"?>\r\n<speak>😀 é\r\ncaf&#233; &amp; <sub alias="x y">Z</sub></speak>'
    )
    spans = [text[slice(*word.span)] for sentence in read(text) for word in sentence.words]
    assert spans == ["é", "caf&#233;", "&amp;", "Z", "Z"]


def test_breaks():
    first, second = sentences(
        '<break time="1s"/>One<break time="250ms"/>two, <break strength="none"/>three?'
        '<break time="1.5s"/><break time="500ms"/> Four'
    )
    assert first.pause_before == 1
    assert [phrase.pause for phrase in first.phrases] == [0.25, 0, 2]
    assert (first.phrases[-1].kind, second.phrases[0].pause) == ("question", None)


def test_paragraphs_and_sentences():
    found = sentences("<p><s>One</s><s>Two</s></p><p>Three</p>")
    assert [sentence.ends_paragraph for sentence in found] == [False, True, True]


def test_a_nested_rate_is_relative_to_the_default():
    body = 'a <prosody rate="50%">b <prosody rate="+50%">c</prosody> d</prosody>'
    body += ' <prosody rate="fast">e</prosody>'
    assert [word.rate for word in words(body)] == [1, 0.5, 1.5, 0.5, 1.25]


@pytest.mark.parametrize(
    ("tag", "field", "value"),
    [
        ('prosody pitch="+2st"', "pitch", 2),
        ('prosody pitch="-50%"', "pitch", -12),
        ('prosody pitch="+0Hz"', "pitch", 0),
        ('prosody pitch="x-high"', "pitch", 4),
        ('prosody volume="-6dB"', "volume", -6),
        ('prosody volume="50"', "volume", -6.02),
        ('prosody volume="silent"', "volume", -120),
        ("emphasis", "emphasis", 1),
        ('emphasis level="reduced"', "emphasis", -1),
    ],
)
def test_styles_last_as_long_as_their_tags(tag, field, value):
    found = words(f"one <{tag}>two</{tag.split()[0]}> three")
    assert [getattr(word, field) for word in found] == pytest.approx([0, value, 0], abs=0.01)


def test_what_cannot_be_followed_is_said_with_one_notice():
    notices = []
    text = (
        '<speak><voice name="a">One <lang xml:lang="en-GB">two</lang></voice><voice name="b">'
        '<say-as interpret-as="song">3</say-as><audio src="a.mp3">four</audio></voice></speak>'
    )
    found = [word.text for s in read(text, notify=notices.append) for word in s.words]
    assert found == ["one", "two", "three", "four"]
    (notice,) = notices
    assert '<voice>, <say-as interpret-as="song">, <audio>.' in notice.message


@pytest.mark.parametrize(("role", "vowel"), [("amazon:VB", "IY1"), ("amazon:VBD", "EH1")])
def test_a_role_chooses_a_homograph(role, vowel):
    assert words(f'I <w role="{role}">read</w>')[1].phones == ("R", vowel, "D")


@pytest.mark.parametrize(
    ("markup", "seconds"),
    [
        ("[pause]", 0.7),
        ("[Pause 2s]", 2),
        ("[pause: 250 ms]", 0.25),
        ("[pause for 1.5 seconds]", 1.5),
        ("<break/>", 0.4),
        ('<break time="3s">', 3),
    ],
)
def test_pauses_in_plain_text(markup, seconds):
    (sentence,) = read(f"One {markup} two")
    assert [(len(p.words), p.pause) for p in sentence.phrases] == [(1, seconds), (1, None)]


def test_marks():
    first, second = sentences('One <mark name="a"/>two. <mark name="b"/>Three.<mark name="c"/>')
    assert (first.marks, second.marks) == ((Mark("a", 1),), (Mark("b", 0), Mark("c", 1)))


def test_directions_keep_their_places_in_a_long_document():
    found = sentences('go <mark name="m"/><sub alias="far">away now</sub> ' * 400)
    assert [word.text for sentence in found for word in sentence.words] == ["go", "far"] * 400
    assert [s.words[mark.word].text for s in found for mark in s.marks] == ["far"] * 400


def test_a_crowd_of_tags_changes_nothing():
    body = '<mark name="m"/>' * 1999 + '<sub alias="one two three">x</sub>' * 2
    assert [word.text for word in words(body)] == ["one", "two", "three"] * 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<speak>Hi\n  <mark/></speak>", "line 2, column 3: <mark> needs name"),
        ("<speak>é <s>Hi</speak>", "line 1, column 17: mismatched tag. Close the <s>"),
        ("<speak>Hi", "Close the <speak>"),
        ("<speak>Tom & Jerry</speak>", "line 1, column 13.*&amp;"),
        ("<speak>Hi</speak> there", "inside one <speak>"),
        ("<speak>&nbsp;</speak>", "Entities are refused"),
        ('<!DOCTYPE speak [<!ENTITY a "b">]><speak>&a;</speak>', "entities and other"),
        ('<!DOCTYPE speak SYSTEM "a.dtd"><speak>&a;</speak>', "Entities are refused"),
        ('<speak><break time="soon"/></speak>', 'cannot last "soon"'),
        ('<speak><break time="61s"/></speak>', "up to 60 s"),
        ('<speak><prosody rate="quick">a</prosody></speak>', 'rate "quick"'),
        ('<speak><prosody pitch="up">a</prosody></speak>', 'pitch "up"'),
        ('<speak>a <phoneme ph="QQ1">a</phoneme></speak>', 'column 10: "QQ1"'),
        ('<speak><phoneme ph="ʘa">a</phoneme></speak>', '"ʘ" is not an IPA'),
        ("<speak><sub>a</sub></speak>", "needs alias"),
        ("<speak>" + "<s>" * 200, "nested"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(TextError, match=message):
        list(read(text))
