"""Fonts' names: comparing them, and reading PostScript names such as `ABCDEF+TimesNewRomanPS-BoldMT`."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

WEIGHT_WORDS = {
    **dict.fromkeys(("thin", "hairline"), 100),
    **dict.fromkeys(("extralight", "ultralight"), 200),
    **dict.fromkeys(("light", "semilight"), 300),
    **dict.fromkeys(("regular", "roman", "book", "normal"), 400),
    "medium": 500,
    **dict.fromkeys(("semibold", "demibold", "demi"), 600),
    "bold": 700,
    **dict.fromkeys(("extrabold", "ultrabold"), 800),
    **dict.fromkeys(("black", "heavy"), 900),
}
WORD_BREAK = re.compile(r"[-_ ]+|(?<=[a-z]{2})(?=[A-Z0-9])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
WIDTH = re.compile(
    r"\b((?:semi|extra|ultra)[ -]?)?(condensed|compressed|narrow|expanded|extended|wide)\b", re.I
)

# Foundries shorten these in the style part of a name.
_SHORT_WEIGHTS = {
    "th": 100,
    **dict.fromkeys(("ultlt", "extlt"), 200),
    **dict.fromkeys(("lt", "ligh"), 300),
    **dict.fromkeys(("regu", "reg", "rg"), 400),
    **dict.fromkeys(("md", "med", "medm"), 500),
    **dict.fromkeys(("smbd", "smbld", "sb"), 600),
    **dict.fromkeys(("bd", "bld", "medi"), 700),
    **dict.fromkeys(("hv", "blk"), 900),
}
# Japanese foundries number their weights.
_NUMBERED_WEIGHT = re.compile(r"W([1-9])")
_SHORT_WIDTHS = {
    "cn": "Condensed",
    "cond": "Condensed",
    "semicn": "SemiCondensed",
    "ex": "Extended",
    "ext": "Extended",
}
_SLANTS = ("italic", "oblique", "ital", "obli", "it", "obl", "slanted")
# Marks of a maker, an edition or an encoding, which nobody says aloud.
_TAGS = frozenset(
    ("mt", "ps", "psmt", "lt", "ltstd", "mtstd", "ltpro", "ltcom", "std", "bt", "identity", "h", "v", "vf")
)
_SUBSET = re.compile(r"^([A-Z]{6}\+|CIDFont\+)+")
_MEANINGLESS = re.compile(
    # A general word with a serial number.
    r"(?i:(font|type|unnamed|untitled|unknown|noname|default|embedded|custom|subset|none|cid|cairo|generic)"
    r"(font)?[-_ .0-9a-f]*"
    # What printer drivers, typesetters and OCR programs make up.
    r"|(mstt|glyphless|hiddenhorzocr|invisible|fnt|t3font|mpdfaa|tte?[0-9]).*|[0-9a-f-]{12,})|Adv[A-Z].*"
    # Short codes, and bytes that are not text.
    r"|[A-Za-z]{0,2}[-_ ]?[0-9][-_.0-9a-zA-Z]{0,3}[-_.0-9]*|[A-Z]{6}|.{0,2}|.*[\ufffd*@#].*"
)
_SYMBOLS = re.compile(
    r"^(symbol(mt|ps)?|standardsym\w*|cm(sy|ex|bsy)\d+|ms[ab]m\d+|mt-?extra)\b|dingbat|wingding|webding|awesome|icons?\b|emoji",
    re.I,
)
# TeX's names, which spell no family.
_CODES = (
    (r"(cm|sf)(i?tt|sltt|st|it)\d+", "Computer Modern Typewriter"),
    (r"(cm|sf)(ss(bx|i|dc)?|sx|si|so)\d+", "Computer Modern Sans"),
    (r"(cm|sf)(r|rm|bx?|bxti|bxsl|bi|ti|sl|csc|cc|mib?)\d+", "Computer Modern"),
)
_TEX_BOLD, _TEX_ITALIC = (
    re.compile(r"^..(b|ssbx|sx|mib|so)"),
    re.compile(r"^..(mi|ti|sl|bxti|bxsl|bi|ssi|si|so|it)"),
)
_SPELLINGS: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"^LM ?(Roman|Sans|Mono)[A-Za-z ]*\d*", r"Latin Modern \1"),
    (r"^Nimbus Rom No ?9 ?L", "Nimbus Roman"),
    (r"^Nimbus San L", "Nimbus Sans"),
    (r"^Nimbus Mon L", "Nimbus Mono PS"),
    (r"^URW Palladio L", "P052"),
    (r"^Lin (Libertine|Biolinum).*", r"Linux \1"),
    (r"^Noto (Sans|Serif) CJ ?K ?([a-z]{2})", lambda found: f"Noto {found[1]} {found[2].upper()}"),
    (r"^Sim (Sun|Hei)", r"Sim\1"),
    (r"^A(Garamond|Caslon)", r"Adobe \1"),
)
_SHORT_FAMILIES = ("P052", "C059", "Z003", "B612", "K2D", "VT323")


class FaceName(NamedTuple):
    family: str
    weight: int = 400
    italic: bool = False


def plain_name(family: str) -> str:
    return "".join(filter(str.isalnum, family.casefold()))


def is_symbol_font(name: str) -> bool:
    return bool(_SYMBOLS.search(_SUBSET.sub("", name)))


@lru_cache(maxsize=1024)
def parse_postscript_name(name: str) -> FaceName | None:
    """Return None for a name that a program made up, such as F1 or CIDFont+F2."""
    # An optical size, as in Inter18pt.
    name = re.sub(r"(?<=[a-z])[-_ ]?\d+pt(?![a-z])", "-", name)
    name = re.sub(r"(-\d+)+$|[+.~]\d+$", "", _SUBSET.sub("", name).strip()) if name[:1].isalpha() else name
    for pattern, family in _CODES:
        if re.fullmatch(pattern, code := name.lower()):
            return FaceName(family, 700 if _TEX_BOLD.match(code) else 400, bool(_TEX_ITALIC.match(code)))
    stem, *endings = re.split(r"[-,]", name)
    if stem not in _SHORT_FAMILIES and (
        _MEANINGLESS.fullmatch(name) or (len(stem) > 2 and _MEANINGLESS.fullmatch(stem))
    ):
        return None

    words = WORD_BREAK.sub(" ", stem).split()
    style = re.findall(
        r"(?:Semi|Extra|Ultra|Demi|Ult|Sm|Ext(?=Lt))?[A-Z]?[a-z]+|W\d|[A-Z]+(?![a-z])|\d+", " ".join(endings)
    )
    # Without a separator, the style ends the family's own words. "Roman" there belongs to Times New Roman.
    while (
        len(words) > 1
        and (last := words[-1].lower()) != "roman"
        and (last in _TAGS or last in WEIGHT_WORDS or last in _SLANTS[:2])
    ):
        prefixed = len(words) > 2 and words[-2].lower() + last in WEIGHT_WORDS
        # A variable font's instance has its default weight in the stem, and its own after it.
        overruled = last == "thin" and style == ["Regular"]
        style.insert(0, "MT" if last in _TAGS or overruled else "".join(words[-1 - prefixed :]))
        del words[-1 - prefixed :]

    weight, italic = 400, False
    for word in style:
        key = word.lower()
        if key in _SLANTS:
            italic = True
        elif word.isupper() and key in _TAGS:
            continue
        elif stated := WEIGHT_WORDS.get(key) or _SHORT_WEIGHTS.get(key):
            weight = stated if stated != 400 else weight
        elif numbered := _NUMBERED_WEIGHT.fullmatch(word):
            weight = 100 * int(numbered[1])
        elif key in ("bolditalic", "boldoblique"):
            weight, italic = 700, True
        elif key not in _TAGS and not key.isdigit():
            words.append(_SHORT_WIDTHS.get(key, word))
    family = " ".join(words)
    for pattern, spelling in _SPELLINGS:
        family = re.sub(pattern, spelling, family)
    return FaceName(family, weight, italic) if plain_name(family) else None
