"""Networks as ONNX and OpenVINO models."""
