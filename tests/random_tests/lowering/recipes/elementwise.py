"""Recipes for `arith` and `math`, on scalars and vectors alike."""

from functools import partial

from .. import semantics
from ..builder import is_float, is_integer, is_numeric, recipe
from ..elements import ELEMENTS, I1, I32, I64, INDEX, UndefinedError, require_condition
from ..program import Type, join


def map_lanes(function, *arrays):
    return [function(*lanes) for lanes in zip(*(array.flat for array in arrays), strict=True)]


def _draw_defined_lanes(builder, types, function, given):
    """Complete the lanes `given`, where None is free, so that `function` is defined on them."""
    for _ in range(20 if None in given else 1):
        lanes = [
            builder.draw_lane(type.element) if lane is None else lane
            for type, lane in zip(types, given, strict=True)
        ]
        try:
            function(*lanes)
        except UndefinedError:
            continue
        return lanes
    raise UndefinedError


def choose_operands(builder, subject, types, function):
    """Return operands of `types`, with `subject` if possible, on which `function` is defined."""
    excluded = subject if builder.flip_coin(0.85) else None  # Most ops fold on equal operands.
    operands = [
        builder.find_value(lambda value, type=type: value.type == type and value is not excluded)
        if builder.flip_coin(0.4)
        else None
        for type in types
    ]
    operands[builder.choose([k for k, type in enumerate(types) if type == subject.type])] = subject
    lane_count = subject.type.lane_count

    def draw_rows():
        columns = [builder.get_data(v).flat if v else [None] * lane_count for v in operands]
        rows = zip(*columns, strict=True)
        return [_draw_defined_lanes(builder, types, function, row) for row in rows]

    try:
        rows = draw_rows()
    except UndefinedError:
        operands = [None] * len(types)
        rows = draw_rows()
    is_splat = builder.flip_coin(0.3)
    return [
        operand or builder.make_input(type, lanes[:1] * lane_count if is_splat else lanes)
        for operand, type, lanes in zip(operands, types, zip(*rows, strict=True), strict=True)
    ]


def require_lowering_in_mlir(builder, name, type):
    """Discard ops that MLIR 22 lowers inexactly, wrongly, or only up to one dimension."""
    if builder.profile.is_portable:
        functions = "atan2 clampf expm1 isinf isnormal log1p powf".split()
        require_condition(name.removeprefix("math.") not in functions)
        is_flat = type.shape is None or len(type.shape) == 1
        require_condition(is_flat or not (name.startswith("math.") or name.endswith("_extended")))


def emit_lanewise(builder, subject, prefix, types, suffix, result_type, function):
    require_lowering_in_mlir(builder, prefix, subject.type)
    operands = choose_operands(builder, subject, types, function)
    text = f"{prefix} {join(operands)}{suffix}"
    return builder.emit(text, operands, result_type, partial(map_lanes, function))


def emit_op(builder, name, subject):
    type = subject.type
    table = semantics.FLOAT_OPS if type.element.is_float else semantics.INTEGER_OPS
    operand_count, function = table[name]
    function = partial(function, type.element)
    if name == "math.clampf":
        require_lowering_in_mlir(builder, name, type)
        operands = value, *limits = choose_operands(builder, subject, [type] * 3, function)
        text = f"{name} {value} to [{join(limits)}] : {type}"
        return builder.emit(text, operands, type, partial(map_lanes, function))
    types = [type] * operand_count
    return emit_lanewise(builder, subject, name, types, f" : {type}", type, function)


@recipe(is_integer, weight=8, variants=semantics.INTEGER_OPS)
def emit_integer_op(builder, subject, name):
    # It expands to several ops for each bit.
    require_condition(name != "math.ipowi" or builder.flip_coin(8 / subject.element.bit_width))
    require_condition(name != "math.ipowi" or subject.element is not INDEX)
    emit_op(builder, name, subject)


@recipe(is_integer)
def emit_op_without_overflow(builder, subject):
    name, type = builder.choose([*semantics.WRAPPING_OPS, "arith.shli"]), subject.type
    flags = builder.choose([["nsw"], ["nuw"], ["nsw", "nuw"]])

    def compute(a, b):
        result = semantics.compute_lane(name, type.element, a, b)
        require_condition(
            not any(semantics.has_overflow(name, flag, type.element, a, b) for flag in flags)
        )
        return result

    suffix = f" overflow<{join(flags)}> : {type}"
    emit_lanewise(builder, subject, name, [type] * 2, suffix, type, compute)


@recipe(is_integer)
def emit_extended_op(builder, subject):
    name = builder.choose(["addui", "mului", "mulsi"])
    type, element, other = subject.type, subject.element, builder.get_operand(subject.type)
    require_lowering_in_mlir(builder, f"arith.{name}_extended", type)
    require_condition(not builder.profile.is_portable or element is not INDEX)
    high_type = type.with_element(I1) if name == "addui" else type
    decode = element.to_signed if name == "mulsi" else int

    def compute(_, *arrays):
        exact = map_lanes(lambda a, b: a + b if name == "addui" else decode(a) * decode(b), *arrays)
        return [[n >> shift & element.mask for n in exact] for shift in (0, element.bit_width)]

    text = f"arith.{name}_extended {subject}, {other} : {type}"
    text += f", {high_type}" * (name == "addui")
    builder.emit_stateful(text, [subject, other], [type, high_type], compute)


