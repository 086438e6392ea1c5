"""An interpreter of straight-line vector code in which every lane is a symbolic expression.

It shares no code with the passes. A poison lane is None.
"""

from vdialects.upstream.types import get_element_bit_width, get_lane_count, match_vector


def _get_property_values(op, name):
    attribute = op.properties[name]
    if hasattr(attribute, "get_values"):
        return list(attribute.get_values())
    return (
        [attribute.value.data] if hasattr(attribute, "value") else [a.value.data for a in attribute]
    )


def _evaluate_op(op, inputs):
    """Return the lanes of each result of `op`, given the lanes of its operands in `inputs`."""
    lane_count = get_lane_count(op.results[0].type)
    input_lanes = [lane for lanes in inputs for lane in lanes]
    match op.name.partition(".")[2]:
        case "poison" | "mlir.poison":
            return [[None] * lane_count]
        case "mlir.undef":
            return [["undef"] * lane_count]
        case "freeze":
            return [[("frozen", lane) for lane in input_lanes]]
        case "constant" | "mlir.constant":
            return [_get_property_values(op, "value")]
        case "shuffle" | "shufflevector":
            return [[None if i < 0 else input_lanes[i] for i in _get_property_values(op, "mask")]]
        case "extract":
            return [[input_lanes[_get_property_values(op, "static_position")[0]]]]
        case "extractelement":
            return [[inputs[0][inputs[1][0]]]]
        case "insert" | "insert_strided_slice":
            (start,) = _get_property_values(
                op, "offsets" if "slice" in op.name else "static_position"
            )
            return [inputs[1][:start] + inputs[0] + inputs[1][start + len(inputs[0]) :]]
        case "insertelement":
            return [[inputs[1][0] if [i] == inputs[2] else x for i, x in enumerate(inputs[0])]]
        case "extract_strided_slice":
            return [input_lanes[_get_property_values(op, "offsets")[0] :][:lane_count]]
        case "broadcast":
            return [input_lanes * lane_count]
        case "from_elements":
            return [input_lanes]
        case "to_elements":
            return [[lane] for lane in input_lanes]
        case "interleave":
            return [[lane for pair in zip(*inputs, strict=True) for lane in pair]]
        case "deinterleave":
            return [input_lanes[::2], input_lanes[1::2]]
        case "getelementptr":
            byte_count = get_element_bit_width(op.properties["elem_type"]) // 8
            base, offset = (
                input_lanes[0] if isinstance(input_lanes[0], tuple) else (input_lanes[0], 0)
            )
            return [
                [(base, offset + byte_count * _get_property_values(op, "rawConstantIndices")[0])]
            ]
        case "load":
            base, offset = (
                input_lanes[0] if isinstance(input_lanes[0], tuple) else (input_lanes[0], 0)
            )
            byte_count = get_element_bit_width(op.results[0].type) // 8
            offset += byte_count * sum(input_lanes[1:])
            return [[("memory", base, offset + byte_count * i) for i in range(lane_count)]]
    rows = zip(*inputs, strict=True)
    return [[None if None in row else (op.name, *row) for row in rows]]


def evaluate_function(function):
    """Return the lanes of every value in `function`, which has one block."""
    block = function.body.block
    lanes_by_value = {}
    for index, argument in enumerate(block.args):
        name, is_vector = f"argument {index}", match_vector(argument.type) is not None
        lanes_by_value[argument] = (
            [(name, i) for i in range(get_lane_count(argument.type))] if is_vector else [name]
        )
    for op in block.ops:
        if op.results:
            inputs = [lanes_by_value[operand] for operand in op.operands]
            lanes_by_value.update(zip(op.results, _evaluate_op(op, inputs), strict=True))
    return lanes_by_value


def collect_output_lanes(function):
    """Return the lanes that `function` stores or returns, in order."""
    lanes_by_value = evaluate_function(function)
    sinks = [op for op in function.body.block.ops if op.operands and not op.results]
    return [lane for op in sinks for lane in lanes_by_value[op.operands[0]]]


def _is_refinement(before, after):
    if before in (None, after):
        return True
    if before == "undef":  # Any value that cannot be poison.
        return isinstance(after, int | float) or (after is not None and after[0] == "frozen")
    if not isinstance(after, tuple):
        return False
    if after[0] == "frozen":
        return _is_refinement(before, after[1])
    is_alike = isinstance(before, tuple) and len(before) == len(after)
    return is_alike and all(map(_is_refinement, before, after, strict=True))


def assert_refines(before, after, context=""):
    """Assert that `after` has the lanes of `before`, except where they are poison or undef."""
    mismatches = [
        (i, a, b)
        for i, (a, b) in enumerate(zip(before, after, strict=True))
        if not _is_refinement(a, b)
    ]
    assert not mismatches, f"{mismatches[:3]}\n{context}"
