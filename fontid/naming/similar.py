"""The open designs that are closest to a family."""

import difflib
import itertools
from collections.abc import Iterator

import numpy as np

from fontid.errors import InputError
from fontid.naming import thresholds
from fontid.naming.catalogue import Catalogue
from fontid.results import Alternative
from fontid.typefaces.names import plain_name
from fontid.typefaces.relations import stand_ins, stands_in_for
from fontid.typefaces.scripts import LATIN


def free_alternatives(catalogue: Catalogue, number: int) -> tuple[str, ...]:
    if number not in catalogue.alternatives:
        catalogue.alternatives[number] = alternatives_to(
            catalogue, catalogue.candidates[number].family, number
        )
    return catalogue.alternatives[number]


def alternatives_to(catalogue: Catalogue, family: str, number: int | None = None) -> tuple[str, ...]:
    chosen = itertools.islice(_open_relatives(catalogue, family, number), thresholds.FREE_ALTERNATIVES)
    return tuple(alternative.family for alternative in chosen)


def similar_to(catalogue: Catalogue, family: str, top: int, script: str | None) -> list[Alternative]:
    numbers = catalogue.by_name.get(plain_name(family), [])
    if script is not None and numbers:
        scripts = {catalogue.candidates[number].script: number for number in numbers[::-1]}
        if (chosen := scripts.get(str(script).title())) is None:
            raise InputError(f"{family!r} is known in {', '.join(sorted(scripts))}, and not in {script!r}")
        numbers = [chosen]
    if found := list(
        itertools.islice(_open_relatives(catalogue, family, numbers[0] if numbers else None), top)
    ):
        return found
    if numbers:
        raise InputError(f"this model cannot tell what is similar to {family!r}; the default model can")
    names = {
        plain_name(name): name for entry in catalogue.candidates for name in (entry.family, *entry.twins)
    }
    close = difflib.get_close_matches(plain_name(family), names, 3, 0.6)
    close += sorted((name for name in names if plain_name(family) in name), key=len)[:3]
    hint = ", ".join(dict.fromkeys(names[name] for name in close))
    raise InputError(
        f"there is no family {family!r}" + (f": did you mean {hint}?" if hint else " in the catalogue")
    )


def _open_relatives(catalogue: Catalogue, family: str, number: int | None) -> Iterator[Alternative]:
    """Documented clones first, then the nearest open designs, each design once."""
    candidates, designs = catalogue.candidates, catalogue.designs
    documented = [] if number is None else [n for n in catalogue.members[designs[number]] if n != number]
    originals = [family] if number is None else [family, candidates[number].clone_of or family]
    script = LATIN if number is None else candidates[number].script
    for name in (name for original in originals for name in stand_ins(original)):
        documented += [
            n for n in catalogue.by_name.get(plain_name(name), []) if candidates[n].script == script
        ]
    # A family outside the catalogue is placed by its stand-in.
    anchor = documented[0] if number is None and documented else number
    if anchor is None:
        return
    likeness = catalogue.likeness(anchor)
    nearest = []
    if likeness is not None:
        eligible = np.flatnonzero(catalogue.is_open & (catalogue.scripts == script))
        kin = catalogue.categories == catalogue.categories[anchor]
        merits = (
            likeness
            + thresholds.POPULARITY_IN_LIKENESS * catalogue.log_priors
            + thresholds.SAME_CATEGORY * kin
        )
        nearest = eligible[np.argsort(-merits[eligible])].tolist()

    taken = set() if number is None or designs[number] in designs[documented] else {designs[number]}
    for other in itertools.chain(documented, nearest):
        entry = candidates[other]
        if other != number and not entry.commercial and designs[other] not in taken:
            taken.add(designs[other])
            relation = (stands_in_for(entry.family) or "the same design") if other in documented else None
            similarity = None if likeness is None else round(float(likeness[other]), 2)
            yield Alternative(entry.family, relation, similarity, entry.category, entry.licence, entry.url)
