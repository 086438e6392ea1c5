"""Recipes for `linalg` on memrefs. Each op is modelled as a nest over its iterators."""

from itertools import product

from vdialects.upstream.linalg import named

from ..builder import is_memref, recipe
from ..elements import I1, I32, INDEX, require_condition
from ..program import Type, join
from ..semantics import cast_lane, compute_lane, list_casts
from .control_flow import format_arguments, format_region, format_typed, get_pure_recipes
from .memrefs import cast_to_static_shape, draw_shape, make_array
from .reductions import format_map

_POOLING = "n h+p w+q c, p q, n h w c"
CONTRACTIONS = {
    "dot": "k, k, ",
    "matvec": "m k, k, m",
    "vecmat": "k, k n, n",
    "matmul": "m k, k n, m n",
    "quantized_matmul": "m k, k n, m n",
    "batch_matvec": "b m k, b k, b m",
    "batch_matmul": "b m k, b k n, b m n",
    "conv_1d": "w+q, q, w",
    "conv_2d": "h+p w+q, p q, h w",
    "conv_3d": "d+o h+p w+q, o p q, d h w",
    "conv_1d_nwc_wcf": "n w+q c, q c f, n w f",
    "conv_2d_nhwc_hwcf": "n h+p w+q c, p q c f, n h w f",
    "conv_2d_nhwc_fhwc": "n h+p w+q c, f p q c, n h w f",
    "conv_2d_nchw_fchw": "n c h+p w+q, f c p q, n f h w",
    "conv_2d_ngchw_fgchw": "n g c h+p w+q, f g c p q, n g f h w",
    "conv_2d_ngchw_gfchw": "n g c h+p w+q, g f c p q, n g f h w",
    "conv_2d_nhwgc_gfhwc": "n h+p w+q g c, g f p q c, n h w g f",
    "conv_3d_ndhwc_dhwcf": "n d+o h+p w+q c, o p q c f, n d h w f",
    "depthwise_conv_2d_nhwc_hwc": "n h+p w+q c, p q c, n h w c",
    "pooling_nhwc_sum": _POOLING,
    "pooling_nhwc_max": _POOLING,
    "pooling_nhwc_min": _POOLING,
    "pooling_nchw_max": "n c h+p w+q, p q, n c h w",
    "contract": "k m, b n k, b m n",
}
"""The subscripts of the two inputs and the output. `h+p` is a sliding window."""
# test_tensor_syntax.py compares these with MLIR's. The order of the loops may follow a `;`.
CONTRACTIONS = {
    op.name.removeprefix("linalg."): op.SUBSCRIPTS.replace(",,", "").replace("->", ",")
    for op in named.OPS
    if hasattr(op, "SUBSCRIPTS")
} | CONTRACTIONS

_BINARY_FUNCTIONS = {
    "add": ("addf", "addi", "ori"),
    "sub": ("subf", "subi", None),
    "mul": ("mulf", "muli", "andi"),
    "min": ("minimumf", "minsi", "minsi"),
    "max": ("maximumf", "maxsi", "maxsi"),
    "div": ("divf", "divsi", None),
    "div_unsigned": (None, "divui", None),
}
"""The `arith` op on floats, on integers and on `i1`."""
_UNSIGNED_EXTREMA = {f"{k}_unsigned": (None, f"{k}ui", f"{k}ui") for k in ("min", "max")}
_FLOAT_FUNCTIONS = {
    **{name: f"math.{name}" for name in "ceil erf exp floor log round rsqrt sqrt tanh".split()},
    "abs": "math.absf",
    "negf": "arith.negf",
    "powf": "math.powf",
    "square": "arith.mulf",
}


def _apply_binary(function, element, a, b):
    names = (_BINARY_FUNCTIONS | _UNSIGNED_EXTREMA)[function]
    name = names[0 if element.is_float else 2 if element is I1 else 1]
    require_condition(name)
    return compute_lane(f"arith.{name}", element, a, b)


def _cast_lane(source, target, lane, is_unsigned=False):
    if source is target:
        return lane
    names = [name for name in list_casts(source, target) if name != "bitcast"]
    require_condition(names)
    name = names[0].replace("si", "ui") if is_unsigned else names[0]
    return cast_lane(name, source, target, lane)


def _choose_input_element(builder, element):
    return builder.choose([element, element, builder.choose(builder.profile.elements)])


