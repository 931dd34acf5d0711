"""Naming a page's fonts: the small network groups the lines, and the large one names each group."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from fontid.arrays import Quad, softmax
from fontid.model.network import Network
from fontid.model.traits import Content
from fontid.naming import pieces, thresholds
from fontid.naming.catalogue import Catalogue
from fontid.naming.evidence import Evidence
from fontid.naming.grouping import GROUPING, group
from fontid.naming.pieces import Piece
from fontid.naming.ranking import Ranker, Ranking
from fontid.naming.reading import first_windows, further_windows
from fontid.naming.selection import plainest
from fontid.results import Match, Status
from fontid.textline import TextLine

# A region has this much room around its letters.
_OUTLINE = 1.25


class NamedText(NamedTuple):
    """All of a page's text in one font."""

    outlines: list[Quad]
    area: float
    matches: tuple[Match, ...]
    status: Status
    script: str | None
    sample: str | None = None
    # For text that was read from pixels.
    pieces: tuple[Piece, ...] = ()


@dataclass(eq=False)
class _Group:
    """Pieces in one font, and what the large network saw of them."""

    pieces: list[Piece]
    evidence: Evidence
    size: int = field(init=False)

    def __post_init__(self) -> None:
        self.size = sum(piece.evidence.windows for piece in self.pieces)

    def __add__(self, other: "_Group") -> "_Group":
        return _Group(self.pieces + other.pieces, self.evidence + other.evidence)


class Namer:
    def __init__(self, small: Network, small_catalogue: Catalogue, large: Network, ranker: Ranker) -> None:
        self._small, self._small_catalogue, self._large, self._ranker = small, small_catalogue, large, ranker

    def name(self, lines: list[TextLine], top: int, words: bool) -> list[NamedText]:
        log_priors = np.log(softmax(thresholds.GROUPING_POPULARITY * self._small_catalogue.log_priors))
        own: list[Piece] = []
        foreign: list[Piece] = []
        for line in (plainest(line, self._small_catalogue) for line in lines):
            if line.shows(Content.OTHER_SCRIPT) > thresholds.OTHER_SCRIPT:
                foreign.append(pieces.whole(line))
            else:
                own += (
                    pieces.by_words(line, self._small, log_priors)
                    if words
                    else pieces.by_windows(line, log_priors)
                )

        sizes = [piece.evidence.windows for piece in own]
        # A suspect must reach the large network, so it gets no benefit of the doubt here.
        numbers = group(
            [piece.evidence for piece in own],
            sizes,
            log_priors,
            GROUPING,
            thresholds.WEIGHT_GAP,
            familiarity=0,
        )
        groups = self._read(
            [[own[number] for number in members] for members in numbers] + [foreign] * bool(foreign)
        )
        families = self._families(groups[: len(numbers)], top)
        if foreign:
            families.append((groups[-1:], self._ranker.rank(groups[-1].evidence, top, in_other_script=True)))
        return [text for members, ranking in families for text in self._styles(members, ranking, top)]

    def _read(self, groups: list[list[Piece]]) -> list[_Group]:
        spec = self._large.input
        few = sum(piece.evidence.windows for members in groups for piece in members) <= thresholds.FEW_WINDOWS
        readings = self._large.read_each([first_windows(members, spec, few) for members in groups])
        return [_Group(members, Evidence.of(own)) for members, own in zip(groups, readings)]

    def _read_further(self, members: list[_Group], top: int) -> Ranking | None:
        """Read more of a family's largest group, and rank it again."""
        main = max(members, key=lambda own: own.size)
        if not (windows := further_windows(main.pieces, self._large.input)):
            return None
        # More of the same text steadies the scores, but is no new evidence.
        main.evidence = (main.evidence + Evidence.of(self._large.read(windows))).counted_as(
            main.evidence.windows
        )
        return self._ranker.rank(_pooled(members), top)

    def _families(self, groups: list[_Group], top: int) -> list[tuple[list[_Group], Ranking]]:
        """Join the groups that the large network takes for one design, and then across scripts."""
        ranker, catalogue = self._ranker, self._ranker.catalogue
        texts = [
            Evidence(e.windows, e.embedding, catalogue.scores(e) * e.windows, e.traits)
            for e in (g.evidence for g in groups)
        ]
        clusters = [
            [groups[number] for number in numbers]
            for numbers in group(
                texts, [own.size for own in groups], catalogue.log_priors, ranker.calibration
            )
        ]
        by_design: dict[int, tuple[list[_Group], Ranking]] = {}
        for place, members in enumerate(sorted(clusters, key=lambda own: -sum(part.size for part in own))):
            ranking = ranker.rank(_pooled(members), top)
            if ranking.entries[0].probability < thresholds.SETTLED and place < thresholds.FURTHER_FAMILIES:
                ranking = self._read_further(members, top) or ranking
            if (design := int(catalogue.designs[ranking.entries[0].number])) in by_design:
                members = by_design[design][0] + members
                ranking = ranker.rank(_pooled(members), top)
            by_design[design] = members, ranking

        families: list[tuple[list[_Group], Ranking]] = []
        for members, ranking in by_design.values():
            for index, (others, theirs) in enumerate(families):
                if theirs.script != ranking.script and (joint := ranker.across_scripts(theirs, ranking)):
                    families[index] = others + members, joint
                    break
            else:
                families.append((members, ranking))
        return families

    def _styles(self, members: list[_Group], ranking: Ranking, top: int) -> list[NamedText]:
        texts, sizes = [own.evidence for own in members], [own.size for own in members]
        by_style = defaultdict(list)
        for numbers in group(texts, sizes, self._ranker.catalogue.log_priors, None, thresholds.WEIGHT_GAP):
            joined = reduce(add, (members[number] for number in numbers))
            by_style[self._ranker.style(ranking.entries[0].number, joined.evidence)].append(joined)
        named = []
        for style in (reduce(add, alike) for alike in by_style.values()):
            matches = self._ranker.matches(ranking, style.evidence, top)
            sure = matches[0].confidence >= thresholds.PROBABLY_RIGHT
            status: Status = "other-script" if ranking.script is None else "ok" if sure else "look-alikes"
            area, own = _OUTLINE * sum(piece.area for piece in style.pieces), tuple(style.pieces)
            named.append(
                NamedText(_outlines(style.pieces), area, matches, status, ranking.script, pieces=own)
            )
        return named


def _pooled(groups: list[_Group]) -> Evidence:
    return reduce(add, (own.evidence for own in groups))


def _outlines(members: list[Piece]) -> list[Quad]:
    """In reading order, with neighbouring pieces of one line joined."""
    down = members[0].line.place.normal
    spans: list[tuple[TextLine, float, float]] = []
    for piece in sorted(
        members, key=lambda piece: (float(piece.line.place.centre @ down), id(piece.line), piece.start)
    ):
        line, start = piece.line, piece.start
        if (
            spans
            and spans[-1][0] is line
            and not any(spans[-1][2] < (a + b) / 2 < start for a, b in line.words)
        ):
            start = spans.pop()[1]
        spans.append((line, start, piece.end))
    return [
        outline
        for line, start, end in spans
        for outline in replace(line.place, height=_OUTLINE * line.place.height).outlines(start, end)
    ]
