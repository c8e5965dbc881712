"""Times a network on one thread, through OpenVINO's C library. Only inference counts, without
resizing the frame or decoding the boxes, at the precision that OpenVINO picks for the processor.

It runs as a process of its own, since OpenVINO may need a newer C++ library than OpenCV has loaded.
"""

import ctypes
import random
import subprocess
import sys
import time
from array import array
from ctypes import POINTER, byref, c_char_p, c_int64, c_size_t, c_void_p
from pathlib import Path

WARM_UPS, RUNS = 5, 40
ONE_THREAD = (b"INFERENCE_NUM_THREADS", b"1", b"NUM_STREAMS", b"1", b"ENABLE_CPU_PINNING", b"NO")

Range = c_int64 * 2  # the least and the most


class PartialShape(ctypes.Structure):
    _fields_ = [("rank", Range), ("sides", POINTER(Range))]


class Network:
    def __init__(
        self, library: str, model_path: str, width: int, height: int, precision: str = ""
    ) -> None:
        self.library = ctypes.CDLL(library)
        core = self.get("core_create")
        model = self.get("core_read_model", core, model_path.encode(), None)
        sides = (Range * 4)(*(Range(side, side) for side in (1, 3, height, width)))
        self.call("model_reshape_single_input", model, PartialShape(Range(4, 4), sides))

        self.compiled = c_void_p()
        hint = (b"INFERENCE_PRECISION_HINT", precision.encode()) if precision else ()
        settings = (c_size_t(len(ONE_THREAD + hint)), byref(self.compiled), *ONE_THREAD, *hint)
        self.call("core_compile_model", core, model, b"CPU", *settings)
        self.request = self.get("compiled_model_create_infer_request", self.compiled)

        self.input = self.get(
            "tensor_data", self.get("infer_request_get_input_tensor", self.request)
        )
        self.output = self.get("infer_request_get_output_tensor", self.request)
        self.infer(array("f", list(random.Random(1).randbytes(3 * width * height))).tobytes())

    def infer(self, pixels: bytes) -> bytes:
        ctypes.memmove(self.input, pixels, len(pixels))
        self.call("infer_request_infer", self.request)
        size = self.get("tensor_get_byte_size", self.output).value or 0
        return ctypes.string_at(self.get("tensor_data", self.output), size)

    def call(self, function: str, *arguments: object) -> None:
        if status := getattr(self.library, f"ov_{function}")(*arguments):
            raise SystemExit(f"OpenVINO's ov_{function} failed with status {status}")

    def get(self, function: str, *arguments: object) -> c_void_p:
        """For a function that gives its result through a last argument."""
        result = c_void_p()
        self.call(function, *arguments, byref(result))
        return result

    def precision(self) -> str:
        name = self.get("compiled_model_get_property", self.compiled, b"INFERENCE_PRECISION_HINT")
        return (ctypes.cast(name, c_char_p).value or b"").decode()

    def seconds(self, runs: int) -> float:
        """The process's CPU time for each, since OpenVINO may work on a thread of its own."""
        start = time.process_time()
        for _ in range(runs):
            self.call("infer_request_infer", self.request)
        return (time.process_time() - start) / runs


def find_library(prefix: Path) -> Path | None:
    return min(prefix.glob("lib*/**/libopenvino_c.so*"), default=None)


def time_network(library: Path, model: Path, width: int, height: int) -> tuple[float, str]:
    """The seconds for a frame, and the precision."""
    command = [sys.executable, __file__, str(library), str(model), str(width), str(height)]
    seconds, precision = subprocess.check_output(command, text=True).split()
    return float(seconds), precision


if __name__ == "__main__":
    network = Network(sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4]))
    network.seconds(WARM_UPS)
    print(network.seconds(RUNS), network.precision())
