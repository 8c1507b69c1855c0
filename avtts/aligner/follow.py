"""Follow a reader through a script, past retakes, skipped lines and chatter.

Each heard word may be pinned to a like word of the script. The best chain of pins wins a point
for each, and pays for each gap and jump. Matches are then cut from that chain at the pauses.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from heapq import nlargest
from itertools import pairwise, starmap
from operator import attrgetter
from typing import NamedTuple

from avtts.aligner.recogniser import Token
from avtts.aligner.script import Name, Script
from avtts.analysis.levels import SLIGHT_SOUND

BEAM = 24
"""Chains that are kept. With `SEEDS`, this makes the time grow no faster than the take."""
SEEDS = 16
"""Three words in a row that stand in more places of the script than this do not locate it."""
NEAR = 60
"""Words of the script within which a jump is a retake or a skipped line."""
MAX_MISSED = 2
"""Words in a row that the recogniser may get wrong within a match."""
MISSED_COST, CHATTER_COST, NEAR_COST, FAR_COST = 0.4, 0.8, 1.7, 3.6
HASTE_COST = 0.7
"""Readers pause before they jump."""

SHORT_PAUSE, LINE_PAUSE, LONG_PAUSE = 0.08, 0.15, 0.7
"""Seconds of silence at which a match may end, ends after a line, and always ends."""
LONGEST_MATCH = 20.0
LONGEST_WORD = 0.7
FEWEST_WORDS = 5
"""Less than this, unless it is a whole line, is a false start or a chance likeness."""


class Match(NamedTuple):
    """A range of heard words, and the range of the script that they read, if any."""

    tokens: range
    words: range
    missed: int = 0
    """How many of the script's words were heard as something else."""


class _Pin(NamedTuple):
    score: float
    token: int
    word: int
    previous: "_Pin | None"


def follow(tokens: Sequence[Token], script: Script) -> list[Match]:
    """Divide all that was heard into matches, in order of time."""
    pins = best_chain(tokens, [entry.name for entry in script.entries])
    cuts, word = [0], -1
    for place, (before, after) in enumerate(pairwise(tokens), 1):
        word = pins.get(place - 1, word)
        goes_on = pins.get(place, word + 1) == word + 1 and not script.starts_line(word + 1)
        if after.start - before.end >= (LONG_PAUSE if goes_on else LINE_PAUSE):
            cuts.append(place)
    groups = [range(*ends) for ends in pairwise([*cuts, len(tokens)]) if tokens]
    matches = [m for group in groups for m in _matches(group, tokens, pins, script)]
    return _with_gaps_filled(_without_slips(matches), tokens, script)


def seconds_of_speech(tokens: Sequence[Token]) -> float:
    return sum(token.end - token.start for token in tokens if not token.faint)


