"""Writes `linalg` on tensors in the forms that exporters print, one op for each call.

Each `Tensor` also holds the value that NumPy computes for it, in double precision.
"""

import math
import operator
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


@dataclass
class Function:
    lines: list[str] = field(default_factory=list)
    resources: dict[str, str] = field(default_factory=dict)

    def add_op(self, text):
        self.lines.append(f"  %{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def add_scalar(self, number):
        return self.add_op(f"arith.constant 0x{np.float32(number).view(np.uint32):08X} : f32")

    def add_weight(self, name, array):
        # A resource starts with its alignment.
        self.resources[name] = f"0x04000000{array.tobytes().hex()}"
        result = self.add_op(f"arith.constant dense_resource<{name}> : {format_type(array.shape)}")
        return Tensor(self, result, array.astype(np.float64))

    def add_empty(self, shape):
        return Tensor(self, self.add_op(f"tensor.empty() : {format_type(shape)}"), np.zeros(shape))


@dataclass
class Tensor:
    """An SSA value of `f32` elements. Arithmetic broadcasts, and indexing takes slices."""

    function: Function
    name: str
    value: np.ndarray

    @property
    def shape(self):
        return self.value.shape

    @property
    def type(self):
        return format_type(self.shape)

    def derive(self, text, value):
        """Add the op `text`, to which the type of `value` is appended."""
        result = self.function.add_op(f"{text} {format_type(value.shape)}")
        return Tensor(self.function, result, value)

    def __add__(self, other):
        return apply_op("arith.addf", operator.add, self, other)

    def __sub__(self, other):
        return apply_op("arith.subf", operator.sub, self, other)

    def __rsub__(self, other):
        return apply_op("arith.subf", operator.sub, other, self)

    def __mul__(self, other):
        return apply_op("arith.mulf", operator.mul, self, other)

    def __truediv__(self, other):
        return apply_op("arith.divf", operator.truediv, self, other)

    def __rtruediv__(self, other):
        return apply_op("arith.divf", operator.truediv, other, self)

    def __neg__(self):
        return apply_op("arith.negf", operator.neg, self)

    def __matmul__(self, other):
        return matmul(self, other)

    def __getitem__(self, slices):
        slices = np.index_exp[slices]
        slices += (slice(None),) * (len(self.shape) - len(slices))
        ranges = [range(size)[axis] for size, axis in zip(self.shape, slices, strict=True)]
        offsets, strides = [axis.start for axis in ranges], [axis.step for axis in ranges]
        value = self.value[slices]
        return self.derive(
            f"tensor.extract_slice {self.name}{offsets} {list(value.shape)} {strides}"
            f" : {self.type} to",
            value,
        )

    __radd__, __rmul__ = __add__, __mul__


def format_type(shape):
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


def _format_operands(*tensors):
    return f"({', '.join(x.name for x in tensors)} : {', '.join(x.type for x in tensors)})"


def format_module(model, inputs, weights):
    """Return the text of `@forward`, and the results that NumPy computes for it.

    The arrays of `inputs` become arguments, and those of `weights` constants. `model` takes both
    by name, and returns a `Tensor` or a tuple of them.
    """
    function = Function()
    tensors = {name: Tensor(function, f"%{name}", x.astype(float)) for name, x in inputs.items()}
    arguments = ", ".join(f"{x.name}: {x.type}" for x in tensors.values())
    tensors |= {name: function.add_weight(name, array) for name, array in weights.items()}
    results = model(**tensors)
    results = results if isinstance(results, tuple) else (results,)
    lines = [
        f"func.func @forward({arguments}) -> ({', '.join(x.type for x in results)}) {{",
        *function.lines,
        f"  return {_format_operands(*results)[1:-1]}",
        "}",
    ]
    if function.resources:
        entries = ",\n".join(f'  {name}: "{data}"' for name, data in function.resources.items())
        lines.append(f"{{-# dialect_resources: {{ builtin: {{\n{entries}\n}} }} #-}}")
    return "\n".join(lines) + "\n", [x.value for x in results]


def fill(function, shape, number):
    scalar, output = function.add_scalar(number), function.add_empty(shape)
    text = f"linalg.fill ins({scalar} : f32) outs{_format_operands(output)} ->"
    return output.derive(text, np.full(shape, float(number)))


def generic(inputs, output, subscripts, iterator_types, body, value):
    """Add a `linalg.generic`, with one list of `subscripts` in d0, d1, ... for each operand.

    `body` computes `%r` from the elements `%a`, `%b`, ... of `inputs` and `%out` of `output`.
    """
    dimensions = ", ".join(f"d{axis}" for axis in range(len(iterator_types)))
    maps = ", ".join(f"affine_map<({dimensions}) -> ({', '.join(row)})>" for row in subscripts)
    iterators = ", ".join(f'"{kind}"' for kind in iterator_types)
    elements = "".join(f"%{name}: f32, " for name in "abcdefgh"[: len(inputs)])
    statements = "".join(f"    {line}\n" for line in body)
    return output.derive(
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}}"
        f" ins{_format_operands(*inputs)} outs{_format_operands(output)} {{\n"
        f"  ^bb0({elements}%out: f32):\n{statements}    linalg.yield %r : f32\n  }} ->",
        value,
    )


