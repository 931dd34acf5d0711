"""What earlier releases stored still opens. `colour-model` is a format 1 network with random weights."""

import json
from pathlib import Path

import torch
from drawing import line

import fontid
from fontid.model.manifest import Manifest
from fontid.training.drawn.source import WINDOW
from fontid.training.export import load_weights
from fontid.training.henet import HENet

COLOUR_MODEL = Path(__file__).parent / "stored" / "colour-model"


def test_a_model_that_reads_colour_identifies():
    [page] = fontid.identify(line(fill="red"), model=COLOUR_MODEL)
    assert {match.family for match in page.fonts[0].matches} == {"Amatic SC", "Roboto", "Source Serif Pro"}


def test_a_model_that_reads_colour_is_evaluated(cli, font_folder):
    result = json.loads(cli("evaluate", font_folder, "--model", COLOUR_MODEL, "--format", "json").out)
    assert result["images"] > 200 and result["top5"] == 100


def test_a_model_that_reads_colour_hands_its_stem_to_a_new_run():
    parent = Manifest.read(COLOUR_MODEL)
    first, second = (HENet(parent.architecture, WINDOW, 3) for _ in range(2))
    for network in (first, second):
        load_weights(COLOUR_MODEL, network, parent.classes)
    assert all(map(torch.equal, first.parameters(), second.parameters()))