def best_chain(tokens: Sequence[Token], script: Sequence[Name]) -> dict[int, int]:
    """The place in the script of each heard word that has one."""
    seeds: dict[tuple[Name, ...], list[int]] = defaultdict(list)
    for word in range(len(script)):
        seeds[tuple(script[word : word + 3])].append(word)
    heard = [token.name for token in tokens]
    beam = [_Pin(0.0, -1, -1, None)]
    for token, name in enumerate(heard):
        leader = beam[0].word
        places = {word for pin in beam for word in range(pin.word + 1, pin.word + MAX_MISSED + 2)}
        places.update(range(max(leader - NEAR, 0), leader + NEAR))
        if len(seeded := seeds.get(tuple(heard[token : token + 3]), [])) <= SEEDS:
            places.update(seeded)
        fresh, paused = [], not token or tokens[token].start - tokens[token - 1].end >= LINE_PAUSE
        for word in sorted(word for word in places if word < len(script) and script[word] == name):
            links = [pin.score + 1 - _cost(pin, token, word, paused) for pin in beam]
            fresh.append(_Pin(max(links), token, word, beam[links.index(max(links))]))
        # Half of the beam is for the newest pins, so that a chain can recover from a jump.
        newest = nlargest(BEAM // 2, fresh, key=attrgetter("score"))
        beam = sorted(beam[: BEAM - len(newest)] + newest, key=attrgetter("score"), reverse=True)
    chain, pin = {}, beam[0]
    while pin.previous is not None:
        chain[pin.token], pin = pin.word, pin.previous
    return chain


def _cost(pin: _Pin, token: int, word: int, paused: bool) -> float:
    unscripted, unheard = token - pin.token - 1, word - pin.word - 1
    if 0 <= unheard <= MAX_MISSED:
        return MISSED_COST * unheard + min(MISSED_COST * abs(unscripted - unheard), CHATTER_COST)
    is_near = abs(unheard) <= NEAR or pin.previous is None
    return (NEAR_COST if is_near else FAR_COST) + (0 if paused else HASTE_COST)


def _matches(
    group: range, tokens: Sequence[Token], pins: dict[int, int], script: Script
) -> Iterator[Match]:
    """A group of heard words as one match, or else cut at its longest pauses."""
    waiting = [group]
    while waiting:
        group = waiting.pop()
        match = _as_read(group, tokens, pins, script)
        pause, cut = max(
            ((tokens[t].start - tokens[t - 1].end, t) for t in group[1:]), default=(0, 0)
        )
        seconds = tokens[group[-1]].end - tokens[group[0]].start
        if match.words and (seconds <= LONGEST_MATCH or pause < SHORT_PAUSE):
            yield match
        elif pause < SHORT_PAUSE or not any(token in pins for token in group):
            yield Match(group, range(0))
        else:
            waiting += range(cut, group.stop), range(group.start, cut)


def _as_read(group: range, tokens: Sequence[Token], pins: dict[int, int], script: Script) -> Match:
    """The match of a group, with no words unless it reads one run of the script."""
    nothing = Match(group, range(0))
    pinned = [(token, pins[token]) for token in group if token in pins]
    # One word of the line before or after is more likely a noise that the recogniser misheard.
    opens = script.starts_line
    if len(pinned) > 1 and opens(pinned[-1][1]) > opens(pinned[-1][1] + 1):
        del pinned[-1]
    if len(pinned) > 1 and opens(pinned[0][1] + 1) > opens(pinned[0][1]):
        del pinned[0]
    if not pinned:
        return nothing

    def to_edge(place: int, step: int, has_sound: bool) -> int:
        """Take in the words, up to the edge of the line, that were probably misheard."""
        for edge in range(place, place + step * (MAX_MISSED + 1), step):
            if script.starts_line(edge):
                entries = script.entries[min(place, edge) : max(place, edge)]
                return edge if has_sound or sum(len(e.word.phones) for e in entries) <= 2 else place
        return place

    (first_token, first), (last_token, last) = pinned[0], pinned[-1]
    start = to_edge(first, -1, first_token > group.start)
    stop = to_edge(last + 1, 1, last_token < group[-1])
    for (token, word), (next_token, next_word) in pairwise(
        [(group.start - 1, start - 1), *pinned, (group.stop, stop)]
    ):
        missed = next_word - word - 1
        if (
            not 0 <= missed <= MAX_MISSED
            or seconds_of_speech(tokens[token + 1 : next_token])
            > SLIGHT_SOUND + LONGEST_WORD * missed
        ):
            return nothing
    is_whole = script.starts_line(start) and script.starts_line(stop)
    if 3 * len(pinned) < 2 * (stop - start) or (len(pinned) < FEWEST_WORDS and not is_whole):
        return nothing
    return Match(group, range(start, stop), stop - start - len(pinned))


def _without_slips(matches: list[Match]) -> list[Match]:
    """Where words were read twice, trust no take that was heard worse than another."""
    fewest: dict[int, int] = {}
    for match in matches:
        for word in match.words:
            fewest[word] = min(fewest.get(word, match.missed), match.missed)
    return [
        Match(m.tokens, range(0))
        if 2 * sum(fewest[w] < m.missed for w in m.words) > len(m.words)
        else m
        for m in matches
    ]


def _with_gaps_filled(matches: list[Match], tokens: Sequence[Token], script: Script) -> list[Match]:
    """Where as many lines are missing as there is speech left over, let the aligner try them."""
    matches = matches.copy()
    taken = {word for match in matches for word in match.words}
    for before, after in pairwise([place for place, m in enumerate(matches) if m.words]):
        gap = range(matches[before].words.stop, matches[after].words.start)
        if not 0 < len(gap) <= NEAR or not taken.isdisjoint(gap):
            continue
        edges = [gap.start, *filter(script.starts_line, gap[1:]), gap.stop]
        spare = [
            place
            for place in range(before + 1, after)
            if seconds_of_speech([tokens[t] for t in matches[place].tokens]) > LONGEST_WORD
        ]
        if len(spare) == len(edges) - 1:
            for place, words in zip(spare, starmap(range, pairwise(edges)), strict=True):
                matches[place] = Match(matches[place].tokens, words, len(words))
    return matches
