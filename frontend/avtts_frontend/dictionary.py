"""The pronouncing dictionary: gruut's American English lexicon, in ARPAbet."""

import sqlite3
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from avtts_frontend.records import Pronunciation

IPA = dict(
    pair.split(":")
    for pair in """ɑ:AA æ:AE ə:AH ʌ:AH ɔ:AO aʊ:AW aɪ:AY ɛ:EH ɚ:ER eɪ:EY ɪ:IH i:IY oʊ:OW ɔɪ:OY ʊ:UH u:UW
b:B t͡ʃ:CH d:D ð:DH f:F ɡ:G h:HH d͡ʒ:JH k:K l:L m:M n:N ŋ:NG p:P ɹ:R s:S ʃ:SH t:T θ:TH v:V w:W j:Y z:Z ʒ:ZH""".split()
)
_PHONE = {
    mark + ipa: phone + digit * (phone[0] in "AEIOU")
    for ipa, phone in IPA.items()
    for mark, digit in (("", "0"), ("ˈ", "1"), ("ˌ", "2"))
}


def package_file(package: str, name: str) -> Path:
    """A data file of an installed package, found without importing the package."""
    spec = find_spec(package)
    assert spec and spec.origin
    return Path(spec.origin).parent / name


@cache
def _table() -> dict:
    db = sqlite3.connect(
        package_file("gruut_lang_en", "lexicon.db").as_uri() + "?immutable=1", uri=True
    )
    table = {}
    for w, p, r in db.execute("SELECT word, phonemes, role FROM word_phonemes"):
        table.setdefault(w, []).append((p, r))
    return table


@lru_cache(maxsize=1 << 16)
def entries(word: str) -> tuple[tuple[Pronunciation, str], ...]:
    return tuple((tuple(_PHONE[s] for s in p.split()), r[6:]) for p, r in _table().get(word, ()))
