"""Run Kokoro-82M on one thread.

Four fifths of its work is in the vocoder's residual blocks. They run in OpenVINO, in bfloat16 where
the processor has it. The rest, which sets lengths, pitch and phase, needs float32.
"""

import json
import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download
from onnx.utils import Extractor

from tools.default_voice.intonation import RISE, with_rise

# OpenVINO reports its import over the network, unless this optional module is missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino  # noqa: E402
from openvino import opset13  # noqa: E402

REPOSITORY = "onnx-community/Kokoro-82M-v1.0-ONNX"
_VOCODER = "/decoder/decoder/generator"
PITCH = "/encoder/F0_proj/Conv_output_0"
"""In Hz, at 80 frames a second."""
SYMBOL_ENDS = "/encoder/CumSum_output_0"
"""At 40 frames a second."""
PLAN = {
    "/encoder/MatMul_1_output_0": (1, 512, None),
    "/encoder/N_proj/Conv_output_0": (1, 1, None),
    PITCH: (1, 1, None),
}
"""The tensors at which the graph is first cut, with their shapes: phones, energy and pitch."""
BLOCKS_INPUTS = {
    f"{_VOCODER}/LeakyRelu_output_0": (1, 512, None),
    f"{_VOCODER}/noise_convs.0/Conv_output_0": (1, 256, None),
    f"{_VOCODER}/noise_convs.1/Conv_output_0": (1, 128, None),
    "/decoder/Slice_output_0": (1, 128),
}
BLOCKS_OUTPUT = f"{_VOCODER}/LeakyRelu_2_output_0"


class Kokoro:
    """The model, in four parts that run in turn."""

    def __init__(self) -> None:
        tokenizer = json.loads(Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_bytes())
        self._ids = tokenizer["model"]["vocab"]
        graph = Extractor(onnx.load(hf_hub_download(REPOSITORY, "onnx/model.onnx")))
        for name, shape in {**PLAN, **BLOCKS_INPUTS, BLOCKS_OUTPUT: (1, 128, None)}.items():
            graph.value_infos[name] = onnx.helper.make_tensor_value_info(
                name, onnx.TensorProto.FLOAT, shape
            )
        cut = graph.extract_model
        self._planner = _exact(cut(["input_ids", "style", "speed"], [SYMBOL_ENDS, *PLAN]))
        self._decoder = _exact(cut([*PLAN, "style"], [*BLOCKS_INPUTS]))
        self._blocks = _fast(cut([*BLOCKS_INPUTS], [BLOCKS_OUTPUT]))
        self._waveform = _exact(cut([BLOCKS_OUTPUT], ["waveform"]))

    def say(self, symbols: str, styles: np.ndarray, speed: float) -> np.ndarray:
        """24 kHz samples. `styles` is a voice: a row of 256 for each number of symbols."""
        spoken = symbols.replace(RISE, "")
        style = styles[None, len(spoken)]
        ids = np.array([[0, *(self._ids[symbol] for symbol in spoken), 0]])
        inputs = {"input_ids": ids, "style": style, "speed": np.array([speed], np.float32)}
        ends, *tensors = self._planner.run(None, inputs)
        plan = dict(zip(PLAN, tensors, strict=True))
        if symbols.endswith(RISE):
            # The ids have a pad at each end, so a symbol starts where the id of its own index ends.
            plan[PITCH][0, 0] = with_rise(plan[PITCH][0, 0], spoken, 2 * ends[: len(spoken)])
        decoded = self._decoder.run(None, {**plan, "style": style})
        hidden = self._blocks(dict(zip(BLOCKS_INPUTS, decoded, strict=True)))
        return self._waveform.run(None, {BLOCKS_OUTPUT: hidden[0]})[0].ravel()


def _exact(part: onnx.ModelProto) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(part.SerializeToString(), options)


def _fast(part: onnx.ModelProto) -> openvino.CompiledModel:
    core = openvino.Core()
    model = core.read_model(part.SerializeToString())
    for sine in (node for node in model.get_ops() if node.get_type_name() == "Sin"):
        (square,) = sine.output(0).get_target_inputs()
        square.get_node().output(0).replace(_sine_squared(sine.input_value(0)))
    return core.compile_model(
        model, "CPU", {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False}
    )


def _sine_squared(angle: openvino.Output) -> openvino.Output:
    """The Snake activation's sin² as a polynomial, since OpenVINO's sine is not vectorised."""
    grid = np.linspace(0, 0.5, 200)
    fit = np.polynomial.polynomial.polyfit(grid**2, np.sin(np.pi * grid) ** 2, [1, 2, 3, 4])
    periods = opset13.multiply(angle, np.float32(1 / np.pi))
    offset = opset13.subtract(periods, opset13.round(periods))
    square = opset13.multiply(offset, offset)
    total = opset13.multiply(square, np.float32(fit[4]))
    for coefficient in fit[3:0:-1]:
        total = opset13.multiply(opset13.add(total, np.float32(coefficient)), square)
    return total.output(0)
