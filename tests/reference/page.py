"""Writes page.json: the steps of demos/jobs/page.ts in OpenCV."""
import base64
import json
import zlib
from pathlib import Path

import cv2 as cv
import numpy as np

HERE = Path(__file__).parent
SIDE = 450

photo = cv.imread(str(HERE / "../../demos/jobs/data/newspaper.png"), cv.IMREAD_GRAYSCALE)
ink = cv.adaptiveThreshold(cv.GaussianBlur(photo, (5, 5), 0), 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY_INV, 15, 5)
outline = max(cv.findContours(ink, cv.RETR_EXTERNAL, cv.CHAIN_APPROX_SIMPLE)[0], key=cv.contourArea)
corners = cv.approxPolyDP(outline, 0.02 * cv.arcLength(outline, True), True)[:, 0]
corners = np.roll(corners, -corners.sum(1).argmin(), 0)
square = np.float32([[0, 0], [0, 1], [1, 1], [1, 0]]) * (SIDE - 1)
straight = cv.warpPerspective(photo, cv.getPerspectiveTransform(np.float32(corners), square), (SIDE, SIDE))
even = cv.createCLAHE(2, (4, 4)).apply(straight)
page = cv.adaptiveThreshold(even, 255, cv.ADAPTIVE_THRESH_MEAN_C, cv.THRESH_BINARY, 25, 15)

values = {"corners": corners.tolist(), "page": base64.b64encode(zlib.compress(page.tobytes(), 9)).decode()}
(HERE / "page.json").write_text(json.dumps(values) + "\n")
