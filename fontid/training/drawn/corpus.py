"""A folder of fonts as classes, with how often to draw each face."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from fontid.errors import InputError
from fontid.model.manifest import FontClass
from fontid.training.textfiles import read_table
from fontid.typefaces.commercial import stands_in_for
from fontid.typefaces.faces import Face, axis_ranges, font_files, nearest_face, read_faces

OTHER_SCRIPTS_FOLDER = "other-scripts"
# Families without a rank count as moderately popular, and stand-ins for Arial or Times as very popular.
_UNRANKED, _STAND_IN_RANK = 400, 30
_WEIGHT_SHARES = {100: 0.4, 200: 0.5, 300: 0.9, 400: 3.0, 500: 1.0, 600: 1.0, 700: 2.0, 800: 0.7, 900: 0.7}


@dataclass(frozen=True)
class Corpus:
    classes: tuple[FontClass, ...]
    faces: list[Face]
    labels: list[int]
    shares: list[float]
    other_scripts: list[Face]
    specimens: list[tuple[int, Face]]


def read_corpus(folder: Path, notice: Callable[[str], None]) -> Corpus:
    details = {row["family"]: row for row in read_table(folder / "families.csv", ("family",))}
    group_of = {row["family"]: row["group"] for row in read_table(folder / "twins.csv", ("family", "group"))}

    groups: dict[str, list[Face]] = defaultdict(list)
    other_scripts: list[Face] = []
    for path in font_files(folder):
        latin = path.relative_to(folder).parts[0] != OTHER_SCRIPTS_FOLDER
        try:
            found = read_faces(path, latin)
        except InputError as error:
            notice(f"Skipped {path}: {error}")
            continue
        for face in found:
            (groups[group_of.get(face.family, face.family)] if latin else other_scripts).append(face)
    if len(groups) < 2:
        raise InputError(f"{folder} has {len(groups)} usable font families: training needs at least 2")

    faces: list[Face] = []
    classes, labels, shares, specimens = [], [], [], []
    for label, (name, members) in enumerate(sorted(groups.items())):
        families = sorted({face.family for face in members})
        lead = name if name in families else families[0]
        rank = min(_rank(family, details.get(family, {})) for family in families)
        styles = tuple(sorted({(face.weight, face.italic) for face in members}))
        # Popular families matter more, and those with many styles have more to learn.
        share = (rank + 60) ** -0.55 * len(styles) ** 0.25
        row = details.get(lead, {})
        classes.append(
            FontClass(
                name=name,
                family=name,
                styles=styles,
                twins=tuple(family for family in families if family != name),
                category=row.get("category") or None,
                licence=row.get("licence") or row.get("license") or None,
                url=row.get("url") or None,
                log_prior=round(math.log(share), 3),
            )
        )
        face_shares = _face_shares(members, lead)
        faces += face_shares
        labels += [label] * len(face_shares)
        shares += [share * part / sum(face_shares.values()) for part in face_shares.values()]
        specimens += [(label, face) for face in _representatives([f for f in members if f.family == lead])]
    return Corpus(tuple(classes), faces, labels, shares, other_scripts, specimens)


def _rank(family: str, row: dict[str, str]) -> float:
    stated = row.get("popularity_rank") or str(_UNRANKED)
    try:
        rank = max(float(stated.replace(",", ".")), 1.0)
    except ValueError:
        raise InputError(
            f"families.csv: the popularity_rank of {family} is {stated!r}, not a number"
        ) from None
    return min(rank, _STAND_IN_RANK) if stands_in_for(family, common_only=True) else rank


def _face_shares(members: list[Face], lead: str) -> dict[Face, float]:
    """Weigh a class's faces, adding other optical sizes and widths where a variable font has them."""
    twins = len({face.family for face in members}) - 1
    shares: dict[Face, float] = {}
    for face in members:
        share = _WEIGHT_SHARES[face.weight] * (0.4 if face.italic else 1.0)
        share *= 1.0 if face.family == lead else 0.5 / twins
        shares[face] = share
        axes = axis_ranges(face.open()) if face.variations else {}
        if "opsz" in axes:
            # Browsers set the optical size from the font size, so headlines get the large ones.
            for size in (28, 60, 144):
                shares.setdefault(
                    face.varied(opsz=min(max(size, axes["opsz"][0]), axes["opsz"][1])), share / 2
                )
        if "wdth" in axes and face.weight in (300, 400, 700, 900):
            for width in axes["wdth"]:
                shares.setdefault(face.varied(wdth=width), share / 8)
    return shares


def _representatives(faces: list[Face]) -> list[Face]:
    """The faces nearest to regular, bold, italic, light and black."""
    nearest = (
        nearest_face(faces, weight, italic)
        for weight, italic in ((400, False), (700, False), (400, True), (200, False), (900, False))
    )
    return list(dict.fromkeys(nearest))
