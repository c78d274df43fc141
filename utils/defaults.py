"""Default settings that the options and the code below them share."""

CONFIDENCE = 0.25
SCORING_CONFIDENCE = 0.001
NMS_IOU = 0.45
MAX_DETECTIONS = 300
OPSET = 17
