"""What a PDF says of its fonts counts, and the rest goes by its pixels."""

import io

import cv2
import numpy as np
import pytest
from drawing import HAND, PROSE, SANS, SERIF, line
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure
from pdfs import pdf, text

from fontid.typefaces.names import parse_postscript_name


def answers(identifier, data, **options):
    [page] = identifier.identify(data, **options)
    assert page.error is None
    return [(font.matches[0].family, font.matches[0].style, font.matches[0].source) for font in page.fonts]


@pytest.mark.parametrize(
    ("name", "family", "style"),
    [
        ("Calibri", "Calibri", "Regular"),
        ("ABCDEF+TimesNewRomanPS-BoldItalicMT", "Times New Roman", "Bold Italic"),
        ("TimesNewRomanPSMT", "Times New Roman", "Regular"),
        ("Times-Roman", "Times", "Regular"),
        ("Arial,Bold", "Arial", "Bold"),
        ("ArialMT", "Arial", "Regular"),
        ("Arial-Black", "Arial Black", None),
        ("ArialNarrow-Italic", "Arial Narrow", "Italic"),
        ("HelveticaNeueLTStd-BdCn", "Helvetica Neue Condensed", "Bold"),
        ("MyriadPro-SemiboldIt", "Myriad", "SemiBold Italic"),
        ("SegoeUI-Light", "Segoe UI", "Light"),
        ("TrebuchetMS", "Trebuchet MS", "Regular"),
        ("LiberationSans-Bold", "Liberation Sans", "Bold"),
        ("DejaVuSans", "DejaVu Sans", "Regular"),
        ("PTSerif-Regular", "PT Serif", "Regular"),
        ("SourceSans3-Regular", "Source Sans 3", "Regular"),
        ("NimbusRomNo9L-MediItal", "Nimbus Roman", "Bold Italic"),
        ("CMBX12", "Computer Modern", "Bold"),
        ("LMRoman10-Italic", "Latin Modern Roman", "Italic"),
        ("Inter18pt-Bold", "Inter", "Bold"),
        ("OpenSansRoman-Bold", "Open Sans", "Bold"),
        ("MontserratThin-Regular", "Montserrat", "Regular"),
        ("IBMPlexSans-SmBld", "IBM Plex Sans", "SemiBold"),
        ("HiraginoSans-W3", "Hiragino Sans", "Light"),
        ("NotoSansCJKjp-Bold", "Noto Sans JP", "Bold"),
        ("AcmeGrotesk-ExtraBold", "Acme Grotesk", "ExtraBold"),
    ],
)
def test_a_named_font_is_the_answer_though_it_is_not_embedded(identifier, name, family, style):
    [found] = answers(identifier, pdf(text(PROSE[0]), [name]))
    assert found == (family, style or found[1], "pdf")


@pytest.mark.parametrize("name", ["F1", "CIDFont+F2", "TT1A2o00", "ABCDEF+T3Font_0", "Font12", "ABCDEF+"])
def test_a_meaningless_name_goes_by_the_pixels(identifier, name):
    assert answers(identifier, pdf(text(PROSE[0]), [(name, SANS)])) == [("Roboto", "Regular", "pixels")]


@settings(derandomize=True, deadline=None, database=None)
@given(st.text() | st.text("ABCMTldBoIt-,+ 019"))
def test_any_name_gives_a_family_or_nothing(name):
    face = parse_postscript_name(name)
    assert face is None or (face.family.strip() and face.weight in range(100, 1000, 100))


def test_a_substitute_is_warned_of(identifier):
    assert "substitute" in identifier.identify(pdf(text(PROSE[0]), ["F1"]))[0].warnings[0]


def test_a_named_font_has_its_place_words_and_alternatives(identifier):
    content = text("Bright", at=(40, 150)) + text("lanterns", at=(80, 150)) + text("swung", "F2", at=(40, 50))
    [page] = identifier.identify(data := pdf(content, ["Helvetica", "Courier"]))
    first = page.fonts[0]
    [region] = first.regions
    assert cv2.pointPolygonTest(np.float32(region.box), (100 * 200 / 72, 46 * 200 / 72), False) > 0
    assert (first.sample, first.matches[0].free_alternatives[0]) == ("Bright lanterns", "Nimbus Sans")
    assert answers(identifier, data, box=(0, 300, 900, 200)) == [("Courier", "Regular", "pdf")]