def map_elements(inputs, body, value):
    """Add an elementwise `generic`, whose `inputs` broadcast to the shape of `value`."""
    rank = value.ndim
    subscripts = [
        [
            f"d{axis}" if size == value.shape[axis] else "0"
            for axis, size in enumerate(x.shape, rank - x.ndim)
        ]
        for x in (*(x.value for x in inputs), value)
    ]
    output = inputs[0].function.add_empty(value.shape)
    return generic(inputs, output, subscripts, ["parallel"] * rank, body, value)


def apply_op(op_name, numpy_function, *operands):
    """Apply one scalar op to `operands`, which are tensors or numbers."""
    inputs = [x for x in operands if isinstance(x, Tensor)]
    elements, function = iter("abc"), inputs[0].function
    names = [
        f"%{next(elements)}" if isinstance(x, Tensor) else function.add_scalar(x) for x in operands
    ]
    value = numpy_function(*(x.value if isinstance(x, Tensor) else x for x in operands))
    return map_elements(inputs, [f"%r = {op_name} {', '.join(names)} : f32"], value)


exp = partial(apply_op, "math.exp", np.exp)
log = partial(apply_op, "math.log", np.log)
tanh = partial(apply_op, "math.tanh", np.tanh)
erf = partial(apply_op, "math.erf", np.vectorize(math.erf))
sqrt = partial(apply_op, "math.sqrt", np.sqrt)
rsqrt = partial(apply_op, "math.rsqrt", lambda x: 1 / np.sqrt(x))
absolute = partial(apply_op, "math.absf", np.abs)
maximum = partial(apply_op, "arith.maximumf", np.maximum)
minimum = partial(apply_op, "arith.minimumf", np.minimum)


def relu(x):
    zero = x.function.add_scalar(0)
    body = [f"%p = arith.cmpf ugt, %a, {zero} : f32", f"%r = arith.select %p, %a, {zero} : f32"]
    return map_elements([x], body, np.maximum(x.value, 0))


def sigmoid(x):
    return 1.0 / (exp(-x) + 1.0)


def gelu(x):
    return x * ((erf(x / math.sqrt(2)) + 1.0) * 0.5)


def _reduce(op_name, numpy_function, identity, x, axes, keepdims=True):
    value = numpy_function(x.value, axis=axes, keepdims=keepdims)
    axes = np.lib.array_utils.normalize_axis_tuple(axes, x.value.ndim)
    dimensions = [f"d{axis}" for axis in range(x.value.ndim)]
    kept = ["0" if axis in axes else name for axis, name in enumerate(dimensions)]
    subscripts = [dimensions, kept if keepdims else [name for name in kept if name != "0"]]
    kinds = ["reduction" if name == "0" else "parallel" for name in kept]
    output = fill(x.function, value.shape, identity)
    return generic([x], output, subscripts, kinds, [f"%r = {op_name} %a, %out : f32"], value)


reduce_sum = partial(_reduce, "arith.addf", np.sum, 0)
reduce_max = partial(_reduce, "arith.maximumf", np.max, -np.inf)


def reduce_mean(x, axes, keepdims=True):
    total = reduce_sum(x, axes, keepdims)
    return total / (x.value.size / total.value.size)


def softmax(x, axis=-1):
    powers = exp(x - reduce_max(x, axis))
    return powers / reduce_sum(powers, axis)


def layer_norm(x, axes=-1):
    centred = x - reduce_mean(x, axes)
    return centred * rsqrt(reduce_mean(centred * centred, axes) + 1e-5)


def _add_structured_op(text, inputs, value, attributes):
    """Add an op whose result type is not printed, such as `linalg.transpose`."""
    function = inputs[0].function
    operands = f"ins{_format_operands(*inputs)} outs"
    operands += _format_operands(function.add_empty(value.shape))
    return Tensor(function, function.add_op(f"{text} {operands} {attributes}"), value)


def transpose(x, permutation=(1, 0)):
    value = x.value.transpose(permutation)
    return _add_structured_op("linalg.transpose", [x], value, f"permutation = {list(permutation)}")


def broadcast(x, shape, new_axes):
    value = np.broadcast_to(np.expand_dims(x.value, new_axes), shape)
    return _add_structured_op("linalg.broadcast", [x], value, f"dimensions = {list(new_axes)}")


def _group_axes(fine_shape, coarse_shape):
    """Return the axes of `fine_shape` that form each axis of `coarse_shape`, or None."""
    groups, axes = [], list(range(len(fine_shape)))
    for size in coarse_shape:
        groups.append(group := [])
        while axes and (not group or math.prod(fine_shape[axis] for axis in group) < size):
            group.append(axes.pop(0))
        if not group or math.prod(fine_shape[axis] for axis in group) != size:
            return None
    groups[-1] += axes
    return groups


