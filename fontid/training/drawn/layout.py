"""Setting a batch of lines from the atlas and cropping them as the detector would."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from fontid.model.manifest import InputSpec
from fontid.model.traits import FRAMING_UNITS
from fontid.training.data.sample_rng import SampleRng
from fontid.training.drawn.atlas import ROWS, STEPS_PER_PIXEL, STREAM_LENGTH, Atlas

SUPERSAMPLING = 2
_GLYPHS = 27
# Neighbouring glyphs go to different layers, so that they may overlap.
_LAYERS = 3
_CANVAS_WIDTH = 320
_LETTER_ROWS = 42
# The shares of lines that designers and tables have done something to.
_IN_CELL, _WIDELY_SPACED, _SQUEEZED, _ARCHED = 0.03, 0.03, 0.04, 0.05


class SetLines(NamedTuple):
    # Coverage, supersampled.
    ink: Tensor
    pictured: Tensor
    framing: Tensor


class LineSetter(nn.Module):
    columns: Tensor
    cells: Tensor
    first_cells: Tensor
    glyphs: Tensor
    steps: Tensor
    spaceable: Tensor

    def __init__(self, atlas: Atlas, spec: InputSpec, spaceable: list[bool]) -> None:
        """`spaceable` tells for each face whether its script allows tracking."""
        super().__init__()
        self.spec = spec
        self.register_buffer("spaceable", torch.tensor(spaceable))
        for name, array in atlas._asdict().items():
            self.register_buffer(name, torch.from_numpy(array))

    def forward(self, faces: Tensor, slant: Tensor, warped: Tensor, whole: Tensor, run: int) -> SetLines:
        """`warped` marks samples seen through a camera, and `whole` those that may not be cut short."""
        rng = SampleRng(len(faces), faces.device, run)
        short = rng.chance(0.14) & ~whole
        count = torch.where(short, (1 + 8 * rng.uniform() ** 0.6).floor(), _GLYPHS)
        canvas, top, bottom, right = self._set_line(faces, count.view(-1, 1), rng)

        height, width = self.spec.height, self.spec.width
        # Most crops are good, some are loose or tight, and a few are bad enough to need cutting again.
        roll = rng.uniform()
        sloppiness = 1 + 1.2 * (roll > 0.7) + 1.8 * (roll > 0.93)
        size = (sloppiness * rng.uniform(-0.19, 0.13)).exp()
        offset = rng.normal(0.03 * sloppiness)
        slope = rng.normal(torch.where(warped, 0.015, 0.005) * sloppiness)
        lean = rng.normal(torch.where(warped, 0.05, 0.008) * sloppiness.clamp(max=3))
        zoom = (bottom - top).clamp(min=20) / (height * self.spec.fill * size)
        stretch = rng.normal(torch.where(warped, 0.1, 0.015)).exp()
        stretch = stretch * (rng.chance(_SQUEEZED) * rng.uniform(-0.3, 0.3)).exp()

        y, x = (
            (torch.arange(side * SUPERSAMPLING, device=faces.device) + 0.5) / SUPERSAMPLING
            for side in (height, width)
        )
        y, x = y.view(1, 1, -1, 1) - height / 2, x.view(1, 1, 1, -1)
        along = x / width * 2 - 1
        arc = rng.chance(_ARCHED) * rng.uniform(-4, 4) * (along**2 - 1 / 3)
        creases = torch.sin(x * rng.uniform(0.03, 0.15) + rng.uniform(0, 2 * math.pi)) * rng.normal(0.35)
        # Hinting moves the x-height and baseline to whole pixels.
        phase = y * rng.uniform(0.15, 0.3) + rng.uniform(0, 2 * math.pi)
        y = y + ~warped * rng.normal(0.4) * phase.sin()
        middle = offset * height + slope * (x - width / 2) - warped * (along**2 * rng.normal(0.8) + creases)
        y = (y - middle - arc).mul_(1 + warped * along * rng.normal(0.025))

        start = torch.where(short | rng.chance(0.3), rng.uniform(-14, 0), rng.uniform(0, 20))
        u, v = (y * (slant + lean)).add_(x + start).mul_(zoom * stretch), y * zoom
        ink = _sample(canvas, u, v + (top + bottom) / 2)
        ink = rng.sometimes(0.4, _add_neighbours, ink, canvas, u, v, top, bottom)
        ink = rng.sometimes(0.1, _add_rule, ink, v, (bottom - top).clamp(min=20))
        ink = rng.sometimes(0.04, _add_border, ink)
        ink = rng.sometimes(_IN_CELL, _add_cell, ink)

        # Past a short line's end, and past the edge of a closely cut image, there is no picture.
        x, y = x[..., ::SUPERSAMPLING], y[..., ::SUPERSAMPLING, ::SUPERSAMPLING]
        end = (right / (zoom * stretch) - start + rng.uniform(2, 12)).clamp(min=12)
        edge = height * self.spec.fill * size * rng.uniform(0.5, 0.8) + 100 * rng.chance(0.85 - 0.15 * warped)
        framing = [
            value / unit for value, unit in zip((size.log(), offset, slope, lean), FRAMING_UNITS.values())
        ]
        return SetLines(ink, (x < end) & (y.abs() < edge), torch.cat(framing, 1).flatten(1))

    def _set_line(
        self, faces: Tensor, count: Tensor, rng: SampleRng
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return canvases (batch × 1 × column × row) and their ink's top, bottom and right edges."""
        slots = torch.arange(_GLYPHS, device=faces.device)
        places = torch.randint(STREAM_LENGTH - _GLYPHS, (len(faces), 1), device=faces.device) + slots
        cells = self.cells[self.first_cells[faces, None] + self.glyphs[faces[:, None], places]]
        starts, widths, tops, bottoms = cells.unbind(-1)
        # A line that begins with a space still needs a letter.
        count = count + (widths[:, :1] == 0)

        tracking = rng.chance(0.35) * rng.normal(1.0) + rng.chance(0.1) * rng.uniform(0, 3.6) ** 2
        tracking = tracking + rng.chance(_WIDELY_SPACED) * rng.uniform(0.2, 0.8) * _LETTER_ROWS
        tracking = tracking.view(-1, 1) * self.spaceable[faces, None]
        word_spacing = rng.chance(0.2) * rng.uniform(-3, 16)
        steps = self.steps[faces[:, None], places] / STEPS_PER_PIXEL
        steps = steps + tracking + (widths == 0) * word_spacing.view(-1, 1)
        lefts = (steps.cumsum(1) - steps[:, :1]).round().long()
        widths = widths * (slots < count)

        x = torch.arange(_CANVAS_WIDTH, device=faces.device)
        offsets = x - lefts[:, :, None]
        sources = torch.where(
            (offsets >= 0) & (offsets < widths[:, :, None]), starts[:, :, None] + offsets, 0
        )
        layers = sources.view(len(faces), -1, _LAYERS, _CANVAS_WIDTH).amax(1)
        canvas = self.columns.index_select(0, layers.flatten()).view(*layers.shape, ROWS)
        canvas = canvas.amax(1, keepdim=True) / 255

        # A line's height comes from all of its letters, even those outside the window.
        measured = (slots < count) & (slots < rng.uniform(4, 30).view(-1, 1))
        top = torch.where(measured, tops, ROWS).amin(1)
        bottom = torch.where(measured, bottoms, 0).amax(1)
        right = ((lefts + widths) * (widths > 0)).amax(1)
        return canvas, top.view(-1, 1, 1, 1), bottom.view(-1, 1, 1, 1), right.view(-1, 1, 1, 1)


