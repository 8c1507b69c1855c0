"""Which pixels of a picture show the person, by MediaPipe's selfie segmentation model."""

import cv2
import numpy as np

from avtts.analysis.tracking import MODELS

MODEL_PIXELS = 256


def person_matte(rgb: np.ndarray) -> np.ndarray:
    """uint8 (height, width): 255 on the person, and 0 on what is behind."""
    model = np.fromfile(MODELS / "selfie_segmentation.tflite", np.uint8)
    network = cv2.dnn.readNetFromTFLite(model)
    small = cv2.resize(rgb, (MODEL_PIXELS, MODEL_PIXELS), interpolation=cv2.INTER_AREA)
    network.setInput(cv2.dnn.blobFromImage(small, 1 / 255))
    matte = network.forward().reshape(MODEL_PIXELS, MODEL_PIXELS)
    return cv2.convertScaleAbs(cv2.resize(matte, rgb.shape[1::-1]), alpha=255)
