"""The shipped aspect tagger: a small transformer in ONNX Runtime, with no need for torch."""
