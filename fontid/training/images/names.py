"""Reading a family and a style out of a class name such as `Lora-BoldItalic`."""

import re

from fontid.model.manifest import FontClass

_WEIGHTS = {
    **dict.fromkeys(("thin", "hairline"), 100),
    **dict.fromkeys(("extralight", "ultralight"), 200),
    "light": 300,
    **dict.fromkeys(("", "regular", "roman", "book", "normal"), 400),
    "medium": 500,
    **dict.fromkeys(("semibold", "demibold", "demi"), 600),
    "bold": 700,
    **dict.fromkeys(("extrabold", "ultrabold"), 800),
    **dict.fromkeys(("black", "heavy"), 900),
}
_NAME = re.compile(rf"(.*[^\W_].*)-(?=.)({'|'.join(_WEIGHTS)})(italic|oblique|it)?", re.IGNORECASE | re.ASCII)
_WORD_BREAK = re.compile(r"[-_ ]+|(?<=[a-z]{2})(?=[A-Z0-9])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")


def parse_class(name: str) -> FontClass:
    """A name that does not end in a known style is kept whole, with no style."""
    match = _NAME.fullmatch(name)
    if match is None:
        return FontClass(name, name)
    family, weight, slant = match.groups()
    return FontClass(name, _WORD_BREAK.sub(" ", family).strip(), ((_WEIGHTS[weight.lower()], bool(slant)),))
