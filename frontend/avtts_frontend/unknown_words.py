"""Phones for words that the dictionary lacks: stems and affixes, compounds, and then a guess."""

import re
from collections.abc import Iterator
from functools import lru_cache

from avtts_frontend.characters import plain_letters
from avtts_frontend.dictionary import entries
from avtts_frontend.notation import demoted
from avtts_frontend.phones import ARTICULATION, bare
from avtts_frontend.records import Pronunciation
from avtts_frontend.vocabulary import SHORT_WORDS, table

_SIBILANTS = ("S", "Z", "SH", "ZH", "CH", "JH")
_CLITICS = table("s s, d ed, ll AH0 L, ve AH0 V, re ER0, m M, t T, n AH0 N, em AH0 M, er ER0")
# Suffixes that leave the stem as it was. "s" and "ed" take their sound from it.
_SUFFIXES = table("""s s, es s, ed ed, ing IH0 NG, er ER0, est IH0 S T, ly L IY0, ness N AH0 S,
    less L AH0 S, ful F AH0 L, ment M AH0 N T, able AH0 B AH0 L, ably AH0 B L IY0, ish IH0 SH,
    ability AH0 B IH1 L IH0 T IY0, ism IH2 Z AH0 M, ist IH0 S T, ize AY2 Z, ise AY2 Z,
    ization AH0 Z EY1 SH AH0 N, hood HH UH2 D, ship SH IH2 P, like L AY2 K, wise W AY2 Z,
    ward W ER0 D, dom D AH0 M, esque EH1 S K, ify AH0 F AY2, y IY0, ville V IH2 L""")
_INFLECTIONS = ("s", "es", "ed", "ing", "ly", "ness", "er", "est")
_PREFIXES = table("""un AH2 N, re R IY0, non N AA2 N, pre P R IY2, de D IY2, dis D IH0 S, co K OW2,
    mis M IH2 S, anti AE2 N T IY0, over OW2 V ER0, under AH2 N D ER0, sub S AH2 B, out AW2 T,
    super S UW2 P ER0, hyper HH AY2 P ER0, inter IH2 N T ER0, intra IH2 N T R AH0, post P OW2 S T,
    multi M AH2 L T IY0, semi S EH2 M IY0, micro M AY2 K R OW0, macro M AE2 K R OW0, bio B AY2 OW0,
    nano N AE2 N OW0, mega M EH2 G AH0, giga G IH2 G AH0, tera T EH2 R AH0, kilo K IH2 L AH0,
    milli M IH2 L IH0, mini M IH2 N IY0, ultra AH2 L T R AH0, auto AO2 T OW0, geo JH IY2 OW0,
    eco IY2 K OW0, neo N IY2 OW0, neuro N UH2 R OW0, cyber S AY2 B ER0, crypto K R IH2 P T OW0,
    pseudo S UW2 D OW0, meta M EH2 T AH0, poly P AA2 L IY0, mono M AA2 N OW0, tele T EH2 L AH0,
    photo F OW2 T OW0, electro IH0 L EH2 K T R OW0, hydro HH AY2 D R OW0, thermo TH ER2 M OW0,
    trans T R AE2 N Z, astro AE2 S T R OW0, proto P R OW2 T OW0, tri T R AY2""")
# The stems that tell a drug's class, which also set its stress.
_DRUG_STEMS = table("""prazole P R AH0 Z OW2 L, conazole K AA1 N AH0 Z OW2 L,
    statin S T AE1 T AH0 N, mycin M AY1 S AH0 N, cillin S IH1 L AH0 N, cycline S AY1 K L IY2 N,
    floxacin F L AA1 K S AH0 S AH0 N, dipine D AH0 P IY2 N, zepam Z AH0 P AE2 M, pril P R IH2 L,
    lol L AO2 L, mab M AE2 B, nib N IH2 B, vir V IH2 R, glutide G L UW1 T AY2 D,
    gliptin G L IH1 P T AH0 N, triptan T R IH1 P T AE2 N, tidine T AH0 D IY2 N,
    sartan S AA1 R T AH0 N""")
