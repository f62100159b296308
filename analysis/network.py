"""Running a shipped network."""

from pathlib import Path

import onnxruntime

from analysis.arrays import Floats


class Network:
    def __init__(self, path: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1  # processes share out the cores
        options.enable_mem_pattern = False  # it keeps a plan for every size of batch that it has met
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])

    def __call__(self, batch: Floats) -> list[Floats]:
        outputs: list[Floats] = self._session.run(None, {"input": batch})
        return outputs
