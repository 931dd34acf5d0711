"""The templates that the report and the page share."""

from pathlib import Path

import jinja2

from fontid.output import phrases, pictures
from fontid.results import Font
from fontid.terminal import counted, printable

TEMPLATES = Path(__file__).with_name("templates")


def environment() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"printable": printable, "data_url": pictures.data_url, "outline": _outline}
    templates.globals |= {"phrases": phrases, "pictures": pictures, "counted": counted}
    return templates


def _outline(font: Font) -> str:
    """An SVG path around all of a font's regions."""
    return "".join("M" + " ".join(f"{x},{y}" for x, y in region.box) + "z" for region in font.regions)
