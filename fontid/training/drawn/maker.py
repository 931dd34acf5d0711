"""Drawing batches of labelled windows on the training device."""

import torch
from torch import Tensor, nn

from fontid.model.manifest import InputSpec
from fontid.model.traits import Content
from fontid.training.data.sample_rng import Dice
from fontid.training.data.source import NO_LABEL, Batch
from fontid.training.drawn.atlas import load_atlas
from fontid.training.drawn.damage import Medium, damage, damage_gently
from fontid.training.drawn.folder import ICONS, OTHER_SCRIPTS, Subject
from fontid.training.drawn.grounds import draw_grounds
from fontid.training.drawn.layout import Layout
from fontid.typefaces.scripts import SCRIPTS

WINDOW = InputSpec("line", height=48, width=128, fill=0.8)
# Shares of the windows.
_UPSIDE_DOWN, _NO_TEXT, _FAKED_ITALIC = 0.03, 0.02, 0.015
_UNLABELLED = {ICONS: (0.016, Content.NO_TEXT), OTHER_SCRIPTS: (0.012, Content.OTHER_SCRIPT)}


class WindowMaker(nn.Module):
    cumulative_shares: Tensor
    labels: Tensor
    contents: Tensor
    styles: Tensor
    grounds: Tensor

    def __init__(self, subjects: list[Subject], labels: list[int], shares: list[float]) -> None:
        """Subjects past the last label are icons, or in scripts outside the catalogue."""
        super().__init__()
        atlas = load_atlas(subjects)
        spaceable = [script in SCRIPTS and not SCRIPTS[script].joined for _, script, _ in subjects]
        self.layout = Layout(atlas, WINDOW, spaceable)
        extras = [subject.script for subject in subjects[len(labels) :]]
        parts = torch.tensor(shares + [_UNLABELLED[kind][0] / extras.count(kind) for kind in extras])
        # A font may turn out to have none of the characters that its folder promised.
        parts = parts.double() * torch.from_numpy(atlas.glyphs.any(1))
        self.register_buffer("cumulative_shares", (parts.cumsum(0) / parts.sum()).float())
        self.register_buffer("labels", torch.tensor(labels + [NO_LABEL] * len(extras)))
        contents = [Content.TEXT] * len(labels) + [_UNLABELLED[kind][1] for kind in extras]
        self.register_buffer("contents", torch.tensor(contents))
        self.register_buffer("styles", torch.tensor([subject.face.style for subject in subjects]))
        self.register_buffer("grounds", torch.from_numpy(draw_grounds()))

    def forward(self, count: int, gently: bool = False) -> Batch:
        dice = Dice(count, self.labels.device)
        subjects = torch.bucketize(dice.uniform().flatten(), self.cumulative_shares)
        subjects = subjects.clamp(max=len(self.labels) - 1)
        content = self.contents[subjects].view(-1, 1, 1, 1)
        weights, italics = self.styles[subjects].unbind(1)
        foreign = content == Content.OTHER_SCRIPT.value
        upside_down = dice.chance(torch.where(foreign, 0.15, _UPSIDE_DOWN))
        no_text = dice.chance(_NO_TEXT)
        faked_italic = dice.chance(_FAKED_ITALIC) & (italics == 0).view(-1, 1, 1, 1)
        slant = faked_italic * dice.uniform(0.2, 0.3)
        pixels, framing = self._draw(
            dice, subjects, slant, upside_down, no_text, foreign | upside_down, gently
        )

        content = torch.where(
            upside_down & (content == Content.TEXT.value), Content.UPSIDE_DOWN.value, content
        )
        content = torch.where(no_text, Content.NO_TEXT.value, content).flatten()
        return Batch(
            pixels,
            torch.where(content == Content.TEXT.value, self.labels[subjects], NO_LABEL),
            torch.cat([torch.stack([weights, italics + faked_italic.flatten(), content], 1), framing], 1),
        )

    def texts(self, subjects: Tensor, windows: int, gently: bool) -> Tensor:
        """Return several upright windows of each subject, all of them damaged alike."""
        dice = Dice(len(subjects) * windows, subjects.device, run=windows)
        never = dice.chance(0.0)
        return self._draw(
            dice, subjects.repeat_interleave(windows), never * 0.0, never, never, never, gently
        )[0]

    def _draw(
        self,
        dice: Dice,
        subjects: Tensor,
        slant: Tensor,
        upside_down: Tensor,
        no_text: Tensor,
        whole: Tensor,
        gently: bool,
    ) -> tuple[Tensor, Tensor]:
        medium = Medium.draw(dice, mostly_photos=no_text)
        ink, pictured, framing = self.layout(
            subjects, slant, dice.chance(medium.pick(0.0, 0.55, 0.5)), whole, dice.run
        )
        ink = dice.sometimes(upside_down.float(), lambda _, part: part.flip(2, 3), ink).mul_(~no_text)
        images = damage_gently(ink, dice) if gently else damage(ink, medium, self.grounds, no_text, dice)
        # Cropping fills what is not pictured with a plain colour.
        mean = (images * pictured).sum((2, 3), keepdim=True) / pictured.sum((2, 3), keepdim=True).clamp(min=1)
        greys = WINDOW.ground + torch.where(pictured, images, mean) * (WINDOW.ink - WINDOW.ground)
        return greys.clamp(0, 255).to(torch.uint8).permute(0, 2, 3, 1), framing
