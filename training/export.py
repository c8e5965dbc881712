"""Writes a trained network as ONNX, with YOLOX's input and output."""

import io
import warnings
from pathlib import Path

import numpy
import onnx
import torch
from torch import Tensor, nn

from . import LABELS
from .network import OBJECTNESS, ROW_SIZE, Network

# Added to the logit of objectness, so that a score of 0.5 is about as precise as YOLOX-nano's.
OBJECTNESS_SHIFT = -0.3


class _WithScores(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> Tensor:
        boxes, logits = self.network(pixels).split([OBJECTNESS, ROW_SIZE - OBJECTNESS], 2)
        return torch.cat([boxes, logits.sigmoid()], 2)


def export(checkpoint: Path, backbone: str, path: Path) -> None:
    network = Network(backbone)
    network.load_state_dict(torch.load(checkpoint, "cpu")["average"])
    for head in network.heads:
        head[-1].bias.data[OBJECTNESS] += OBJECTNESS_SHIFT

    written = io.BytesIO()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        torch.onnx.export(
            _WithScores(network).eval(),
            (torch.zeros(1, 3, 160, 192),),
            written,
            input_names=["images"],
            output_names=["output"],
            dynamic_axes={"images": {2: "height", 3: "width"}, "output": {1: "cells"}},
            opset_version=13,
            dynamo=False,
        )
    model = onnx.load_from_string(written.getvalue())
    batch, _, row = model.graph.output[0].type.tensor_type.shape.dim
    batch.dim_value, row.dim_value = 1, ROW_SIZE
    onnx.helper.set_model_props(model, {"names": str(dict(enumerate(LABELS)))})
    _store_as_halves(model.graph)
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _store_as_halves(graph: onnx.GraphProto) -> None:
    """Halves the file. A runtime turns the weights back into 32-bit floats as it loads them."""
    for weight in graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT:
            name, values = weight.name, onnx.numpy_helper.to_array(weight).astype(numpy.float16)
            weight.CopyFrom(onnx.numpy_helper.from_array(values, f"{name}.half"))
            cast = onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(0, cast)
