"""What runs a network for the predictor: PyTorch, OpenVINO or ONNX Runtime. Only the first needs torch."""
