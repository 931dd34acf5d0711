"""Fit a model's calibration.json on sets from development_set.py.

    python benchmarks/calibrate.py MODEL_FOLDER KNOWN UNKNOWN

KNOWN is drawn in the model's own fonts, and UNKNOWN in fonts outside its catalogue.
"""

import argparse
import csv
import itertools
import json
from dataclasses import asdict, replace
from pathlib import Path

import cv2
import numpy as np

from fontid.cores import core_count
from fontid.matching.calibration import Calibration, catalogue_clues
from fontid.matching.catalogue import Catalogue
from fontid.model.manifest import CALIBRATION_FILE
from fontid.pipeline import Pipeline
from fontid.reading.pages import read_pages

# The share of texts that are taken to be in unknown fonts before looking at them.
UNKNOWN_SHARE = 0.18


def labelled_evidence(pipeline, root):
    """Yield each label's family with the evidence that identification pools for it."""
    for labels in sorted(root.rglob("labels.csv")):
        with labels.open(newline="") as file:
            rows = list(csv.DictReader(file))
        for name, group in itertools.groupby(rows, lambda row: row["file"]):
            families = pipeline.families(next(read_pages(labels.parent / name)).pixels)
            for row in group:
                found = [family for family in families if not row["x"] or holds(family, row)]
                if found:
                    yield row["family"], found[0].evidence


def holds(family, row):
    point = float(row["x"]), float(row["y"])
    boxes = (box for style in family.styles for box in style.boxes)
    return any(cv2.pointPolygonTest(np.float32(box), point, False) >= 0 for box in boxes)


def logistic_fit(clues, truth, weights):
    """Newton's method, with a light ridge."""
    factors, ridge = np.zeros(clues.shape[1]), 0.003 * np.eye(clues.shape[1])
    for _ in range(50):
        predicted = 1 / (1 + np.exp(-clues @ factors))
        curvature = (clues.T * weights * predicted * (1 - predicted)) @ clues + ridge
        factors += np.linalg.solve(curvature, clues.T @ (weights * (truth - predicted)) - ridge @ factors)
    return tuple(factors.round(3).tolist())


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in ("model", "known", "unknown"):
        parser.add_argument(name, type=Path)
    args = parser.parse_args()
    pipeline = Pipeline(args.model.resolve(), core_count())
    classes = pipeline.network.manifest.classes
    number_of = {
        name: number for number, entry in enumerate(classes) for name in (entry.family, *entry.twins)
    }
    log_priors = np.array([entry.log_prior for entry in classes])
    known = [(number_of[family], evidence) for family, evidence in labelled_evidence(pipeline, args.known)]
    unknown = [evidence for _, evidence in labelled_evidence(pipeline, args.unknown)]

    def probabilities(calibration, evidence):
        return calibration.probabilities(evidence, evidence.scores / evidence.windows, log_priors)

    def surprise(calibration):
        return -np.mean(
            [np.log(probabilities(calibration, evidence)[label] + 1e-4) for label, evidence in known]
        )

    steps = (np.arange(0.4, 2.05, 0.1), np.arange(0.2, 0.95, 0.1), np.arange(0.5, 2.1, 0.25))
    grid = itertools.product(*(values.round(2).tolist() for values in steps))
    calibration = min(itertools.starmap(Calibration, grid), key=surprise)

    catalogue = Catalogue(pipeline.network)
    texts = [evidence for _, evidence in known] + unknown
    clues = np.array(
        [
            catalogue_clues(
                text, text.scores / text.windows, probabilities(calibration, text), catalogue.nearness(text)
            )
            for text in texts
        ]
    )
    truth = np.arange(len(texts)) < len(known)
    weights = np.where(truth, (1 - UNKNOWN_SHARE) / len(known), UNKNOWN_SHARE / len(unknown)) * len(texts)
    calibration = replace(calibration, known=logistic_fit(clues, truth, weights))
    (args.model / CALIBRATION_FILE).write_text(json.dumps(asdict(calibration)) + "\n")

    confidence = clues[:, -1] / (1 + np.exp(-clues @ calibration.known))
    right = np.array([probabilities(calibration, evidence).argmax() == label for label, evidence in known])
    sure = confidence >= 0.8
    print(calibration)
    print(
        f"{len(known)} known: {sure[truth].mean():.1%} sure, {right[sure[truth]].mean():.1%} of those right"
    )
    print(f"{len(unknown)} unknown: {sure[~truth].mean():.1%} sure")


if __name__ == "__main__":
    main()
