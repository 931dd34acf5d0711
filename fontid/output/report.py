"""`--report`: one self-contained HTML page, with each crop above specimens of its candidates."""

import base64
import io
import tempfile
from collections import defaultdict
from pathlib import Path

import cv2
import jinja2
import numpy as np
from PIL import Image

from fontid.arrays import Pixels
from fontid.identifier import Identifier
from fontid.model.manifest import SPECIMENS_FILE
from fontid.output import writer
from fontid.reading.pages import Raster
from fontid.results import Font, Match, Page
from fontid.storage import replacing
from fontid.terminal import printable
from fontid.typefaces.faces import nearest_face
from fontid.typefaces.specimens import Specimens, draw_specimen
from fontid.vision.scaling import resized

# The longer side of a page's picture and a crop's height: for one page, and for each of many.
_PICTURE_SIDE, _CROP_HEIGHT = (1400, 560), (112, 56)
_CROP_ASPECT = 9


class Report(writer.Writer):
    def __init__(self, path: Path, identifier: Identifier, several: bool) -> None:
        self._path, self._several = path.resolve(), several
        self._catalogue = identifier.catalogue
        self._numbers = {
            candidate.family: number for number, candidate in enumerate(self._catalogue.candidates)
        }
        self._stored = Specimens(identifier.model_folder / SPECIMENS_FILE)
        # Each specimen is in the page once, however many matches show it.
        self._specimens: dict[bytes, int] = {}
        self._pages_of: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self._count = 0
        # Finished sections wait on disk, so that memory does not grow with the pages.
        self._sections = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115

        self._templates = jinja2.Environment(
            loader=jinja2.FileSystemLoader(Path(__file__).parent),
            autoescape=True,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self._templates.filters |= {"printable": printable, "data_url": _data_url}
        self._templates.globals |= {"text": writer, "specimen": self._specimen, "several": several}

    def write(self, page: Page, raster: Raster | None) -> None:
        self._count += 1
        for name in writer.family_names(page) or ["(failed)" if page.error else "(no text)"]:
            self._pages_of[name].append((self._count, page.label))
        picture, crops = None, []
        if raster:
            scale = min(_PICTURE_SIDE[self._several] / max(raster.pixels.shape[:2]), 1)
            picture = _webp(resized(raster.pixels, scale), 45 if self._several else 80)
            crops = [_webp(_crop(raster, font, _CROP_HEIGHT[self._several]), 70) for font in page.fonts]
        section = self._templates.get_template("report_page.html")
        self._sections.write(section.render(page=page, number=self._count, picture=picture, crops=crops))

    def finish(self) -> None:
        self._sections.seek(0)
        overview = sorted(self._pages_of.items(), key=lambda item: (item[0].startswith("("), -len(item[1])))
        covers = {name: self._specimen(Match(name, 400, False, 0)) for name, _ in overview}
        chunks = self._templates.get_template("report.html").generate(
            sections=self._sections,
            count=self._count,
            overview=overview,
            covers=covers,
            specimens=self._specimens,
        )
        with self._sections, replacing(self._path) as draft, draft.open("w", encoding="utf-8") as file:
            file.writelines(chunks)

    def _specimen(self, match: Match) -> int | None:
        """Return the number of the picture that is nearest to a match's style."""
        number = self._numbers.get(match.family, -1)
        weight, italic = match.weight or 400, bool(match.italic)
        if added := self._catalogue.added_faces.get(number):
            faces = (entry.face for entry in added)
            picture = draw_specimen(nearest_face(faces, weight, italic))
        elif not (picture := self._stored.nearest(number, weight, italic) or b""):
            return None
        return self._specimens.setdefault(picture, len(self._specimens) + 1)


def _crop(raster: Raster, font: Font, rows: int) -> Pixels:
    """The start of the font's largest region, level."""
    boxes = [
        np.array(region.box, np.float32) * len(raster.pixels) / raster.size[1] for region in font.regions
    ]
    corners = max(boxes, key=cv2.contourArea)
    across, down = corners[1] - corners[0], corners[3] - corners[0]
    height = max(float(np.linalg.norm(down)), 1)
    length = max(float(np.linalg.norm(across)), 1)
    origin = corners[0] - 0.15 * down
    size = (round(min(length, height * _CROP_ASPECT)), round(1.3 * height))
    mapping = np.column_stack([across / length, down / height, origin])
    level = cv2.warpAffine(
        raster.pixels, mapping, size, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE
    )
    return resized(level, min(rows / len(level), 1))


def _webp(pixels: Pixels, quality: int) -> bytes:
    encoded = io.BytesIO()
    Image.fromarray(pixels).save(encoded, "WEBP", quality=quality, method=2)
    return encoded.getvalue()


def _data_url(webp: bytes) -> str:
    return "data:image/webp;base64," + base64.b64encode(webp).decode()