def _emit_nest(builder, parts, arrays, extents, locate, compute_point, scalars=()):
    """Emit an op that is modelled as a loop nest.

    `locate(point)` gives the subscripts in each of `arrays`, of which the last is written.
    """
    expected_shapes = [builder.get_data(array).shape for array in arrays]

    def compute(state, *data):
        views = data[: len(arrays)]
        require_condition([view.shape for view in views] == expected_shapes)
        for point in product(*map(range, extents)):
            subscripts = locate(point)
            lanes = list(map(state.memory.load, views, subscripts, strict=True))
            state.memory.store(views[-1], subscripts[-1], compute_point(state, point, *lanes))

    builder.emit_stateful(parts, [*arrays, *scalars], [], compute)
    builder.scopes[-1].values.append(arrays[-1])


def _format_operands(inputs, output):
    return f"ins({format_typed(inputs)}) outs({format_typed([output])})"


@recipe(bool, weight=2, variants=CONTRACTIONS)
def emit_contraction_op(builder, subject, name):
    rng, element = builder.rng, subject.element
    subscripts, _, order = CONTRACTIONS[name].partition(";")
    operands = [operand.split() for operand in subscripts.split(",")]
    letters = list(
        dict.fromkeys("".join(order.split() + operands[2] + operands[0]).replace("+", ""))
    )
    extents = [1] * len(letters)
    for _ in range(5):
        extents[rng.randrange(len(letters))] += 1
    windows = [subscript for subscript in operands[0] if "+" in subscript]
    has_attributes = windows and name.count("_") > 1
    steps = {
        letter: rng.randint(1, 2) if has_attributes else 1
        for window in windows
        for letter in window.split("+")
    }

    def locate(point):
        def evaluate(subscript):
            scales = steps if "+" in subscript else {}
            return sum(point[letters.index(c)] * scales.get(c, 1) for c in subscript.split("+"))

        return [list(map(evaluate, operand)) for operand in operands]

    shapes = [[k + 1 for k in last] for last in locate([extent - 1 for extent in extents])]
    is_quantized = name.startswith("quantized") or name.endswith("_q")
    require_condition(not is_quantized or element is I32)
    elements = [_choose_input_element(builder, element) for _ in range(2)] + [element]
    require_condition(INDEX not in elements)
    arrays = [make_array(builder, e, shape) for e, shape in zip(elements, shapes, strict=True)]
    zero_points = [builder.get_operand(Type(I32)) for _ in range(2 * is_quantized)]

    def compute_point(state, _, a, b, total):
        a = _cast_lane(elements[0], element, a, name.endswith("unsigned"))
        if name.startswith("pooling"):
            return _apply_binary(name.split("_", 2)[2].replace("sum", "add"), element, total, a)
        b = _cast_lane(elements[1], element, b)
        if is_quantized:
            a, b = (
                _apply_binary("sub", element, lane, state.data[zero_point].item())
                for lane, zero_point in zip((a, b), zero_points, strict=True)
            )
        return _apply_binary("add", element, total, _apply_binary("mul", element, a, b))

    text = f"linalg.{name} "
    if name == "contract":
        maps = [format_map(len(letters), [f"d{letters.index(c)}" for c in x]) for x in operands]
        text += f"indexing_maps = [{join(maps)}] "
    if has_attributes:
        strides, dilations = ([steps[window[k]] for window in windows] for k in (0, 2))
        type = f"tensor<{len(windows)}xi64>"
        text += f"{{dilations = dense<{dilations}> : {type}, strides = dense<{strides}> : {type}}} "
    text += _format_operands(arrays[:2] + zero_points, arrays[2])
    _emit_nest(builder, text, arrays, extents, locate, compute_point, zero_points)


def _get_output(builder, subject):
    if is_memref(subject) and builder.flip_coin(0.7):
        return subject
    return make_array(builder, subject.element, draw_shape(builder))


_OTHER_ELEMENTWISE_OPS = "select", "copy", "fill", "reciprocal", "elementwise"


