"""Reading a family and a style out of a class name such as `Lora-BoldItalic`."""

import re

from fontid.model.manifest import FontClass
from fontid.typefaces.names import WEIGHT_WORDS, WORD_BREAK

_NAME = re.compile(
    rf"(.*[^\W_].*)-(?=.)({'|'.join(WEIGHT_WORDS)}|)(italic|oblique|it)?", re.IGNORECASE | re.ASCII
)


def parse_class(name: str) -> FontClass:
    """A name that does not end in a known style is kept whole, with no style."""
    match = _NAME.fullmatch(name)
    if match is None:
        return FontClass(name, name)
    family, weight, slant = match.groups()
    return FontClass(
        name, WORD_BREAK.sub(" ", family).strip(), ((WEIGHT_WORDS.get(weight.lower(), 400), bool(slant)),)
    )
