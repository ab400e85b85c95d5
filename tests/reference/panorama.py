"""Makes the panorama's photographs, those of ORB's tests, and panorama.json: what is known, and what OpenCV finds.

Run it from the repository's root, with OpenCV, scikit-image and SciPy 1.10 installed.
"""
import json

import cv2 as cv
import numpy as np
from scipy.misc import face
from skimage import data

JPEG = [cv.IMWRITE_JPEG_QUALITY, 90]
for name in ["camera", "chelsea", "rocket"]:
    image = getattr(data, name)()
    cv.imwrite(f"tests/reference/photos/{name}.jpg", image if image.ndim == 2 else cv.cvtColor(image, cv.COLOR_RGB2GRAY), JPEG)

photo = cv.cvtColor(face(), cv.COLOR_RGB2BGR)
cv.imwrite("demos/panorama/raccoon.jpg", cv.resize(photo, (640, 480), interpolation=cv.INTER_AREA), JPEG)

# The right view is turned by 30 degrees, 1.5 times as large, a little tilted, darker and noisy.
photo = cv.imread("demos/panorama/raccoon.jpg")
width, height = 510, 405
turn = np.vstack([cv.getRotationMatrix2D((0, 0), 30, 1 / 1.5), [8e-5, -5e-5, 1]])
move = lambda x, y: np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])
known = move(415, 240) @ turn @ move(-width / 2, -height / 2)
known /= known[2, 2]
right = cv.warpPerspective(photo.astype("f4"), known, (width, height), flags=cv.INTER_CUBIC | cv.WARP_INVERSE_MAP)
right = 0.8 * right + np.random.default_rng(1).normal(0, 2, right.shape)
paths = [f"demos/jobs/data/raccoon-{side}.jpg" for side in ["left", "right"]]
cv.imwrite(paths[0], photo[:, :400], JPEG)
cv.imwrite(paths[1], np.rint(right).clip(0, 255).astype("u1"), JPEG)

left, right = (cv.imread(path, cv.IMREAD_GRAYSCALE) for path in paths)
(points, descriptors), (others, theirs) = (cv.ORB_create(2000, edgeThreshold=16).detectAndCompute(image, None) for image in (right, left))
pairs = cv.BFMatcher(cv.NORM_HAMMING).knnMatch(descriptors, theirs, 2)
good = [best for best, second in pairs if best.distance < 0.75 * second.distance]
src = np.float32([points[match.queryIdx].pt for match in good])
dst = np.float32([others[match.trainIdx].pt for match in good])
found, mask = cv.findHomography(src, dst, cv.RANSAC)

corners = lambda image: np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.float32(np.subtract(image.shape[::-1], 1))
_, overlap = cv.intersectConvexConvex(corners(right), cv.perspectiveTransform(corners(left)[None], np.linalg.inv(known))[0])
with open("tests/reference/panorama.json", "w") as file:
    values = {"homography": known.tolist(), "overlap": overlap.reshape(-1, 2).tolist(), "opencv": found.tolist()}
    json.dump(values, file)
