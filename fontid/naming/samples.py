"""A few of a font's words, to show which text is meant. They are read after the font has been named."""

from fontid.locating.recogniser import Recogniser
from fontid.naming import thresholds
from fontid.naming.namer import NamedText


def read_sample(recogniser: Recogniser, text: NamedText) -> str | None:
    if not text.pieces or text.script not in thresholds.RECOGNISED_SCRIPTS:
        return None
    lead = max(text.pieces, key=lambda piece: piece.area)
    line, start, end = lead.line, lead.start, lead.end
    reach = start + 2 * thresholds.SAMPLE_ASPECT / line.place.aspect
    if reach < end:
        end = max((last for _, last in line.words if (start + reach) / 2 < last <= reach), default=reach)
    seen = recogniser.read(line.strip[:, line.columns(start, end)], thresholds.SAMPLE_SQUEEZE)
    words = " ".join(seen.text.split())
    return words if words and seen.clarity.mean() >= thresholds.SAMPLE_CLARITY else None