@recipe(bool, weight=4, variants=[*_BINARY_FUNCTIONS, *_FLOAT_FUNCTIONS, *_OTHER_ELEMENTWISE_OPS])
def emit_elementwise_op(builder, subject, name):
    text = f"linalg.{name} "
    if name == "elementwise":
        name = builder.choose([*_UNSIGNED_EXTREMA, "sub"])
        text += f"kind=#linalg.elementwise_kind<{name}> "
    output, element = _get_output(builder, subject), subject.element
    shape = builder.get_data(output).shape
    require_condition(element.is_float or name not in (*_FLOAT_FUNCTIONS, "reciprocal"))
    require_condition(element is not INDEX or name in ("select", "copy", "fill"))
    elements = {"select": [I1, element, element], "fill": []}.get(name, [element])
    if name in (*_BINARY_FUNCTIONS, *_UNSIGNED_EXTREMA, "powf"):
        elements = [element] * 2
    elif name == "copy" and element is not INDEX:
        elements = [_choose_input_element(builder, element)]
        require_condition(elements[0] is not INDEX)
    inputs = [
        output if e is element and builder.flip_coin(0.25) else make_array(builder, e, shape)
        for e in elements
    ]
    scalars = [builder.get_operand(Type(element))] if name == "fill" else []

    def compute_point(state, _, *lanes):
        match name:
            case "fill":
                return state.data[scalars[0]].item()
            case "copy":
                return _cast_lane(elements[0], element, lanes[0])
            case "select":
                return lanes[1 if lanes[0] else 2]
            case "reciprocal":
                return _apply_binary("div", element, _cast_lane(I32, element, 1), lanes[0])
            case _ if name in _FLOAT_FUNCTIONS:
                operands = lanes[:-1] * (2 if name == "square" else 1)
                return compute_lane(_FLOAT_FUNCTIONS[name], element, *operands)
        return _apply_binary(name, element, *lanes[:2])

    arrays, text = [*inputs, output], text + _format_operands(inputs + scalars, output)
    _emit_nest(builder, text, arrays, shape, lambda k: [k] * len(arrays), compute_point, scalars)


@recipe(bool, weight=3, variants=["transpose", "broadcast", "reduce", "map", "generic", "generic"])
def emit_structured_op(builder, subject, name):
    """Emit an op whose subscripts are subsets and permutations of the iterators."""
    rng, element = builder.rng, subject.element
    extents = draw_shape(builder) or [3]
    axes = list(range(len(extents)))
    dropped = sorted(rng.sample(axes, rng.randint(name != "generic", len(axes))))
    kept, order = [k for k in axes if k not in dropped], rng.sample(axes, len(axes))
    maps = {
        "transpose": [[order.index(axis) for axis in axes], axes],
        "broadcast": [kept, axes],
        "reduce": [axes, kept],
        "map": [axes, axes],
        "generic": [order, kept],
    }[name]
    elements = [_choose_input_element(builder, element) if name == "generic" else element, element]
    arrays = [
        make_array(builder, e, [extents[axis] for axis in map])
        for e, map in zip(elements, maps, strict=True)
    ]
    if name != "generic":  # MLIR requires a size to be dynamic in both operands or in neither.
        arrays = [cast_to_static_shape(builder, array) for array in arrays]
    parts, counter = [f"linalg.{name} {_format_operands(arrays[:1], arrays[1])}"], [0] * len(axes)
    if name not in ("generic", "map"):
        parts.append(
            f" permutation = {order}" if name == "transpose" else f" dimensions = {dropped}"
        )

    def fill(*_):
        if name == "generic" and builder.flip_coin(0.3):
            axis = builder.choose(axes)
            builder.emit(f"linalg.index {axis} : index", [], Type(INDEX), lambda: counter[axis])
        builder.emit_steps(rng.randint(1, 3), get_pure_recipes())
        return [builder.get_result(Type(element))]

    body = None
    if name in ("reduce", "map", "generic"):
        arguments = [(Type(e), builder.draw_lanes(Type(e))) for e in elements]
        body = builder.build_block(arguments, fill, stores_unused=False)
        opening, *rest = format_region(body, "linalg.yield")
        signature = f"({format_arguments(body.arguments)})"
        parts += [f" {signature}{opening}" if name != "generic" else f"{opening}\n^bb0{signature}:"]
        parts += rest
    if name == "generic":
        texts = [format_map(len(axes), [f"d{axis}" for axis in map]) for map in maps]
        iterators = ['"reduction"' if axis in dropped else '"parallel"' for axis in axes]
        attributes = f"{{indexing_maps = [{join(texts)}], iterator_types = [{join(iterators)}]}}"
        parts[0] = parts[0].replace("generic", f"generic {attributes}")

    def compute_point(state, point, *lanes):
        counter[:] = point
        return state.run_block(body, *lanes)[0].item() if body else lanes[0]

    def locate(point):
        return [[point[axis] for axis in map] for map in maps]

    _emit_nest(builder, parts, arrays, extents, locate, compute_point)
