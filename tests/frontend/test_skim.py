"""A skim meets all that reading would."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from avtts_frontend import TextError, read
from avtts_frontend.reading import skim

PARTS = [
    *["a", "Dr.", "$3.50", "你好", "(你好)", "\ufffd", "😀", "Привет", "x^2", r"$\frac{a}{b}$"],
    *["**", "`", "```", "|", "&", "&amp;", "[a](b)", "<b>"],
    *["\n", "\n\n", "[pause 2s]", '<break time="1s"/>', '<break time="x"/>', "<s>", "</s>"],
    *['<phoneme ph="q!">a</phoneme>', '<say-as interpret-as="characters">好</say-as>', "<sub>"],
]
TEXTS = st.tuples(
    st.sampled_from(["Go {}", "<speak>Go {}</speak>"]), st.lists(st.sampled_from(PARTS), max_size=8)
)


def outcome(pauses):
    notices = []
    try:
        return sum(pauses(notices.append)), notices
    except TextError as error:
        return str(error), error.span


@pytest.mark.parametrize("skip", [False, True])
@settings(max_examples=300)
@given(TEXTS)
def test_it_has_the_same_faults_notices_and_breaks(skip, parts):
    text = parts[0].format(" ".join(parts[1]))

    def whole(notify):
        sentences = read(text, notify=notify, skip=skip)
        return (s.pause_before + sum(p.pause or 0 for p in s.phrases) for s in sentences)

    def skimmed(notify):
        return (token.value for token in skim(text, None, notify, skip) if token.kind == "pause")

    assert outcome(skimmed) == outcome(whole)
