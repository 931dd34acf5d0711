"""Small PDFs, written out object by object."""

import io

from fontTools.ttLib import TTFont


def stream(data, entries=""):
    data = data.encode("latin-1") if isinstance(data, str) else data
    return f"<<{entries}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"


def text(words, font="F1", size=14, at=(40, 150), before=""):
    return f"q BT {before} /{font} {size} Tf {at[0]} {at[1]} Td ({words}) Tj ET Q\n"


def form(content, entries="/BBox[0 0 400 200]"):
    """A form XObject, which has the page's resources."""
    return stream(content, f"/Subtype/Form{entries}")


def composite(name, encoding="Identity-H", ordering="Identity", descriptor="", more=""):
    """A Type 0 font's dictionary."""
    return (
        f"<</Type/Font/Subtype/Type0/BaseFont/{name}/Encoding/{encoding}{more}/DescendantFonts[<</Type/Font"
        f"/Subtype/CIDFontType2/BaseFont/{name}/CIDSystemInfo<</Registry(Adobe)/Ordering({ordering})"
        f"/Supplement 0>>/DW {600 if descriptor else 1000}/CIDToGIDMap/Identity/FontDescriptor<<"
        f"/FontName/{name}/Flags 6/Ascent 880/Descent -120/FontBBox[0 -200 1000 900]{descriptor}>>>>]>>"
    )


def type0_pdf(words, name, file, content="{}", **options):
    """`words`, from left to right, in glyphs 0.6 em apart. Their text goes into the braces of `content`."""
    own = TTFont(file)
    glyphs = {letter: f"{own.getGlyphID(own.getBestCmap()[ord(letter)]):04X}" for letter in words}
    pairs = "".join(f"<{glyph}><{ord(letter):04X}>" for letter, glyph in glyphs.items())
    font = composite(name, descriptor="/FontFile2 4 0 R", more="/ToUnicode 5 0 R")
    objects = [stream(file.read_bytes()), stream(f"{len(glyphs)} beginbfchar {pairs} endbfchar")]
    shown = f"BT /F1 14 Tf 40 150 Td <{''.join(glyphs[letter] for letter in words)}> Tj ET"
    return pdf(content.format(shown), [font], objects=objects, **options)


def pdf(
    content,
    fonts,
    size=(400, 200),
    page="",
    picture=None,
    field=None,
    objects=(),
    resources="",
    annotations="",
    catalog="",
    inherited=False,
):
    """`fonts` are F1, F2...: each a name, a name and a file to embed, or a dictionary.

    `picture` is drawn by /Im Do. `objects` are numbered from 4. An `inherited` page takes its size and
    resources from its parent.
    """
    objects = [None, None, None, *objects]

    def add(body):
        objects.append(body)
        return f"{len(objects)} 0 R"

    def font(name, file=None):
        if name.startswith("<<"):
            return add(name)
        if file is None:
            return add(f"<</Type/Font/Subtype/TrueType/BaseFont/{name}/Encoding/WinAnsiEncoding>>")
        own = TTFont(file)
        widths = (own["hmtx"][own.getBestCmap().get(code, ".notdef")][0] for code in range(32, 127))
        widths = " ".join(str(1000 * width // own["head"].unitsPerEm) for width in widths)
        kind, key = ("TrueType", "FontFile2") if "glyf" in own else ("Type1", "FontFile3")
        program = add(stream(file.read_bytes(), "/Subtype/OpenType" * (kind == "Type1")))
        descriptor = add(f"<</Type/FontDescriptor/FontName/{name}/Flags 32/{key} {program}>>")
        return add(
            f"<</Type/Font/Subtype/{kind}/BaseFont/{name}/Encoding/WinAnsiEncoding"
            f"/FirstChar 32/LastChar 126/Widths[{widths}]/FontDescriptor {descriptor}>>"
        )

    named = (f"/F{n} {font(*own) if isinstance(own, tuple) else font(own)}" for n, own in enumerate(fonts, 1))
    resources += f"/Font<<{''.join(named)}>>"
    if picture:
        picture.convert("RGB").save(encoded := io.BytesIO(), "JPEG", quality=95)
        entries = f"/Subtype/Image/Width {picture.width}/Height {picture.height}/ColorSpace/DeviceRGB"
        image = add(stream(encoded.getvalue(), entries + "/BitsPerComponent 8/Filter/DCTDecode"))
        resources += f"/XObject<</Im {image}>>"
    if field:
        widget = add(f"<</Subtype/Widget/FT/Tx/T(a)/F 4/V({field})/DA(/F1 20 Tf 0 g)/Rect[20 80 380 120]>>")
        annotations += widget
        catalog += f"/AcroForm<</Fields[{widget}]/NeedAppearances true/DR<<{resources}>>>>"
    page += f"/Annots[{annotations}]" * bool(annotations)
    shared = f"/MediaBox[0 0 {size[0]} {size[1]}]/Resources<<{resources}>>"
    objects[0] = f"<</Type/Catalog/Pages 2 0 R{catalog}>>"
    objects[1] = f"<</Type/Pages/Kids[3 0 R]/Count 1{shared * inherited}>>"
    objects[2] = (
        f"<</Type/Page/Parent 2 0 R{shared * (not inherited)}{page}/Contents {add(stream(content))}>>"
    )

    data, table = b"%PDF-1.7\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(data):010} 00000 n \n"
        data += (
            f"{number} 0 obj\n".encode() + (body.encode() if isinstance(body, str) else body) + b"\nendobj\n"
        )
    return (
        data
        + f"{table}trailer<</Root 1 0 R/Size {len(objects) + 1}>>\nstartxref\n{len(data)}\n%%EOF".encode()
    )


def answers(identifier, data, **options):
    """The family, style and source of each font on a file's only page."""
    [page] = identifier.identify(data, **options)
    assert page.error is None
    return [(font.matches[0].family, font.matches[0].style, font.matches[0].source) for font in page.fonts]
