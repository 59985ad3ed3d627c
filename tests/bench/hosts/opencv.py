"""Operations on OpenCV's UMat, whose results go into the .npz file that is named."""

import os
import sys

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":CPU:")

import cv2
import numpy as np

ROUNDS = 10
random = np.random.default_rng(0)
colour = cv2.UMat(cv2.resize(random.integers(0, 256, (270, 480, 3), "uint8"), (1920, 1080)))
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
real = cv2.UMat(random.random((1080, 1920), "float32"))
matrix = cv2.UMat(random.random((500, 500), "float32"))
weights = random.random((7, 7), "float32") / 25
turn = cv2.getRotationMatrix2D((960, 540), 10, 1)
OPERATIONS = {
    "cvtColor": lambda: cv2.cvtColor(colour, cv2.COLOR_BGR2HSV),
    "resize": lambda: cv2.resize(real, (2500, 1400)),
    "GaussianBlur": lambda: cv2.GaussianBlur(real, (9, 9), 2),
    "filter2D": lambda: cv2.filter2D(real, -1, weights),
    "medianBlur": lambda: cv2.medianBlur(grey, 5),
    "bilateralFilter": lambda: cv2.bilateralFilter(grey, 7, 30, 3),
    "dilate": lambda: cv2.dilate(grey, np.ones((5, 5), "uint8")),
    "warpAffine": lambda: cv2.warpAffine(real, turn, (1920, 1080)),
    "addWeighted": lambda: cv2.addWeighted(grey, 0.3, grey, 0.6, 1),
    "threshold": lambda: cv2.threshold(grey, 100, 255, cv2.THRESH_BINARY)[1],
    "exp": lambda: cv2.exp(real),
    "transpose": lambda: cv2.transpose(real),
    "gemm": lambda: cv2.gemm(matrix, matrix, 1, None, 0),
}
for _ in range(ROUNDS):
    results = {name: operation().get() for name, operation in OPERATIONS.items()}
np.savez(sys.argv[1], **results)
