"""The fonts that a PDF names, as people write their names."""

from collections import defaultdict
from dataclasses import replace

import cv2
import numpy as np

from fontid.decoding.raster import DeclaredRun
from fontid.model.manifest import Style
from fontid.naming import thresholds
from fontid.naming.catalogue import Catalogue
from fontid.naming.namer import NamedText
from fontid.naming.ranking import match_for
from fontid.naming.similar import alternatives_to
from fontid.results import Match, style_name
from fontid.typefaces.names import FaceName, plain_name
from fontid.typefaces.scripts import script_of_text

# Words that tell an edition of a family, which goes by its name without them.
_EDITIONS = frozenset(
    ("pro", "ms", "itc", "com", "ot", "web", "w1g", "ce", "cyr", "monotype", "linotype", "regular")
)
_SAMPLE_LETTERS = 24


def find_family(catalogue: Catalogue, face: FaceName) -> tuple[int | None, str, Style]:
    """Return a face's candidate, if it has one, with its family's usual name and its style."""
    words = face.family.split()
    bare = [word for word in words if word.lower() not in _EDITIONS]
    # Some weights are sold as families, such as Arial Black.
    tries = [([*words, style_name(face.weight, False)], 400), (words, face.weight), (bare, face.weight)]
    # A variable font's upright half.
    tries += [(words[:-1], face.weight)] * (words[-1] == "Roman")
    for own, weight in tries:
        if numbers := catalogue.named(key := plain_name("".join(own))):
            entry = catalogue.candidates[numbers[0]]
            name = next(name for name in (entry.family, *entry.twins) if plain_name(name) == key)
            only = {stated for stated, _ in entry.styles}
            return (
                numbers[0],
                name,
                (min(only) if weight != face.weight and len(only) == 1 else weight, face.italic),
            )
    return None, face.family, (face.weight, face.italic)


def declared_fonts(catalogue: Catalogue, runs: list[DeclaredRun]) -> list[NamedText]:
    found = {face: find_family(catalogue, face) for face in {run.face for run in runs}}
    runs_of = defaultdict(list)
    for run in runs:
        runs_of[found[run.face]].append(run)
    fonts = []
    for (number, family, style), own in runs_of.items():
        areas = [cv2.contourArea(run.corners.astype(np.float32)) for run in own]
        quoted = max(range(len(own)), key=lambda index: (bool(own[index].text), areas[index]))
        script = script_of_text(" ".join(run.text for run in own))
        match = _match(catalogue, number, family, style)
        fonts.append(
            NamedText(
                [run.corners for run in own], sum(areas), (match,), "ok", script, _sample(own[quoted].text)
            )
        )
    return fonts


def _match(catalogue: Catalogue, number: int | None, family: str, style: Style) -> Match:
    if number is None:
        alternatives = alternatives_to(catalogue, family)
        return Match(
            family,
            *style,
            thresholds.SUREST,
            style_name(*style),
            commercial=True,
            free_alternatives=alternatives,
            source="pdf",
        )
    match = match_for(catalogue, number, style, 1.0, "pdf")
    if family == match.family:
        return match
    # The link and the relation are the lead twin's.
    twins = (match.family, *(twin for twin in match.twins if twin != family))
    return replace(match, family=family, twins=twins, url=None, licence=None)


def _sample(text: str) -> str | None:
    short = text if len(text) <= _SAMPLE_LETTERS else text[: _SAMPLE_LETTERS + 1].rsplit(" ", 1)[0]
    # A font without a character map gives control codes.
    return short if short.isprintable() and any(map(str.isalnum, short)) else None
