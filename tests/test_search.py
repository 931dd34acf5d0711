"""The search mends the detector's failures, which real pictures provoke and a stand-in imitates here."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from drawing import PROSE, SANS, SANS_BOLD, holds, write
from PIL import Image, ImageDraw, ImageOps

import fontid
from fontid.geometry import upright_line
from fontid.locating.matte import lift_ink


@pytest.fixture
def locator(identifier):
    return identifier.engine.pipeline().reader.locator


@pytest.fixture
def blind(locator, monkeypatch):
    """Make the detector's first look miss all below a share of the picture's height."""

    def install(share):
        see, looks = locator.detector.text_map, []

        def text_map(pixels, scale):
            seen = see(pixels, scale)
            if scale == (looks.append(scale) or looks[0]):
                seen[round(share * len(seen)) :] = 0
            return seen

        monkeypatch.setattr(locator.detector, "text_map", text_map)

    return install


@pytest.mark.parametrize(("size", "text"), [(150, "HARBOUR LIGHTS"), (56, "Harbour lights")])
def test_a_headline_that_the_first_look_misses_is_found(identifier, blind, size, text):
    image = Image.new("L", (1400, 900), "white")
    write(image, PROSE[0], SANS, 40, (60, 40))
    write(image, text, SANS_BOLD, size, (60, 700))
    blind(0.5)
    assert any(holds(font, (200, 700 + 0.6 * size)) for font in identifier.identify(image)[0].fonts)


def test_a_picture_in_which_nothing_is_sure_gets_another_look(families, blind):
    image = Image.new("L", (700, 700), "white")
    ImageDraw.Draw(image).line((0, 699, 699, 640, 690, 0), "black", 3)
    write(image, "Rag", SANS, 130, (60, 60))
    blind(0)
    assert families(image) == ["Roboto"]


def test_nastaliq_that_only_seems_tilted_is_read_level(identifier, locator):
    specimen = identifier.specimen(fontid.Match("Noto Nastaliq Urdu", 400, False, 1), script="Arabic")
    side, slopes = specimen.height, []
    for start, angle in itertools.product(range(3), (-0.2, -0.25, -0.3)):
        word = specimen.crop((start * side, 0, (start + 2) * side, side))
        box = upright_line(50, 80, 2 * side + 20, side - 40)
        tilted = replace(box, direction=np.array([np.cos(angle), np.sin(angle)]), certainty=0.9)
        [seen] = locator._judge.examine(np.asarray(ImageOps.expand(word, 60, 255)), [tilted])
        slopes.append(seen.place.direction[1])
    # Only those that the network doubts.
    assert 0 in slopes


def ink_of(image, left, top, right, bottom):
    """Where the lifted line is dark, in the picture's own pixels."""
    box = upright_line(left - 20, top - 20, right - left + 40, bottom - top + 40)
    cutout = lift_ink(np.asarray(image), box, False)
    return np.argwhere(cutout.pixels < 100)[:, ::-1] / cutout.scale + cutout.origin


def test_lifting_leaves_a_frame_behind():
    image = Image.new("RGB", (600, 300), "white")
    left, top, right, bottom = write(image, "Regular", SANS, 110, (110, 80))
    ImageDraw.Draw(image).rectangle((left - 18, top - 34, right + 18, bottom + 34), None, "black", 7)
    ink = ink_of(image, left, top, right, bottom)
    assert np.allclose([*ink.min(0), *ink.max(0)], (left, top, right, bottom), atol=10)


def test_lifting_makes_a_pale_colour_as_dark_as_a_strong_one():
    image = Image.new("RGB", (760, 300), "white")
    left, top, middle, bottom = write(image, "Regular", SANS_BOLD, 100, (30, 80), (205, 205, 205))
    right = write(image, "quartz", SANS_BOLD, 100, (middle, 80), (30, 140, 40))[2]
    assert 0.4 < np.mean(ink_of(image, left, top, right, bottom)[:, 0] < middle) < 0.7
