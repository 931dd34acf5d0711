"""What the recogniser is asked once the fonts are named: a few words of each, and whether it has any."""

from collections import Counter

from fontid.locating.recogniser import Recogniser
from fontid.naming import thresholds
from fontid.naming.namer import NamedText
from fontid.typefaces.scripts import LATIN


def without_ornaments(recogniser: Recogniser, texts: list[NamedText]) -> list[NamedText]:
    """Dots and icons that stand in a row pass for letters, and then get a font to themselves."""
    sizes: Counter[str] = Counter()
    for text in texts:
        sizes[text.matches[0].family] += sum(piece.evidence.windows for piece in text.pieces)

    def is_ornament(text: NamedText) -> bool:
        lead = max(text.pieces, key=lambda piece: piece.area)
        small = sizes[text.matches[0].family] <= min(
            thresholds.STRAY_WINDOWS, thresholds.STRAY_SHARE * sizes.total()
        )
        checkable = text.script in thresholds.RECOGNISED_SCRIPTS or (
            lead.strip.shape[1] < thresholds.WORD_ASPECT * len(lead.strip)
            and text.matches[0].confidence < thresholds.STRAY_CONFIDENCE
        )
        return small and checkable and not recogniser.read(lead.strip).clear_letters(thresholds.STRAY_CLARITY)

    return [text for text in texts if not is_ornament(text)]


def read_sample(recogniser: Recogniser, text: NamedText) -> str | None:
    if not text.pieces or text.script not in thresholds.RECOGNISED_SCRIPTS:
        return None
    lead = max(text.pieces, key=lambda piece: piece.area)
    line, start, end = lead.line, lead.start, lead.end
    reach = start + 2 * thresholds.SAMPLE_ASPECT / line.place.aspect
    if reach < end:
        # At the end of a word, if one ends near enough.
        ends = [last for _, last in line.words if abs(last - reach) < (reach - start) / 2 and last <= end]
        end = max((last for last in ends if last <= reach), default=min(ends, default=reach))
    squeeze = thresholds.SAMPLE_SQUEEZE if text.script == LATIN else 1.0
    seen = recogniser.read(line.strip[:, line.columns(start, end)], squeeze)
    words = " ".join(seen.text.split())
    return words if words and seen.clarity.mean() >= thresholds.SAMPLE_CLARITY else None