def reshape(x, shape):
    value = x.value.reshape(shape)
    if value.shape == x.shape:
        return x
    if groups := _group_axes(x.shape, value.shape):
        return x.derive(f"tensor.collapse_shape {x.name} {groups} : {x.type} into", value)
    if groups := _group_axes(value.shape, x.shape):
        text = f"tensor.expand_shape {x.name} {groups} output_shape {list(value.shape)}"
        return x.derive(f"{text} : {x.type} into", value)
    return reshape(reshape(x, (-1,)), shape)


def concatenate(tensors, axis):
    value = np.concatenate([x.value for x in tensors], axis)
    names, types = _format_operands(*tensors)[1:-1].split(" : ")
    return tensors[0].derive(f"tensor.concat dim({axis}) {names} : ({types}) ->", value)


def pad(x, widths, number=0):
    """Pad each axis by its pair in `widths`, as `numpy.pad` does."""
    low, high = map(list, zip(*widths, strict=True))
    if not any(low + high):
        return x
    scalar = x.function.add_scalar(number)
    indices = ", ".join(f"%i{axis}: index" for axis in range(len(widths)))
    return x.derive(
        f"tensor.pad {x.name} low{low} high{high} {{\n  ^bb0({indices}):\n"
        f"    tensor.yield {scalar} : f32\n  }} : {x.type} to",
        np.pad(x.value, widths, constant_values=number),
    )


def _accumulate(op_text, inputs, output, value):
    operands = f"ins{_format_operands(*inputs)} outs{_format_operands(output)}"
    return output.derive(f"{op_text} {operands} ->", value)


def matmul(left, right):
    """Multiply as NumPy does, for a `right` of rank 2 or with the batch axes of `left`."""
    value = left.value @ right.value
    if len(right.shape) == 2:
        op_name, left = "linalg.matmul", reshape(left, (-1, left.shape[-1]))
    else:
        op_name = "linalg.batch_matmul"
        left, right = (reshape(x, (-1, *x.shape[-2:])) for x in (left, right))
    output = fill(left.function, (*left.shape[:-1], right.shape[-1]), 0)
    product = _accumulate(op_name, [left, right], output, value.reshape(output.shape))
    return reshape(product, value.shape)


def linear(x, weight, bias=None):
    """Apply a dense layer whose `weight` has a row for each output, as in PyTorch."""
    product = x @ transpose(weight)
    return product if bias is None else product + bias


def _slide_window(x, layout, window, stride, padding, dilation, number):
    """Return the padded `x`, its windows in the axes after `layout`, and the op's attributes."""
    axes = [axis for axis, letter in enumerate(layout) if letter in "hw"]
    x = pad(x, [(padding * (letter in "hw"),) * 2 for letter in layout], number)
    windows = sliding_window_view(x.value, [(size - 1) * dilation + 1 for size in window], axes)
    steps = [stride if letter in "hw" else 1 for letter in layout] + [dilation] * len(axes)
    attributes = ", ".join(
        f"{name} = dense<{step}> : vector<{len(axes)}xi64>"
        for name, step in (("dilations", dilation), ("strides", stride))
    )
    return x, windows[tuple(slice(None, None, step) for step in steps)], f"{{{attributes}}}"


def convolve(x, weight, bias=None, layout="nchw_fchw", stride=1, padding=0, dilation=1):
    """Apply the convolution whose name ends in `layout`. Without an `f`, it is depthwise.

    Examples are `nhwc_hwcf`, `nhwc_fhwc`, `nchw_chw`, `nhwc_hwc`, `ncw_fcw` and `nwc_wc`.
    """
    image, kernel = layout.split("_")
    window = [size for size, letter in zip(weight.shape, kernel, strict=True) if letter in "hw"]
    x, windows, attributes = _slide_window(x, image, window, stride, padding, dilation, 0)
    kernel = kernel.replace("h", "H").replace("w", "W")
    result = image.replace("c", "f") if "f" in kernel else image
    signature = f"{image}{'HW'[-len(window) :]},{kernel}->{result}"
    value = np.einsum(signature, windows, weight.value, optimize=True)
    if bias is None:
        output = fill(x.function, value.shape, 0)
    else:
        output = broadcast(bias, value.shape, [i for i, name in enumerate(image) if name != "c"])
    op_name = f"linalg.{'' if 'f' in kernel else 'depthwise_'}conv_{len(window)}d_{layout}"
    return _accumulate(f"{op_name} {attributes}", [x, weight], output, value + output.value)


def pool(x, kind, size, layout="nchw", stride=1, padding=0):
    """Take the `max` or the `sum` of each square window of `size`."""
    identity, numpy_function = {"max": (-np.inf, np.max), "sum": (0, np.sum)}[kind]
    x, windows, attributes = _slide_window(x, layout, (size, size), stride, padding, 1, identity)
    value = numpy_function(windows, axis=(-2, -1))
    inputs, output = (
        [x, x.function.add_empty((size, size))],
        fill(x.function, value.shape, identity),
    )
    return _accumulate(f"linalg.pooling_{layout}_{kind} {attributes}", inputs, output, value)
