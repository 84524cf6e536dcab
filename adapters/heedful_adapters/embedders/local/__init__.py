"""An embedder that runs an ONNX model in this process."""
