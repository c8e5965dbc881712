"""Tiny ONNX detectors in the layouts that a teacher may have, and videos for them.

They find one patch of each pure colour: red is a person, blue a car and green a dog.
"""

import numpy
import onnx
from cameras import ffmpeg
from onnx import TensorProto, helper, numpy_helper

CLASSES = ["person", "car", "dog"]
STRIDES = [8, 16, 32]
LAYOUTS = ["yolox", "decoded", "yolov8"]


class Graph:
    """`graph.Add(a, 1)` adds that node, and gives the name of its output."""

    def __init__(self):
        self.nodes, self.constants = [], []

    def name(self, value):
        if isinstance(value, str):
            return value
        array = numpy.asarray(value, numpy.int64 if isinstance(value, list) else None)
        array = array.astype(numpy.float32) if isinstance(value, (int, float)) else array
        self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
        return self.constants[-1].name

    def __getattr__(self, operator):
        def add(*inputs, **attributes):
            output = f"n{len(self.nodes)}"
            names = [self.name(each) for each in inputs]
            self.nodes.append(helper.make_node(operator, names, [output], **attributes))
            return output

        return add

    def channel(self, tensor, index):
        return self.Slice(tensor, [index], [index + 1], [1])


def colour_masks(g, layout):
    scale, order = (255, [0, 2, 1]) if layout == "yolov8" else (1, [2, 0, 1])
    colours = g.Gather(g.Mul("images", scale), order, axis=1)
    above_grey = g.Sub(colours, g.ReduceMean(colours, axes=[1]))
    return g.Clip(g.Sub(above_grey, 70), 0, 1)


def extent(g, masks, axis):
    """The centre and the length of each colour's patch along an axis."""
    line = g.ReduceMax(masks, axes=[5 - axis])
    length = g.Max(g.ReduceSum(line, [axis]), 1)
    positions = g.CumSum(g.Add(g.Mul(line, 0), 1), numpy.int64(axis))
    return g.Div(g.ReduceSum(g.Mul(line, positions), [axis]), length), length


def level(g, masks, patches, stride, layout):
    """The fields of each cell. One that shows nothing predicts its own square."""
    shares = g.AveragePool(masks, kernel_shape=[stride] * 2, strides=[stride] * 2)
    shown = g.Cast(g.Greater(shares, 0.9), to=TensorProto.FLOAT)
    found = g.ReduceMax(shown, axes=[1])
    ones = g.Add(g.Mul(found, 0), 1)
    column, row = (g.Sub(g.CumSum(ones, numpy.int64(axis)), 1) for axis in [3, 2])
    own = [g.Mul(column, stride), g.Mul(row, stride), stride, stride]
    x, y, w, h = (
        g.Add(g.ReduceSum(g.Mul(shown, patch), [1]), g.Mul(g.Sub(1, found), cell))
        for patch, cell in zip(patches, own)
    )
    if layout == "yolox":
        x, y = g.Sub(g.Div(x, stride), column), g.Sub(g.Div(y, stride), row)
        w, h = g.Log(g.Div(w, stride)), g.Log(g.Div(h, stride))
    objectness = [] if layout == "yolov8" else [found]
    return g.Concat(x, y, w, h, *objectness, g.Mul(shown, 0.95), axis=1)


def endless_if_coloured(g, masks):
    """Zero, after a loop that takes years unless the picture is grey."""
    scalar = helper.make_tensor_value_info
    body = helper.make_graph(
        [helper.make_node("Identity", ["go"], ["again"]), helper.make_node("Sin", ["a"], ["b"])],
        "body",
        [
            scalar("i", TensorProto.INT64, []),
            scalar("go", TensorProto.BOOL, []),
            scalar("a", TensorProto.FLOAT, [1, 3, None, None]),
        ],
        [scalar("again", TensorProto.BOOL, []), scalar("b", TensorProto.FLOAT, [1, 3, None, None])],
    )
    rounds = g.Cast(g.Add(g.Mul(g.ReduceMax(masks, keepdims=0), 2e9), 1), to=TensorProto.INT64)
    return g.ReduceMin(g.Loop(rounds, numpy.bool_(True), masks, body=body), keepdims=0)


def slow_zero(g, masks):
    """After tens of milliseconds, unless colour is all over the picture."""
    return g.ReduceMin(g.MaxPool(masks, kernel_shape=[31, 31], pads=[15] * 4), keepdims=0)


def network(path, layout="yolox", side=None, names=CLASSES, delay=None, finish=None):
    """`side` fixes its grids. `delay` is one of the two functions above. `finish` takes the graph
    and its output, and gives another."""
    g = Graph()
    masks = colour_masks(g, layout)
    (x, w), (y, h) = extent(g, masks, 3), extent(g, masks, 2)
    fields = len(CLASSES) + (4 if layout == "yolov8" else 5)
    levels = [
        g.Reshape(
            level(g, masks, [x, y, w, h], stride, layout),
            [1, fields, (side // stride) ** 2 if side else -1],
        )
        for stride in STRIDES
    ]
    output = g.Concat(*levels, axis=2)
    output = output if layout == "yolov8" else g.Transpose(output, perm=[0, 2, 1])
    output = g.Add(output, delay(g, masks)) if delay else output
    output = finish(g, output) if finish else output

    shape = [1, 3, side or "height", side or "width"]
    graph = helper.make_graph(
        g.nodes,
        "patches",
        [helper.make_tensor_value_info("images", TensorProto.FLOAT, shape)],
        [helper.make_tensor_value_info(output, TensorProto.FLOAT, None)],
        g.constants,
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)])
    if names:
        helper.set_model_props(model, {"names": str(dict(enumerate(names)))})
    onnx.save(model, str(path))
    return path


def patches(path, seconds, *moves, fps=10):
    """A grey 320x240 video. A move is a colour, a size, and ffmpeg's expressions for x and y."""
    graph = f"color=gray:320x240:{fps}:{seconds},drawgrid=w=40:h=40:t=6:c=white[v0]"
    for index, (colour, size, x, y) in enumerate(moves):
        graph += f";color={colour}:{size}:{fps}:{seconds}[p{index}]"
        graph += f";[v{index}][p{index}]overlay=x='{x}':y='{y}'[v{index + 1}]"
    frames = ["-frames:v", 1] if path.suffix == ".png" else ["-c:v", "mjpeg", "-q:v", 2]
    ffmpeg("-filter_complex", graph, "-map", f"[v{len(moves)}]", *frames, path)
    return path
