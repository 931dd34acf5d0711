"""From a family's pooled evidence to the matches that users see."""

from dataclasses import dataclass

import numpy as np

from fontid.matching.calibration import Calibration, catalogue_clues
from fontid.matching.catalogue import Catalogue
from fontid.matching.evidence import Evidence
from fontid.matching.grouping import Family
from fontid.model.manifest import FontClass
from fontid.results import Match, Status, style_name
from fontid.typefaces.commercial import stands_in_for

# What is left of the confidence when the text is in a script that the model does not know.
_OTHER_SCRIPT_TRUST = 0.05


@dataclass(frozen=True)
class Ranking:
    status: Status
    # Distinct families, best first: each one's likeliest candidate, its confidence, and whether it was added.
    entries: list[tuple[FontClass, float, bool]]

    def matches(self, style_evidence: Evidence) -> tuple[Match, ...]:
        return tuple(_match(*entry, style_evidence) for entry in self.entries)


class Ranker:
    def __init__(self, catalogue: Catalogue, calibration: Calibration) -> None:
        self._catalogue, self._calibration = catalogue, calibration
        # A model trained on images may have several classes to a family.
        _, self._families = np.unique(
            [candidate.family for candidate in catalogue.candidates], return_inverse=True
        )

    def rank(self, family: Family, top: int) -> Ranking:
        catalogue, evidence = self._catalogue, family.evidence
        scores = catalogue.scores(evidence)
        probabilities = self._calibration.probabilities(evidence, scores, catalogue.log_priors)
        known = self._calibration.in_catalogue(
            catalogue_clues(evidence, scores, probabilities, catalogue.nearness(evidence))
        )
        status: Status = "other-script" if not family.is_latin else "ok" if known >= 0.5 else "look-alikes"
        trust = known if family.is_latin else _OTHER_SCRIPT_TRUST

        totals = np.bincount(self._families, probabilities)
        entries = []
        for index in np.argsort(-totals, kind="stable")[:top]:
            number = int(np.where(self._families == index, probabilities, -1).argmax())
            confidence = round(min(float(totals[index]) * trust, 0.999), 3)
            entries.append((catalogue.candidates[number], confidence, number >= catalogue.built_in))
        return Ranking(status, entries)


def _match(candidate: FontClass, confidence: float, added: bool, evidence: Evidence) -> Match:
    weight, italic = _style(candidate, evidence)
    return Match(
        family=candidate.family,
        weight=weight,
        italic=italic,
        confidence=confidence,
        style=style_name(weight, italic),
        category=candidate.category,
        licence=candidate.licence,
        url=candidate.url,
        twins=candidate.twins,
        stands_in_for=stands_in_for(candidate.family),
        added=added,
    )


def _style(candidate: FontClass, evidence: Evidence) -> tuple[int | None, bool | None]:
    """The likeliest of the styles that the family has."""
    if not candidate.styles:
        return None, None
    if not evidence.traits.size:
        return candidate.styles[0]
    return candidate.styles[int(evidence.style_log_likelihoods(candidate.styles).argmax())]
