"""`--report`: one self-contained HTML page, with each font's crops above its candidates in the same words."""

import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from fontid.arrays import Pixels
from fontid.errors import FontidError
from fontid.output import html, phrases, pictures
from fontid.output.writer import Writer
from fontid.results import Font, Match, Page
from fontid.storage import replacing
from fontid.terminal import notice

# For one page, and for each of many: the page's longer side, its quality, and a crop's rows.
_SIZES = {False: (1600, 80, 96), True: (640, 45, 48)}
_THUMBNAIL_SIDE = 120


class _Appearance(NamedTuple):
    """A page, in the overview's list for one family."""

    number: int
    label: str
    confidence: float | None


class Report(Writer):
    def __init__(
        self, path: Path, draw: Callable[[Match, str | None, str | None], Image.Image | None], several: bool
    ) -> None:
        self._path, self._draw, self._several = path.resolve(), draw, several
        self._appearances: dict[str, list[_Appearance]] = defaultdict(list)
        self._leads: dict[str, Font] = {}
        self._problems: set[str] = set()
        self._count = 0
        # Finished sections wait on disk, so that memory does not grow with their pictures.
        self._sections = tempfile.TemporaryFile("w+", encoding="utf-8")  # noqa: SIM115
        self._templates = html.environment()
        self._templates.globals |= {"specimen": self._specimen, "several": several, "sizes": _SIZES[several]}

    def write(self, page: Page, picture: Pixels | None) -> None:
        number = self._count + 1
        thumbnail = (
            pictures.page_picture(picture[: 2 * picture.shape[1]], _THUMBNAIL_SIDE, 50)
            if self._several and picture is not None
            else None
        )
        section = self._templates.get_template("report_page.html")
        self._sections.write(section.render(page=page, number=number, picture=picture, thumbnail=thumbnail))
        self._count = number
        found = phrases.found_families(page)
        for name in found or ["(failed)" if page.error else "(no text)"]:
            sure = name in found and found[name].status == "ok"
            self._appearances[name].append(
                _Appearance(number, page.label, found[name].matches[0].confidence if sure else None)
            )
            if sure:
                self._leads.setdefault(name, found[name])

    def finish(self, complete: bool) -> None:
        with self._sections:
            if not self._count:
                return
            self._sections.seek(0)
            overview = sorted(
                self._appearances.items(), key=lambda item: (item[0] not in self._leads, -len(item[1]))
            )
            chunks = self._templates.get_template("report.html").generate(
                sections=self._sections,
                count=self._count,
                overview=overview,
                leads=self._leads,
                complete=complete,
            )
            with replacing(self._path) as draft, draft.open("w", encoding="utf-8") as file:
                file.writelines(chunks)

    def _specimen(self, match: Match, text: str | None, script: str | None) -> str | None:
        """A damaged file costs its specimens, and not the report."""
        try:
            drawn = self._draw(match, text, script)
        except FontidError as error:
            if str(error) not in self._problems:
                self._problems.add(str(error))
                notice(f"fontid: the report lacks some specimens: {error}")
            return None
        return pictures.data_url(pictures.specimen_picture(drawn)) if drawn else None
