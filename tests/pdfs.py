"""Small PDFs, written out object by object."""

import io

from fontTools.ttLib import TTFont


def stream(data, entries=""):
    data = data.encode("latin-1") if isinstance(data, str) else data
    return f"<<{entries}/Length {len(data)}>>stream\n".encode() + data + b"\nendstream"


def text(words, font="F1", size=14, at=(40, 150), before=""):
    return f"q BT {before} /{font} {size} Tf {at[0]} {at[1]} Td ({words}) Tj ET Q\n"


def pdf(content, fonts, size=(400, 200), page="", picture=None, field=None):
    """`fonts` maps F1, F2... to a name, or to a name and a file to embed. `picture` is drawn by /Im Do."""
    objects = [None, "<</Type/Pages/Kids[3 0 R]/Count 1>>", None]

    def add(body):
        objects.append(body)
        return f"{len(objects)} 0 R"

    def font(name, file=None):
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
    resources, form = f"/Font<<{''.join(named)}>>", ""
    if picture:
        picture.convert("RGB").save(encoded := io.BytesIO(), "JPEG", quality=95)
        entries = f"/Subtype/Image/Width {picture.width}/Height {picture.height}/ColorSpace/DeviceRGB"
        image = add(stream(encoded.getvalue(), entries + "/BitsPerComponent 8/Filter/DCTDecode"))
        resources += f"/XObject<</Im {image}>>"
    if field:
        widget = add(f"<</Subtype/Widget/FT/Tx/T(a)/F 4/V({field})/DA(/F1 20 Tf 0 g)/Rect[20 80 380 120]>>")
        page += f"/Annots[{widget}]"
        form = f"/AcroForm<</Fields[{widget}]/NeedAppearances true/DR<<{resources}>>>>"
    objects[0] = f"<</Type/Catalog/Pages 2 0 R{form}>>"
    box = f"/MediaBox[0 0 {size[0]} {size[1]}]"
    objects[2] = (
        f"<</Type/Page/Parent 2 0 R{box}{page}/Resources<<{resources}>>/Contents {add(stream(content))}>>"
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
