"""Sorting a page's lines into families, and each family's lines into styles."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from fontid.arrays import Floats, Quad, softmax
from fontid.matching.evidence import Evidence
from fontid.model.manifest import Content
from fontid.vision.sighting import Sighting

# For grouping, evidence counts less than for ranking: capitals, figures and small sizes shift the scores.
_TRUST, _CORRELATION = 0.8, 0.35
# Log odds that must speak against one family before two parts of a line are told apart.
_APART_IN_LINE = 7.0
_WEIGHT_GAP, _WEIGHT_GAP_IN_LINE = 170, 260


@dataclass(eq=False)
class Group:
    evidence: Evidence
    # The stretches of line that belong to it: a sighting, and where in it the stretch starts and ends.
    parts: list[tuple[Sighting, float, float]] = field(default_factory=list)

    def __add__(self, other: "Group") -> "Group":
        return Group(self.evidence + other.evidence, self.parts + other.parts)

    @property
    def area(self) -> float:
        return sum(sighting.outline.area * (end - start) / 2 for sighting, start, end in self.parts)

    @property
    def boxes(self) -> list[Quad]:
        """In reading order."""
        down = self.parts[0][0].line.normal
        ordered = sorted(self.parts, key=lambda part: (float(part[0].line.centre @ down), part[1]))
        return [sighting.outline.corners(start, end) for sighting, start, end in ordered]


@dataclass(eq=False)
class Family:
    evidence: Evidence
    styles: list[Group]
    is_latin: bool


def group_lines(sightings: list[Sighting], log_priors: Floats) -> list[Family]:
    """Return the families and their styles, each by falling area, with other scripts last."""

    priors = softmax(log_priors.astype(np.float64))

    @cache
    def posterior(evidence: Evidence) -> Floats:
        return softmax(np.log(priors) + _TRUST * evidence.worth(_CORRELATION) * evidence.scores)

    def same_family(first: Evidence, second: Evidence) -> float:
        """The log of the Bayes factor for one family against two."""
        return math.log((posterior(first) / priors) @ posterior(second) + 1e-300)

    def within_line(first: Evidence, second: Evidence) -> float:
        return min(
            same_family(first, second) / _APART_IN_LINE + 1, _same_style(first, second, _WEIGHT_GAP_IN_LINE)
        )

    latin: list[Group] = []
    foreign: list[Group] = []
    for sighting in sightings:
        if sighting.readings:
            if sighting.shows(Content.OTHER_SCRIPT) > 0.5:
                foreign.append(Group(Evidence.of(sighting.readings), [(sighting, -1, 1)]))
            else:
                latin += _split_line(sighting, 0, len(sighting.readings.scores), within_line)
    _attach_unread([sighting for sighting in sightings if not sighting.readings], latin + foreign)

    families = []
    for members in _cluster(latin, same_family):
        styles = [_joined(style) for style in _cluster(members, lambda a, b: _same_style(a, b, _WEIGHT_GAP))]
        families.append(Family(_joined(styles).evidence, sorted(styles, key=lambda style: -style.area), True))
    families.sort(key=lambda family: -sum(style.area for style in family.styles))
    if foreign:
        families.append(Family(_joined(foreign).evidence, [_joined(foreign)], False))
    return families


def _joined(groups: list[Group]) -> Group:
    return sum(groups[1:], groups[0])


def _same_style(first: Evidence, second: Evidence, weight_gap: float) -> float:
    """Positive for the same style, negative for different ones."""
    if not first.traits.size:
        return 1.0
    return 1 - max(abs(first.weight - second.weight) / weight_gap, abs(first.slant - second.slant) / 0.75)


def _cluster(groups: list[Group], affinity: Callable[[Evidence, Evidence], float]) -> list[list[Group]]:
    """Join the most alike pair, again and again, while any pair's affinity is positive."""
    clusters = {number: ([group], group.evidence) for number, group in enumerate(groups)}
    links = {(a, b): affinity(clusters[a][1], clusters[b][1]) for a, b in itertools.combinations(clusters, 2)}
    while links and links[best := max(links, key=links.__getitem__)] > 0:
        (members, evidence), (more_members, more_evidence) = (clusters.pop(number) for number in best)
        joined = evidence + more_evidence
        links = {pair: value for pair, value in links.items() if not set(pair) & set(best)}
        links |= {(best[0], number): affinity(joined, other) for number, (_, other) in clusters.items()}
        clusters[best[0]] = (members + more_members, joined)
    return [members for members, _ in clusters.values()]


def _split_line(
    sighting: Sighting, first: int, end: int, affinity: Callable[[Evidence, Evidence], float]
) -> list[Group]:
    """Cut the windows `first` to `end` of a line wherever the font plainly changes."""
    readings, places = sighting.readings, sighting.places
    assert readings is not None and places is not None
    # Single glyphs, and a line's one or two windows, say too little to part a line.
    if sighting.complete and readings.traits.size and len(places) >= 3:
        cuts = {
            cut: affinity(Evidence.of(readings, slice(first, cut)), Evidence.of(readings, slice(cut, end)))
            for cut in range(first + 1, end)
        }
        if cuts and cuts[cut := min(cuts, key=cuts.__getitem__)] < 0:
            return _split_line(sighting, first, cut, affinity) + _split_line(sighting, cut, end, affinity)
    edges = [-1.0, *((places[1:] + places[:-1]) / 2).tolist(), 1.0]
    return [Group(Evidence.of(readings, slice(first, end)), [(sighting, edges[first], edges[end])])]


def _attach_unread(unread: list[Sighting], groups: list[Group]) -> None:
    """Give each line that was not read to the read one that is nearest in place and size."""
    lines = [group.parts[0][0].outline for group in groups]
    centres = np.array([line.centre for line in lines])
    heights, lengths = np.array([(line.height, line.length) for line in lines]).T
    widest = np.array([end - start for _, start, end in (group.parts[0] for group in groups)])
    for sighting in unread:
        line = sighting.line
        offsets = centres - line.centre
        beside = (abs(offsets @ line.direction) - (lengths + line.length) / 2).clip(0)
        distance = np.log1p(np.hypot(beside, offsets @ line.normal) / line.height)
        mismatch = abs(np.log(heights / line.height))
        groups[int((distance + 4 * mismatch - widest).argmin())].parts.append((sighting, -1, 1))
