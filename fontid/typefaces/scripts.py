"""The scripts in which fontid names fonts."""

import unicodedata
from collections import Counter
from typing import NamedTuple

LATIN = "Latin"
EAST_ASIAN = ("Chinese", "Japanese", "Korean")


class Script(NamedTuple):
    # How the Unicode names of its letters begin.
    prefixes: tuple[str, ...]
    specimen: str
    # Everyday words with a wide choice of letters. A font that draws them has the script.
    words: str
    # Whether its letters join or carry marks, so that nobody spaces them out.
    joined: bool = False


SCRIPTS = {
    LATIN: Script(("LATIN",), "Ragged Quays 27", "ragest Quickly whomfb end tips RAGES MOCKY"),
    "Cyrillic": Script(
        ("CYRILLIC",),
        "Жаркий День 27",
        "Жаркий день был уже на исходе когда Люди пошли через мост ГОРОД ЗАСЫПАЛ тихая вода Работа",
    ),
    "Greek": Script(
        ("GREEK",),
        "Γαλάζιο Ξημέρωμα",
        "Γαλάζιο ξημέρωμα πάνω από το λιμάνι και οι βάρκες φεύγουν ΚΑΛΗ ΣΑΣ ΜΕΡΑ για την θάλασσα",
    ),
    "Arabic": Script(
        ("ARABIC",),
        "صباح جميل في المدينة",
        "صباح جميل في المدينة حيث يذهب الناس إلى العمل كل يوم مع طلوع الشمس قبل أن تفتح الأسواق أبوابها",
        joined=True,
    ),
    "Hebrew": Script(
        ("HEBREW",),
        "בוקר טוב לכל העיר",
        "בוקר טוב לכל העיר אנשים הולכים אל הנמל עם סלים של פירות ודגים לפני שהשמש זורחת מעל הים",
    ),
    "Devanagari": Script(
        ("DEVANAGARI",),
        "सुबह का शहर",
        "सुबह का शहर बहुत शांत था और लोग अपने काम के लिए घर से निकल रहे थे तभी बारिश होने लगी",
        joined=True,
    ),
    "Bengali": Script(
        ("BENGALI",),
        "সকালের শহর",
        "সকালের শহর খুব শান্ত ছিল এবং মানুষ তাদের কাজের জন্য বাড়ি থেকে বের হয়ে নদীর দিকে যায়",
        joined=True,
    ),
    "Tamil": Script(
        ("TAMIL",),
        "காலை நேர நகரம்",
        "காலை நேர நகரம் மிகவும் அமைதியாக இருந்தது மக்கள் வேலைக்கு சென்றனர்",
        joined=True,
    ),
    "Thai": Script(
        ("THAI",),
        "เมืองในยามเช้า",
        "เมืองในยามเช้า เงียบสงบมาก ผู้คนออกจากบ้าน ไปทำงาน ก่อนที่ฝนจะตก และตลาดเปิด",
        joined=True,
    ),
    "Chinese": Script(
        ("CJK",), "山水有新意", "山水有新意 我在大地上 你的生活是最好的 中文和天下 不同的人都可以 成功出名"
    ),
    "Japanese": Script(
        ("HIRAGANA", "KATAKANA"),
        "あたらしい日本のまち",
        "あたらしい日本のまち きれいなホテル 大きなニュースを見る 今年はよくできました 人と話す",
    ),
    "Korean": Script(
        ("HANGUL",),
        "아름다운 도시의 하루",
        "아름다운 도시의 하루 우리는 정말 좋은 사람을 만나고 있습니다 그리고 세상에서",
    ),
}
_BY_PREFIX = {prefix: name for name, script in SCRIPTS.items() for prefix in script.prefixes}


def script_of_letter(letter: str) -> str | None:
    return _BY_PREFIX.get(unicodedata.name(letter, "").partition(" ")[0])


def script_of_text(text: str) -> str | None:
    """The script of most of the letters, or None if fontid has no fonts for it. Figures count as Latin."""
    letters: Counter[str | None] = Counter()
    for letter, count in Counter(filter(str.isalpha, unicodedata.normalize("NFKC", text))).items():
        letters[script_of_letter(letter)] += count
    if letters["Japanese"]:
        letters["Japanese"] += letters.pop("Chinese", 0)
    return letters.most_common(1)[0][0] if letters else LATIN
