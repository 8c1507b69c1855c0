import pytest

from avtts_frontend import TextError, decode, place


@pytest.mark.parametrize("text", ["", "£5", "é", "It’s “naïve”\xa0— so\xadft…\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_utf_16_in_its_other_forms():
    assert decode("\ufeffCafé".encode("utf-16-be")) == decode("Café".encode("utf-16-le")) == "Café"


@pytest.mark.parametrize("data", [b"PK\x03\x04\x14\x00\x00\x00\x08\x00", b"Some\0 text."])
def test_other_files_are_refused(data):
    with pytest.raises(TextError, match="not plain text"):
        decode(data)


def test_place():
    assert place("ab\r\ncd\ref\ngh", 11) == "line 4, column 2"
