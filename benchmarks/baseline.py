"""What a user would build without fontid: stock RapidOCR detection, then ResNet18 on every line.

    python benchmarks/baseline.py IMAGE_OR_FOLDER

The weights are random, which does not change the time.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch
import torchvision
from rapidocr import RapidOCR


def main(path):
    detector = RapidOCR()
    network = torchvision.models.resnet18(num_classes=1500).eval()
    target = np.float32([(0, 0), (256, 0), (256, 64), (0, 64)])
    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        if file.suffix.lower() not in (".jpg", ".png", ".webp"):
            continue
        image = cv2.imread(str(file))
        boxes = detector(image, use_cls=False, use_rec=False).boxes
        if boxes is None:
            continue
        moves = (cv2.getPerspectiveTransform(np.float32(box), target) for box in boxes)
        crops = np.stack([cv2.warpPerspective(image, move, (256, 64)) for move in moves])
        with torch.inference_mode():
            scores = network(torch.from_numpy(crops).permute(0, 3, 1, 2) / 255)
        print(file, scores.mean(0).topk(5).indices.tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
