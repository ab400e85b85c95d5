"""Writes cells.json: the steps of demos/jobs/cells.ts in OpenCV."""
import hashlib
import json
from pathlib import Path

import cv2 as cv
import numpy as np

HERE = Path(__file__).parent


def square(side):
    return np.ones((side, side), np.uint8)


photo = cv.imread(str(HERE / "../../demos/jobs/data/tissue.png"))[..., ::-1]
red, _, blue = cv.split(cv.GaussianBlur(photo, (5, 5), 0))
mask = cv.morphologyEx(cv.threshold(cv.subtract(blue, red), 0, 255, cv.THRESH_OTSU)[1], cv.MORPH_OPEN, square(3))
distance = cv.distanceTransform(mask, cv.DIST_L2, cv.DIST_MASK_PRECISE)
middles = np.uint8((distance == cv.dilate(distance, square(9))) & (distance > 2.5))
background, seeds = cv.connectedComponents(cv.dilate(middles, square(3)))
labels = cv.watershed(cv.merge([mask] * 3), np.where(mask == 0, background, seeds))
nuclei = np.uint16(np.where(labels < background, np.maximum(labels, 0), 0))
apart = np.uint8((nuclei > 0) & (nuclei == cv.dilate(nuclei, square(3))))
contours = cv.findContours(apart, cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE)[0]
picture = np.where((labels == -1)[..., None], np.uint8([255, 0, 0]), photo)

values = {
    "patches": cv.connectedComponents(mask)[0] - 1,
    "picture": hashlib.sha256(picture.tobytes()).hexdigest(),
    "rows": [[*cv.boundingRect(contour), cv.contourArea(contour)] for contour in contours],
}
(HERE / "cells.json").write_text(json.dumps(values) + "\n")
