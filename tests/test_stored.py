"""What earlier releases stored still opens. `colour-model` is a format 1 network with random weights."""

import json
from pathlib import Path

from drawing import line

import fontid

COLOUR_MODEL = Path(__file__).parent / "stored" / "colour-model"


def test_a_model_that_reads_colour_identifies():
    [page] = fontid.identify(line(fill="red"), model=COLOUR_MODEL)
    assert {match.family for match in page.fonts[0].matches} == {"Amatic SC", "Roboto", "Source Serif Pro"}


def test_a_model_that_reads_colour_is_evaluated(cli, font_folder):
    result = json.loads(cli("evaluate", font_folder, "--model", COLOUR_MODEL, "--format", "json").out)
    assert result["images"] > 200 and result["top5"] == 100
