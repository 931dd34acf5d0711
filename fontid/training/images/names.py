"""Reading a family and a style out of a class name such as `Lora-BoldItalic`."""

from fontid.training.data.source import FontClass
from fontid.typefaces.names import WORD_BREAK, parse_style, plain_name


def parse_class(name: str) -> FontClass:
    """A name that does not end in a known style is kept whole, with no style."""
    family, _, style = name.rpartition("-")
    weight, italic, others = parse_style(style)
    if others or not (plain_name(family) and style.isalnum()):
        return FontClass(name, name)
    return FontClass(name, WORD_BREAK.sub(" ", family).strip(), ((weight, italic),))
