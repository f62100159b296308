from pathlib import Path

WEIGHTS = Path(__file__).parents[1] / "weights" / "shape.onnx"
DIMENSIONS = 20