SCAN = "q 400 0 0 80 0 110 cm /Im Do Q\n"
HIDDEN = {
    "invisible": SCAN + text(PROSE[0], before="3 Tr"),
    "under the scan": text(PROSE[0]) + SCAN,
    "white on white": SCAN + text(PROSE[0], at=(40, 30), before="1 g"),
    "off the page": SCAN + text(PROSE[0], at=(40, 900)),
}


@pytest.mark.parametrize("layer", HIDDEN)
def test_text_that_does_not_show_does_not_count(identifier, layer):
    data = pdf(HIDDEN[layer], ["Helvetica"], picture=line(PROSE[0], SERIF, margin=70))
    assert answers(identifier, data) == [("Source Serif 4", "Regular", "pixels")]


def test_a_picture_beside_named_text_is_read_and_symbols_get_no_font(identifier):
    content = SCAN + text("Figure one", at=(40, 60)) + text("4 8 n u", "F2", at=(40, 20))
    data = pdf(content, ["Georgia", "ZapfDingbats"], picture=line(PROSE[0], HAND, margin=45))
    assert [found[::2] for found in answers(identifier, data)] == [
        ("Amatic SC", "pixels"),
        ("Georgia", "pdf"),
    ]


def test_text_that_clips_a_fill_is_read_beside_named_text(identifier):
    clipping = "q BT 7 Tr /F2 30 Tf 20 120 Td (Bright lanterns swung) Tj ET 0 0 400 200 re f Q\n"
    data = pdf(clipping + text("Figure one", at=(40, 60)), ["Georgia", ("Roboto-Regular", SANS)])
    assert [found[0] for found in answers(identifier, data)] == ["Roboto", "Georgia"]


def test_a_line_written_letter_by_letter_is_one_region_with_its_commas(identifier):
    letters = "".join(f"({letter}) Tj " for letter in "Sum 1,234.50")
    [font] = identifier.identify(pdf(f"BT /F1 14 Tf 40 150 Td {letters}ET", [("Roboto", SANS)]))[0].fonts
    assert (len(font.regions), font.sample) == (1, "Sum 1,234.50")


def test_a_filled_field_is_drawn(identifier):
    assert answers(identifier, pdf("", [("F1", SANS)], field=PROSE[0][:30]))[0][0] == "Roboto"


def test_the_user_unit_counts(identifier):
    data = pdf(text(PROSE[0], size=0.7, at=(2, 5)), [("F1", SANS)], size=(20, 10), page="/UserUnit 20")
    assert answers(identifier, data) == [("Roboto", "Regular", "pixels")]
    assert identifier.identify(data)[0].width == 1112


@pytest.mark.parametrize("header", [b"\xef\xbb\xbf", b"From: a scanner\r\n" * 200])
def test_bytes_before_the_header_do_no_harm(identifier, header):
    assert answers(identifier, header + pdf(text(PROSE[0]), ["Verdana"]))[0][0] == "Verdana"


def test_small_print_on_a_turned_a0_drawing(identifier):
    content = "2 w 60 60 3250 2260 re S\n" + text(PROSE[0], size=10, at=(2900, 100))
    content += text("Harbour Notes", "F2", 200, (300, 1800))
    data = pdf(content, [("F1", SANS), ("F2", HAND)], size=(3370, 2384), page="/Rotate 90")
    assert [found[0] for found in answers(identifier, data)] == ["Amatic SC", "Roboto"]


def test_a_font_that_draws_its_own_glyphs_is_no_substitute(identifier):
    figure = Figure(figsize=(6, 1))
    figure.text(0.05, 0.4, PROSE[0], size=14)
    figure.savefig(file := io.BytesIO(), format="pdf")
    assert answers(identifier, file.getvalue()) == [("DejaVu Sans", "Regular", "pdf")]
    [page] = identifier.identify(
        file.getvalue().replace(b"/BaseFont", b"/BaseName").replace(b"/FontName", b"/FontNick")
    )
    assert (page.warnings, page.fonts[0].matches[0].family, page.fonts[0].matches[0].source) == (
        (),
        "DejaVu Sans",
        "pixels",
    )
