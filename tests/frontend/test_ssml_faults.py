"""A fault in SSML points at all of what is wrong."""

import pytest

from avtts_frontend import TextError, read


@pytest.mark.parametrize(
    ("text", "culprit"),
    [
        ("<speak>It is <emphasis>so good.</speak>", "<emphasis>"),
        ("<speak>It is <emphasis>so</emphasys> good.</speak>", "</emphasys>"),
        ('<speak>Wait <break time="1s"> here.</speak>', '<break time="1s">'),
        ("<speak>It never ends.", "<speak>"),
        ("<speak>Wait <break time=1s/> here.</speak>", "<break time=1s/>"),
        ("<speak>Wait <break time=“1s”/> here.</speak>", "<break time=“1s”/>"),
        ('<speak>Wait <break time="soon"/> here.</speak>', '<break time="soon"/>'),
        ('<speak>Go <prosody rate="quick">now</prosody>.</speak>', '<prosody rate="quick">'),
        ("<speak>Salt & pepper.</speak>", "&"),
        ("<speak>AT&T is here.</speak>", "&T"),
        ("<speak>So 1 < 2.</speak>", "<"),
        ("<speak>A&nbsp;gap.</speak>", "&nbsp;"),
        ("<speak>One.</speak> Two.", "Two."),
    ],
)
def test_the_span_is_the_tag_or_the_sign_at_fault(text, culprit):
    with pytest.raises(TextError) as raised:
        list(read(text))
    assert text[slice(*raised.value.span)] == culprit
