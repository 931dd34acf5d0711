"""Random text of the kinds that people set: prose, headlines, figures, code and alphabets."""

import random
import string
from collections import defaultdict
from functools import cache
from pathlib import Path

LATIN = string.ascii_letters + string.digits + string.punctuation + "‘’“”–—€£"

_WORDS = Path(__file__).with_name("words.txt").read_text(encoding="utf-8").split()
_SHORT_WORDS = [
    "the",
    "the",
    "the",
    "of",
    "of",
    "and",
    "and",
    "to",
    "to",
    "a",
    "a",
    "in",
    "in",
    "is",
    "it",
    "that",
    "for",
    "you",
    "was",
    "on",
    "with",
    "as",
    "I",
    "he",
    "she",
    "we",
    "they",
    "be",
    "at",
    "by",
    "this",
    "have",
    "from",
    "or",
    "had",
    "not",
    "but",
    "what",
    "all",
    "were",
    "when",
    "your",
    "can",
    "there",
    "an",
    "which",
    "do",
    "how",
    "their",
    "if",
    "will",
    "up",
    "my",
    "no",
]
_ENDINGS = ("s", "s", "ed", "ing", "er", "ly", "ness", "es", "ers", "ion", "'s")
_FIGURES = (
    *("#", "##", "###", "####", "######", "19##", "20##", "##.##", "$##.##", "€#,###", "£#.##", "###,##"),
    *("##%", "##/##/####", "##:##", "(###)", "###-####", "+## ###", "No. ##", "@w.com", "www.w.org", "W-###"),
)
_CODE = (
    *("w(w)", "w.w", "w_w", "w = w;", "w: #px;", "<w>", "</w>", '<w w="w">', "w[#]", "{ w }", "// w", "w()"),
    *("'w'", '"w",', "wW", "wW(", "=> {", "});", "if (w", "==", "!=", "&&", "--w-w:", ".w {", "w/w", "* #"),
    *("const", "return", "function", "var", "let", "class", "def", "import", "div", "0x##", "w += #", "$w"),
)
_OTHER_SCRIPTS = {
    "Cyrillic": "оооеееаааиииннттссрввллккммддппууяяыыььггззббччййхжжшшююцщэфъ",
    "Greek": "αααοοιιεεττσσννηηυρρππκκμμλλωωδδγγχθθφβξζψςςάέίόή",
    "Arabic": "ااالللييممووننهرربتتكعدسفةقحجشصطخىضزثذغظ",
    "Hebrew": "ייווההללאאררבמתשנעםדקחכפסןגטצזךףץ",
    "Devanagari": "करनसहतमपलयवदजबगशचटथभडअआइएउ" + "ाािीेो्",
    "Thai": "นารอกงมยลวดทสตบคหปจพขชเแไโะ",
    "Han": "".join(map(chr, range(0x4E00, 0x9FA0, 41)))
    + "的一是不了人我在有他这中大来上国个到说们为子和你地出道也时年" * 6,
    "Kana": "".join(map(chr, [*range(0x3042, 0x3094), *range(0x30A2, 0x30F4)])),
    "Hangul": "".join(map(chr, range(0xAC00, 0xD7A0, 56))) + "이다는의에하고을가지기사한로리자대서도시" * 4,
}
OTHER_CHARACTERS = "".join(
    sorted(set("".join(_OTHER_SCRIPTS.values()) + "".join(_OTHER_SCRIPTS.values()).upper()))
)


def latin_text(rng: random.Random, length: int) -> str:
    """Pick passages from one shared pool, so that no wording belongs to one font."""
    pool, passage = _pool(), 60
    starts = (rng.randrange(len(pool) - passage) for _ in range(length // passage + 1))
    return " ".join(pool[start : start + passage].strip() for start in starts)


def other_script_text(rng: random.Random, length: int, available: set[str]) -> str:
    """Make words in whichever scripts a font covers; the result is empty if it covers none."""
    alphabets = {
        name: letters
        for name, alphabet in _OTHER_SCRIPTS.items()
        if len(letters := [letter for letter in alphabet if letter in available]) > len(alphabet) / 2
    }
    if not alphabets:
        return ""
    # CJK fonts carry Cyrillic and Greek too, but are seldom seen in them.
    preferred = [name for name in alphabets if name not in ("Cyrillic", "Greek")]
    name = rng.choice(preferred or ["Cyrillic"] * 3 * ("Cyrillic" in alphabets) + list(alphabets))
    longest = 25 if name in ("Han", "Kana", "Thai") else 10
    phrases = []
    for _ in range(length // 16):
        words = ["".join(rng.choices(alphabets[name], k=rng.randint(2, longest))) for _ in range(4)]
        phrases.append(rng.choice((str.lower, str.capitalize, str.title, str.upper))(" ".join(words)))
    return " ".join(phrases)


@cache
def _pool() -> str:
    rng = random.Random(0)
    kinds = {_prose: 40, _title: 20, _capitals: 22, _figures: 7, _code: 9, _alphabet: 2}
    return " ".join(kind(rng) for kind in rng.choices(list(kinds), list(kinds.values()), k=9000))


@cache
def _next_letters() -> dict[str, list[str]]:
    following = defaultdict(list)
    for word in _WORDS:
        padded = f"  {word} "
        for index in range(len(word) + 1):
            following[padded[index : index + 2]].append(padded[index + 2])
    return following


def _word(rng: random.Random) -> str:
    if rng.random() < 0.55:
        return rng.choice(_WORDS) + (rng.choice(_ENDINGS) if rng.random() < 0.25 else "")
    word = "  "
    while len(word) < 14 and (letter := rng.choice(_next_letters()[word[-2:]])) != " ":
        word += letter
    return word.strip()


def _words(rng: random.Random, short_share: float, punctuated: float) -> list[str]:
    words = []
    for _ in range(rng.randint(6, 12)):
        word = rng.choice(_SHORT_WORDS) if rng.random() < short_share else _word(rng)
        if rng.random() < punctuated:
            word = rng.choice(
                ("{},",) * 6 + ("{}.",) * 4 + ("{}:", "{};", "{}!", "{}?", "({})", "“{}”", "{} –", "{} &")
            ).format(word)
        words.append(word)
    return words


def _prose(rng: random.Random) -> str:
    words = _words(rng, 0.35, 0.12)
    return " ".join(word.capitalize() if rng.random() < 0.08 else word for word in words)


def _title(rng: random.Random) -> str:
    return " ".join(word.capitalize() for word in _words(rng, 0.12, 0.05))


def _capitals(rng: random.Random) -> str:
    return " ".join(_words(rng, 0.15, 0.05)).upper()


def _filled(rng: random.Random, patterns: tuple[str, ...]) -> str:
    def fill(mark: str) -> str:
        if mark in "wW":
            return _word(rng).capitalize() if mark == "W" else _word(rng)
        return rng.choice(string.digits) if mark == "#" else mark

    return " ".join(
        pattern if pattern.isalpha() and len(pattern) > 2 else "".join(map(fill, pattern))
        for pattern in rng.choices(patterns, k=9)
    )


def _figures(rng: random.Random) -> str:
    return _filled(rng, _FIGURES + ("W", "W:") * 3)


def _code(rng: random.Random) -> str:
    return _filled(rng, _CODE)


def _alphabet(rng: random.Random) -> str:
    pairs = "".join(letter + letter.lower() for letter in string.ascii_uppercase)
    runs = (
        string.ascii_uppercase,
        string.ascii_lowercase,
        pairs,
        string.digits * 2,
        "".join(rng.sample(LATIN, 24)),
    )
    return " ".join(rng.sample(runs, 2))