def is_ordering_portable(builder, name):
    """Return whether the program may use the op `name`.

    MLIR's `minnumf` and `maxnumf` may return either zero, and NaN for a signalling NaN.
    """
    return not builder.profile.is_portable or not name.endswith("numf")


@recipe(is_float, weight=10, variants=[*semantics.EXACT_FLOAT_OPS, "math.fma", "math.fma"])
def emit_float_op(builder, subject, name):
    require_condition(is_ordering_portable(builder, name))
    emit_op(builder, name, subject)


@recipe(is_float, weight=2)
def emit_float_clamp(builder, subject):
    """Emit a chain of minima and maxima, along which LLVM reasons about NaN and ranges."""
    names = [name for name in semantics.FLOAT_KINDS.values() if name[6:9] in ("min", "max")]
    for _ in range(builder.rng.randint(2, 3)):
        require_condition(is_ordering_portable(builder, name := builder.choose_variant(names)))
        subject = emit_op(builder, name, subject)


@recipe(is_float, weight=2, variants=[*semantics.LIBRARY_OPS, "math.fpowi", "math.sincos"])
def emit_library_op(builder, subject, name):
    type, element = subject.type, subject.element
    if name == "math.sincos":
        require_lowering_in_mlir(builder, name, type)

        def compute(_, array):
            names = "math.sin", "math.cos"
            return [map_lanes(partial(semantics.compute_lane, n, element), array) for n in names]

        builder.emit_stateful(f"{name} {subject} : {type}", [subject], [type] * 2, compute)
    elif name == "math.fpowi":
        require_condition(not builder.profile.is_portable)  # LLVM's `powi` has no error bound.
        integer = builder.choose([I32, I32, I64, ELEMENTS["i16"], ELEMENTS["i8"]])
        types = [type, type.with_element(integer)]

        def compute_power(base, exponent):
            return semantics.compute_float_power(element, base, integer.to_signed(exponent))

        emit_lanewise(builder, subject, name, types, f" : {join(types)}", type, compute_power)
    else:
        emit_op(builder, name, subject)


@recipe(is_float, variants=semantics.CLASSIFICATIONS)
def emit_classification(builder, subject, name):
    type = subject.type

    def classify(lane):
        return int(semantics.CLASSIFICATIONS[name](type.element, type.element.to_float(lane)))

    emit_lanewise(builder, subject, name, [type], f" : {type}", type.with_element(I1), classify)


@recipe(is_numeric, weight=2)
def emit_comparison(builder, subject):
    type = subject.type
    if type.element.is_float:
        name, predicate = "arith.cmpf", builder.choose(semantics.FLOAT_PREDICATES)
    else:
        name, predicate = "arith.cmpi", builder.choose(semantics.INTEGER_PREDICATES)
    function = partial(semantics.compare_lanes, predicate, type.element)
    operands = choose_operands(builder, subject, [type] * 2, function)
    text = f"{name} {predicate}, {join(operands)} : {type}"
    condition = builder.emit(text, operands, type.with_element(I1), partial(map_lanes, function))
    if builder.flip_coin(0.4):  # LLVM recognises minima, maxima and absolute values in these.
        emit_select_on_condition(builder, condition, *builder.rng.sample(operands, 2))


def emit_select_on_condition(builder, condition, first, second):
    def compute(mask, a, b):
        if condition.shape is None:
            return a if mask.item() else b
        return map_lanes(lambda bit, x, y: x if bit else y, mask, a, b)

    types = join([condition.type] * (condition.shape is not None) + [first.type])
    text = f"arith.select {condition}, {first}, {second} : {types}"
    return builder.emit(text, [condition, first, second], first.type, compute)


@recipe(is_numeric, weight=2)
def emit_select(builder, subject):
    if subject.element is I1 and builder.flip_coin(0.7):
        condition = subject
        subject = builder.get_operand(Type(builder.choose(builder.profile.elements), subject.shape))
    else:
        condition = builder.get_operand(Type(I1, builder.choose([None, *[subject.shape] * 3])))
    operands = builder.rng.sample([subject, builder.get_operand(subject.type)], 2)
    emit_select_on_condition(builder, condition, *operands)


def emit_cast_to(builder, subject, target, name):
    source, type = subject.type, subject.type.with_element(target)
    function = partial(semantics.cast_lane, name, source.element, target)
    suffix = f" : {source} to {type}"
    return emit_lanewise(builder, subject, f"arith.{name}", [source], suffix, type, function)


@recipe(is_numeric, weight=6)
def emit_cast(builder, subject):
    target = builder.choose([e for e in builder.profile.elements if e is not subject.element])
    name = builder.choose(semantics.list_casts(subject.element, target))
    emit_cast_to(builder, subject, target, name)


@recipe(is_numeric)
def emit_bitcast(builder, subject):
    targets = [
        e for e in ELEMENTS.values() if "bitcast" in semantics.list_casts(subject.element, e)
    ]
    if builder.profile.is_portable:
        targets = [target for target in targets if target in builder.profile.elements]
    emit_cast_to(builder, subject, builder.choose(targets), "bitcast")