# Spellings to try in the dictionary: British ones, "runnin'", and "sooo".
_RESPELLINGS = (
    (r"(?<=...)our", "or"),
    (r"(?<=..[iy])s(?=e|ing|ation|able)", "z"),
    (r"(?<=..[tb])re(?=s?$)", "er"),
    (r"(?<=...)ll(?=ed|ing|er|or)", "l"),
    (r"(?<=.)[ao]e(?=..)", "e"),
    (r"(?<=..)in'$", "ing"),
    (r"(.)\1\1+", r"\1"),
    (r"(.)\1\1+", r"\1\1"),
)
# How English speakers sound some accented letters, in spellings that the model knows.
_ACCENTED = str.maketrans(table("ñ ny, ç ss, š sh, ş sh, ș sh, č ch, ć ch, ž zh, ř rzh, ł w, ț ts"))
_MAX_AFFIXES = 3


def with_ending(stem: Pronunciation, ending: str) -> Pronunciation:
    """A stem with "s", "ed", or phones after it. Of two primary stresses, the later wins."""
    last = bare(stem[-1])
    voiced = ARTICULATION[last].voiced
    if ending == "s":
        ending = "IH0 Z" if last in _SIBILANTS else "Z" if voiced else "S"
    elif ending == "ed":
        ending = "IH0 D" if last in ("T", "D") else "D" if voiced else "T"
    phones = tuple(ending.split())
    return (demoted(stem) if "1" in ending else stem) + phones[phones[0] == last == "L" :]


def letter_name(letter: str) -> Pronunciation:
    """The name of a letter from a to z."""
    return ("EY1",) if letter == "a" else entries(letter)[0].phones


@lru_cache(maxsize=1 << 14)
def sound_out(word: str) -> Pronunciation:
    """The usual phones of any word of Latin letters and apostrophes, in lower case."""
    if found := entries(word):
        return found[0].phones
    host, _, clitic = word.rpartition("'")
    if host.strip("'") and clitic in _CLITICS:
        return with_ending(sound_out(host), _CLITICS[clitic])
    if not word.isascii():
        return _accented(word)
    letters = word.replace("'", "")
    if not re.search("[aeiouy]", letters) and not _respelled(word):
        return _spelled(letters)
    return (
        _respelled(word)
        or _derived(letters, _MAX_AFFIXES)
        or _drug(letters)
        or _compound(letters)
        or _guessed(letters)
    )


def is_derived(word: str) -> bool:
    """Whether a word in lower case is made of known words and affixes."""
    return bool(_derived(word, _MAX_AFFIXES) or _compound(word))


def inflected(word: str) -> Pronunciation:
    """The phones of a dictionary word with a regular ending, or none."""
    for suffix in _INFLECTIONS:
        if word.endswith(suffix) and len(word) > len(suffix) + 2:
            for stem in _stems(word[: -len(suffix)], suffix):
                if _is_word(stem) and entries(stem):
                    return _derived(word, 1)
    return ()


def is_guessed(word: str) -> bool:
    """Whether the sound of a word in lower case comes from more than a regular ending."""
    host, _, clitic = word.rpartition("'")
    word = host if host and clitic in _CLITICS and not entries(word) else word
    return not (
        entries(word) or entries(plain_letters(word)) or inflected(word) or _respelled(word)
    )


def _accented(word: str) -> Pronunciation:
    plain = plain_letters(word)
    if word.endswith("és") and len(word) > 3:
        return with_ending(sound_out(word[:-1]), "s")
    if word.endswith(("é", "ée")) and len(plain) > 2:
        phones = sound_out(plain) if entries(plain) else ()
        if phones and bare(phones[-1]) in ("EY", "IY"):
            return phones
        phones = sound_out(plain_letters(word[: word.rindex("é")].translate(_ACCENTED)) + "ay")
        return (*demoted(phones[:-1]), "EY1")
    return sound_out(plain if entries(plain) else plain_letters(word.translate(_ACCENTED)))


def _respelled(word: str) -> Pronunciation:
    for pattern, replacement in _RESPELLINGS:
        if (other := re.sub(pattern, replacement, word)) != word and (found := entries(other)):
            phones = found[0].phones
            return (*phones[:-1], "N") if word.endswith("in'") else phones
    return ()


