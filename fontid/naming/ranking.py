"""From a family's pooled evidence to the matches that users see."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fontid.model.manifest import Calibration, FontClass, Style
from fontid.naming import thresholds
from fontid.naming.catalogue import Catalogue
from fontid.naming.confidence import class_probabilities, in_catalogue
from fontid.naming.evidence import Evidence
from fontid.naming.similar import free_alternatives
from fontid.results import Match, Source, style_name
from fontid.typefaces.relations import stands_in_for

# Enough for two scripts' rankings to have families in common.
_RANKED = 40


class Entry(NamedTuple):
    # The candidate that the design goes by.
    number: int
    probability: float


@dataclass(frozen=True)
class Ranking:
    script: str | None
    entries: list[Entry]
    # The probability that the font is any of the candidates.
    known: float


class Ranker:
    def __init__(self, catalogue: Catalogue, calibration: Calibration) -> None:
        self.catalogue, self.calibration = catalogue, calibration

    def rank(self, evidence: Evidence, top: int, in_other_script: bool = False) -> Ranking:
        """Rank the designs of the text's script."""
        catalogue = self.catalogue
        scores = catalogue.scores(evidence)
        probabilities = class_probabilities(self.calibration, evidence.windows, scores, catalogue.log_priors)
        totals = np.bincount(catalogue.designs, probabilities)
        script = str(catalogue.scripts[(catalogue.designs == totals.argmax()).argmax()])
        # Far down the list, probabilities are all but zero, and scores still give an order.
        merits = self.calibration.trust * scores + catalogue.log_priors
        order = np.lexsort((-merits, -totals[catalogue.designs].round(9)))
        designs = dict.fromkeys(
            catalogue.designs[order[catalogue.scripts[order] == script]][: 4 * max(top, _RANKED)].tolist()
        )
        merits = merits + thresholds.ORIGINAL_ODDS * catalogue.is_original
        entries = [
            Entry(max(catalogue.members[design], key=merits.__getitem__), float(totals[design]))
            for design in list(designs)[: max(top, _RANKED)]
        ]
        if in_other_script:
            return Ranking(None, entries, thresholds.OTHER_SCRIPT_TRUST)
        return Ranking(script, entries, in_catalogue(catalogue, self.calibration, evidence))

    def across_scripts(self, first: Ranking, second: Ranking) -> Ranking | None:
        """Return one ranking for texts in two scripts, if they are probably one family."""
        candidates = self.catalogue.candidates
        theirs = {candidates[number].family: probability for number, probability in second.entries}
        shared = [
            Entry(number, probability * theirs[family])
            for number, probability in first.entries
            if (family := candidates[number].family) in theirs
        ]
        agreement = sum(entry.probability for entry in shared)
        if first.script == second.script or agreement < thresholds.SAME_ACROSS_SCRIPTS:
            return None
        total = agreement + (1 - agreement) * thresholds.SAME_ACROSS_SCRIPTS
        entries = sorted(
            (Entry(number, joint / total) for number, joint in shared), key=lambda entry: -entry.probability
        )
        return Ranking(first.script, entries, max(first.known, second.known))

    def matches(self, ranking: Ranking, evidence: Evidence, top: int) -> tuple[Match, ...]:
        """`evidence` is that of one style."""
        return tuple(
            match_for(self.catalogue, number, self.style(number, evidence), probability * ranking.known)
            for number, probability in ranking.entries[:top]
        )

    def style(self, number: int, evidence: Evidence) -> Style | None:
        """The likeliest of the styles that the design has."""
        catalogue = self.catalogue
        styles = catalogue.candidates[number].styles
        if not styles or not evidence.traits.size:
            return styles[0] if styles else None
        if catalogue.candidates[number].commercial and number < catalogue.built_in:
            # Pictures show only some of a family's styles, and its clones may have the others.
            members = catalogue.members[catalogue.designs[number]]
            styles = tuple({style for member in members for style in catalogue.candidates[member].styles})
        return styles[int(evidence.style_log_likelihoods(styles).argmax())]


def match_for(
    catalogue: Catalogue, number: int, style: Style | None, confidence: float, source: Source = "pixels"
) -> Match:
    entry: FontClass = catalogue.candidates[number]
    members = (catalogue.candidates[member] for member in catalogue.members[catalogue.designs[number]])
    names = dict.fromkeys(name for member in members for name in (member.family, *member.twins))
    weight, italic = style or (None, None)
    return Match(
        family=entry.family,
        weight=weight,
        italic=italic,
        confidence=round(min(confidence, thresholds.SUREST), 3),
        style=style_name(weight, italic),
        category=entry.category,
        licence=entry.licence,
        url=entry.url,
        twins=tuple(name for name in names if name != entry.family),
        stands_in_for=stands_in_for(entry.family),
        added=number >= catalogue.built_in,
        commercial=entry.commercial,
        maker=entry.maker,
        free_alternatives=free_alternatives(catalogue, number) if entry.commercial else (),
        source=source,
    )