def _sample(canvas: Tensor, columns: Tensor, rows: Tensor) -> Tensor:
    grid = torch.cat([rows.mul(2 / ROWS), columns.mul(2 / _CANVAS_WIDTH)], 1).sub_(1)
    return functional.grid_sample(canvas, grid.permute(0, 2, 3, 1), align_corners=False)


def _add_neighbours(
    rng: SampleRng, ink: Tensor, canvas: Tensor, u: Tensor, v: Tensor, top: Tensor, bottom: Tensor
) -> Tensor:
    """The lines above and below, taken from other parts of the same one. `v` counts from its middle."""
    pitch = (bottom - top).clamp(min=44) * rng.uniform(0.98, 1.35)
    side = v.sign()
    others = _sample(canvas, u + rng.uniform(20, 90) + side * 15, v - side * pitch + (top + bottom) / 2)
    return torch.maximum(ink, others)


def _add_rule(rng: SampleRng, ink: Tensor, v: Tensor, height: Tensor) -> Tensor:
    """An underline, or ruled paper."""
    level = rng.uniform(0.3, 0.65) * torch.where(rng.chance(0.7), 1, -1.3)
    rule = (v / height - level).abs() < rng.uniform(0.012, 0.04)
    return torch.maximum(ink, rule * rng.uniform(0.2, 1.4).clamp(max=1))


def _add_border(rng: SampleRng, ink: Tensor) -> Tensor:
    x = torch.arange(ink.shape[3], device=ink.device)
    border = (x - rng.uniform(0, ink.shape[3])).abs() < rng.uniform(0.8, 2.4)
    return torch.maximum(ink, border * rng.uniform(0.2, 1.4).clamp(max=1))


def _add_cell(rng: SampleRng, ink: Tensor) -> Tensor:
    """A table cell's edges, close above and below the line."""
    y = torch.arange(ink.shape[2], device=ink.device).view(-1, 1)
    inset, half_width = rng.uniform(0, 7), rng.uniform(0.8, 2.4)
    edges = ((y - inset).abs() < half_width) | ((y + inset + rng.normal(2) - ink.shape[2]).abs() < half_width)
    return _add_border(rng, torch.maximum(ink, edges * rng.uniform(0.3, 1.4).clamp(max=1)))