def _stems(rest: str, suffix: str) -> Iterator[str]:
    """What may have been the stem, before the suffix changed its spelling."""
    if suffix == "es" and not rest.endswith(("s", "x", "z", "ch", "sh", "i", "o")):
        return
    if suffix == "s" and rest.endswith("s"):
        return
    if rest.endswith("i") and suffix != "s":
        yield rest[:-1] + "y"
    if suffix[0] in "aeiy":
        if rest[-1] == rest[-2] and rest[-1] not in "lsf":
            yield rest[:-1]
        if re.search("[^aeiou][aeiouy][^aeiouwxy]$|[cguvsz]$|[^aeiou]l$", rest):
            yield rest + "e"
        yield from (rest, rest + "e")
    else:
        yield rest


def _is_word(part: str) -> bool:
    return len(part) > 3 or (len(part) == 3 and part in SHORT_WORDS)


def _derived(word: str, depth: int) -> Pronunciation:
    """A dictionary word with at most `depth` affixes, the fewer the better."""
    if not _is_word(word):
        return ()
    if found := entries(word):
        return found[0].phones
    if not depth:
        return ()
    if word.endswith("ically") and (phones := _derived(word[:-4], depth - 1)):
        return (*phones, "L", "IY0")
    if word.endswith("ation") and (phones := _derived(word[:-3] + "e", depth - 1)):
        return (*demoted(phones[:-2]), "EY1", "SH", "AH0", "N")
    for inner in sorted({0, depth - 1}):
        for size in range(min(7, len(word) - 3), 0, -1):
            if (suffix := word[-size:]) in _SUFFIXES:
                for stem in _stems(word[:-size], suffix):
                    if phones := _derived(stem, inner):
                        return with_ending(_as_verb(stem, suffix) or phones, _SUFFIXES[suffix])
        for size in range(min(7, len(word) - 4), 1, -1):
            if word[:size] in _PREFIXES and (phones := _derived(word[size:], inner)):
                return (*_PREFIXES[word[:size]].split(), *phones)
    return ()


def _as_verb(stem: str, suffix: str) -> Pronunciation:
    verbs = (entry.phones for entry in entries(stem) if entry.role == "VB")
    return next(verbs, ()) if suffix in ("ed", "ing", "er", "able") else ()


def _compound(word: str, parts: int = 2) -> Pronunciation:
    """Dictionary words run together, with the stress on the first. Long ones may have more."""
    parts = max(parts, len(word) // 4) if len(word) > 11 else parts
    # The best way to make each beginning of the word: its count of parts, its unevenness, phones.
    best: dict[int, tuple[int, int, Pronunciation]] = {0: (0, 0, ())}
    for start in range(len(word) - 2):
        if start not in best or best[start][0] == parts:
            continue
        count, unevenness, phones = best[start]
        last = count + 1 == parts
        for end in [len(word)] if last else range(start + 3, min(len(word), start + 14) + 1):
            if 0 < len(word) - end < 3:
                continue
            if part := _derived(word[start:end], int(end == len(word) and start > 0)):
                part = demoted(part) if start else part
                part = part[bool(phones) and phones[-1] == part[0] :]
                plural = 100 * (word[end - 1] == "s" and end < len(word))  # Not "mines weeping".
                way = (count + 1, unevenness + (end - start) ** 2 + plural, phones + part)
                best[end] = min(way, best.get(end, way))
    return best[len(word)][2] if len(word) in best else ()


def _drug(letters: str) -> Pronunciation:
    """Where the stem has no stress of its own, that falls two syllables before its last."""
    stem = next((stem for stem in _DRUG_STEMS if letters.endswith(stem)), "")
    if not stem or len(letters) < max(len(stem) + 3, 8):
        return ()
    phones = [*demoted(_guessed(letters.removesuffix(stem))), *_DRUG_STEMS[stem].split()]
    vowels = [place for place, phone in enumerate(phones) if phone[-1].isdigit()]
    if "1" not in _DRUG_STEMS[stem]:
        place = vowels[-3:][0]
        phones[place] = bare(phones[place]) + "1"
    return tuple(phones)


def _guessed(letters: str) -> Pronunciation:
    from avtts_frontend.letter_to_sound import guess

    return guess(re.sub(r"(.)\1\1+", r"\1\1", letters)) or _spelled(letters)


def _spelled(letters: str) -> Pronunciation:
    return tuple(phone for letter in letters for phone in letter_name(letter))
