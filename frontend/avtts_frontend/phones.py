"""The phone set: ARPAbet and a pause, with the articulation and viseme of each."""

from typing import NamedTuple

SILENCE = "SIL"


class Articulation(NamedTuple):
    manner: str
    place: str
    voiced: bool
    viseme: str


# Phones that colour their neighbours alike stand close together.
_TABLE = """
    SIL pause     none         - sil
    HH  fricative glottal      - kk
    K   stop      velar        - kk
    G   stop      velar        + kk
    NG  nasal     velar        + nn
    N   nasal     alveolar     + nn
    D   stop      alveolar     + DD
    T   stop      alveolar     - DD
    S   fricative alveolar     - SS
    Z   fricative alveolar     + SS
    ZH  fricative postalveolar + CH
    SH  fricative postalveolar - CH
    CH  affricate postalveolar - CH
    JH  affricate postalveolar + CH
    DH  fricative dental       + TH
    TH  fricative dental       - TH
    F   fricative labiodental  - FF
    V   fricative labiodental  + FF
    P   stop      bilabial     - PP
    B   stop      bilabial     + PP
    M   nasal     bilabial     + PP
    W   glide     round        + ou
    L   liquid    lateral      + nn
    R   liquid    rhotic       + RR
    ER  vowel     rhotic       + RR
    UW  vowel     round        + ou
    UH  vowel     round        + ou
    OW  diphthong round        + oh
    OY  diphthong round        + oh
    AO  vowel     round        + oh
    AA  vowel     open         + aa
    AW  diphthong open         + aa
    AY  diphthong open         + aa
    AE  vowel     open         + aa
    AH  vowel     central      + aa
    EH  vowel     central      + E
    IH  vowel     front        + ih
    EY  diphthong front        + E
    IY  vowel     front        + ih
    Y   glide     front        + ih
"""

ARTICULATION = {
    phone: Articulation(manner, place, voicing == "+", viseme)
    for phone, manner, place, voicing, viseme in map(str.split, _TABLE.strip().splitlines())
}
PHONES = tuple(ARTICULATION)
"""Every phone, without stress. A phone's number is its place here; the pause is 0."""
PHONE_NUMBERS = {phone: number for number, phone in enumerate(PHONES)}
VOWELS = frozenset(p for p, a in ARTICULATION.items() if a.manner in ("vowel", "diphthong"))
VISEMES = tuple("sil PP FF TH DD kk CH SS nn RR aa E ih oh ou".split())  # noqa: SIM905


def bare(phone: str) -> str:
    """A phone without its stress digit."""
    return phone.rstrip("012")


def viseme(phone: str) -> str:
    """The one of the 15 common visemes that shows a phone."""
    return ARTICULATION[bare(phone)].viseme
