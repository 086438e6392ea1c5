"""Each recipe emits a few ops on the tensor `x`, and returns the results, or None to decline."""

import re
from dataclasses import dataclass, replace
from itertools import pairwise
from math import prod

from .builder import Builder, format_operands, join

_MAX_ELEMENT_COUNT = 600
_MAX_DEPTH = 3


def emit_generic(b, inputs, outputs, loop_count, *, reads_outputs):
    """`inputs` and `outputs` hold each tensor with its subscripts."""
    loops, accesses = join(f"d{k}" for k in range(loop_count)), [*inputs, *outputs]
    maps = join(f"affine_map<({loops}) -> ({join(subscripts)})>" for _, subscripts in accesses)
    kinds = join(
        '"parallel"' if f"d{k}" in outputs[0][1] else '"reduction"' for k in range(loop_count)
    )
    results = [replace(tensor, name=b.create_name()) for tensor, _ in outputs]
    ins = f"ins({format_operands([tensor for tensor, _ in inputs])}) " if inputs else ""
    b.emit(
        f"{join(x.name for x in results)} = linalg.generic {{indexing_maps = [{maps}], "
        f"iterator_types = [{kinds}]}} {ins}outs({format_operands([x for x, _ in outputs])}) {{"
    )
    elements = [b.create_name() for _ in accesses]
    b.emit(f"^bb0({join(f'{name}: {b.element}' for name in elements)}):")
    with b.enter_region():
        terms = [name for name in elements[: len(inputs)] if b.chance(0.93)]
        if loop_count and b.chance(0.2):
            terms.append(
                b.convert_index(b.define(f"linalg.index {b.rng.randrange(loop_count)} : index"))
            )
        if b.chance(0.1) and (table := b.pick_tensor(lambda tensor: 0 not in tensor.shape)):
            terms.append(emit_extract(b, table))
        yielded = [
            b.combine_scalars([old] * reads_outputs + terms) for old in elements[len(inputs) :]
        ]
        b.emit(f"linalg.yield {join(yielded)} : {join([b.element] * len(yielded))}")
    b.emit(f"}} -> ({join(x.type for x in results)})")
    return results


def name_loops(axes):
    return [f"d{axis}" for axis in axes]


def emit_extract(b, x):
    return b.define(f"tensor.extract {x.name}[{join(map(b.draw_subscript, x.shape))}] : {x.type}")


def apply_arithmetic(b, x):
    other = b.make_operand(x)
    # MLIR 22 folds `x - x` and `x < x` to constants, even of a dynamic shape, and then fails.
    may_fold = b.element == "i32" and any(x.is_dynamic)
    if b.chance(0.15) and not may_fold:
        compare = "arith.cmpf olt" if b.element == "f32" else "arith.cmpi slt"
        mask = b.define_tensor(replace(x, element="i1"), f"{compare}, {x.name}, {other.typed}")
        return [
            b.define_tensor(
                x, f"arith.select {mask.name}, {x.name}, {other.name} : {mask.type}, {x.type}"
            )
        ]
    name = "arith.muli" if may_fold else b.draw_binary_op()
    return [b.define_tensor(x, f"{name} {x.name}, {other.typed}")]


def map_elements(b, x, target=None):
    """An elementwise generic whose operands are permuted and broadcast."""
    axes, is_read = list(range(x.rank)), b.chance(0.25)
    inputs = [(x, name_loops(axes))]
    for _ in range(b.rng.randrange(3)):
        used = b.rng.sample(axes, b.rng.randint(0, x.rank)) if b.chance(0.5) else axes
        shape, subscripts = list(x.select_axes(used).shape), name_loops(used)
        if b.chance(0.15):
            shape.append(1), subscripts.append("0")
        inputs.append((b.make_operand(b.draw_type(shape)), subscripts))
    orders = [
        b.rng.sample(axes, x.rank) if b.chance(0.2) else axes for _ in range(1 + b.chance(0.1))
    ]
    outputs = [(b.make_output(x.select_axes(k), is_read=is_read), name_loops(k)) for k in orders]
    outputs = outputs if target is None else [(target, name_loops(axes))]
    return emit_generic(b, inputs, outputs, x.rank, reads_outputs=is_read)


def reduce_axes(b, x):
    kept = [axis for axis in range(x.rank) if b.chance(0.6)]
    output = b.make_output(x.select_axes(kept), is_read=True), name_loops(kept)
    return emit_generic(b, [(x, name_loops(range(x.rank)))], [output], x.rank, reads_outputs=True)


def multiply_matrices(b, x):
    if x.rank not in (2, 3):
        return None
    *batch, rows, depth = x.shape
    columns = b.rng.choice([depth, *b.sizes])
    other = b.make_operand(b.draw_type([*batch, depth, columns]))
    if b.chance(0.3):
        axes = [*range(len(batch)), x.rank - 1, x.rank - 2]
        other = emit_transpose(b, b.make_source(other.select_axes(axes)), axes)
    output = b.make_output(b.draw_type([*batch, rows, columns]), is_read=True)
    name = "linalg.batch_matmul" if batch else "linalg.matmul"
    text = f"{name} ins({format_operands([x, other])}) outs({output.typed}) -> {output.type}"
    product = b.define_tensor(output, text)
    return [emit_transpose(b, product, [1, 0, 2]) if batch and b.chance(0.5) else product]


def slide_window(b, x):
    if not x.rank or 0 in x.shape:
        return None
    axis, stride = b.rng.randrange(x.rank), b.rng.randint(1, 2)
    width, subscripts = b.rng.randint(1, min(3, x.shape[axis])), name_loops(range(x.rank))
    shape = [(n - width) // stride + 1 if k == axis else n for k, n in enumerate(x.shape)]
    output = b.make_output(b.draw_type(shape), is_read=True), list(subscripts)
    subscripts[axis] = f"d{axis} * {stride} + d{x.rank}"
    inputs = [(x, subscripts), (b.make_operand(b.draw_type([width])), [f"d{x.rank}"])]
    return emit_generic(b, inputs, [output], x.rank + 1, reads_outputs=True)


def emit_transpose(b, x, axes):
    target = b.make_output(x.select_axes(axes), is_read=False)
    text = f"linalg.transpose ins({x.typed}) outs({target.typed}) permutation = [{join(axes)}]"
    return b.define_tensor(target, text)


def transpose(b, x):
    if x.rank < 2:
        return None
    x = b.make_source(x, constant_share=1) if b.chance(0.3) else x
    return [emit_transpose(b, x, b.rng.sample(range(x.rank), x.rank))]


def broadcast(b, x):
    axis, size = b.rng.randint(0, x.rank), b.rng.choice(b.sizes)
    is_dynamic = (*x.is_dynamic[:axis], b.chance(b.dynamic_share), *x.is_dynamic[axis:])
    like = replace(x, shape=(*x.shape[:axis], size, *x.shape[axis:]), is_dynamic=is_dynamic)
    target = b.make_output(like, is_read=False)
    text = f"linalg.broadcast ins({x.typed}) outs({target.typed}) dimensions = [{axis}]"
    return [b.define_tensor(target, text)]


@dataclass(frozen=True)
class Slice:
    text: str
    like: object


def draw_slice(b, x, like=None):
    """Draw a slice of `x`, with the type of `like` if given."""
    if like is None:
        like = b.draw_type([n if b.chance(0.4) else b.rng.randint(min(n, 1), n) for n in x.shape])
    offsets, sizes, steps = [], [], []
    for whole, size, is_dynamic in zip(x.shape, like.shape, like.is_dynamic, strict=True):
        step = 2 if 2 * size - 1 <= whole and b.chance(0.25) else 1
        choices = max(1, min(whole, whole - (size - 1) * step))
        is_static = b.chance(0.3 if b.counters else 0.7)
        offsets.append(b.rng.randrange(choices) if is_static else b.draw_subscript(choices))
        sizes.append(b.make_size(size) if is_dynamic else size)
        steps.append(b.make_index(step) if b.chance(0.05) else step)
    if b.chance(0.4):
        like = like.select_axes([k for k, size in enumerate(sizes) if size != 1])
    return Slice(f"[{join(offsets)}] [{join(sizes)}] [{join(steps)}]", like)


def emit_extract_slice(b, x, slice):
    text = f"tensor.extract_slice {x.name}{slice.text} : {x.type} to {slice.like.type}"
    return b.define_tensor(slice.like, text)


def emit_insert_slice(b, part, x, slice):
    text = f"tensor.insert_slice {part.name} into {x.name}{slice.text} : {part.type} into {x.type}"
    return b.define_tensor(x, text)


def can_slice(x):
    return x.rank and 0 not in x.shape


def extract_slice(b, x):
    return [emit_extract_slice(b, x, draw_slice(b, x))] if can_slice(x) else None


def insert_slice(b, x):
    if not can_slice(x):
        return None
    slice = draw_slice(b, x)
    if slice.like.rank == x.rank and b.chance(0.4):  # Another slice of `x`, which may overlap.
        other = draw_slice(b, x, slice.like)
        part = (
            emit_extract_slice(b, x, other)
            if other.like == slice.like
            else b.make_operand(slice.like)
        )
    else:
        part = b.make_operand(slice.like)
        part = update_tensor(b, part) if b.chance(0.6) else part
    return [emit_insert_slice(b, part, x, slice)]


def update_slice(b, x):
    """Extract a slice, update it, and put it back, as tiled code does."""
    if not can_slice(x):
        return None
    part = emit_extract_slice(b, x, slice := draw_slice(b, x))
    if b.chance(0.3):
        b.tensors.append(part)
    b.tensors.append(part := update_tensor(b, part))
    return [emit_insert_slice(b, part, x, slice)]


def insert_element(b, x):
    if 0 in x.shape:
        return None
    value = emit_extract(b, b.pick_tensor(lambda tensor: 0 not in tensor.shape) or x)
    subscripts = join(map(b.draw_subscript, x.shape))
    return [
        b.define_tensor(
            x, f"tensor.insert {b.combine_scalars([value])} into {x.name}[{subscripts}] : {x.type}"
        )
    ]


def transfer_vector(b, x):
    if not can_slice(x):
        return None
    vector, source = f"vector<4x{b.element}>", b.pick_tensor(can_slice) or x
    subscripts = join(map(b.draw_subscript, source.shape))
    operands = f"{source.name}[{subscripts}], {b.make_scalar()}"
    lanes = b.define(f"vector.transfer_read {operands} : {source.type}, {vector}")
    subscripts = join(map(b.draw_subscript, x.shape))
    text = f"vector.transfer_write {lanes}, {x.name}[{subscripts}] : {vector}, {x.type}"
    if b.chance(0.3):
        mask = b.define(f"vector.create_mask {b.draw_subscript(4)} : vector<4xi1>")
        text = f"vector.mask {mask} {{ {text} }} : vector<4xi1> -> {x.type}"
    return [b.define_tensor(x, text)]


def write_output(b, x):
    return map_elements(b, b.make_operand(x), target=x)


def emit_element_region(b, rank):
    indices = [b.create_name() for _ in range(rank)]
    b.emit(f"^bb0({join(f'{index}: index' for index in indices)}):")
    with b.enter_region():
        value = b.combine_scalars([b.convert_index(index) for index in indices])
        b.emit(f"tensor.yield {value} : {b.element}")


def can_enlarge(x):
    """MLIR 22 fails on a slice of an axis whose static size is 0."""
    return x.rank and (0 not in x.shape or all(x.is_dynamic))


def pad(b, x):
    if not can_enlarge(x):
        return None
    low, high = ([b.rng.choice([0, 0, 1, 2]) for _ in x.shape] for _ in range(2))
    widths = [
        [b.make_index(n) if b.chance(b.dynamic_share / 2) else n for n in x] for x in (low, high)
    ]
    is_dynamic = tuple(
        hidden or "%" in f"{ends}" for hidden, *ends in zip(x.is_dynamic, *widths, strict=True)
    )
    like = replace(
        x, shape=tuple(map(sum, zip(x.shape, low, high, strict=True))), is_dynamic=is_dynamic
    )
    value = b.make_scalar()
    result = b.define_tensor(
        like, f"tensor.pad {x.name} low[{join(widths[0])}] high[{join(widths[1])}] {{"
    )
    if b.chance(0.2):
        emit_element_region(b, x.rank)
    else:
        b.emit(f"^bb0({join(f'{b.create_name()}: index' for _ in x.shape)}):")
        b.emit(f"  tensor.yield {value} : {b.element}")
    b.emit(f"}} : {x.type} to {like.type}")
    return [result]


def emit_concat(b, parts, axis, like):
    types = join(part.type for part in parts)
    text = f"tensor.concat dim({axis}) {join(x.name for x in parts)} : ({types}) -> {like.type}"
    return b.define_tensor(like, text)


def concatenate(b, x):
    if not can_enlarge(x):
        return None
    axis, parts = b.rng.randrange(x.rank), [x]
    for _ in range(b.rng.randint(1, 2)):
        shape = [b.rng.choice([n, *b.sizes[1:]]) if k == axis else n for k, n in enumerate(x.shape)]
        parts.append(b.make_operand(replace(x, shape=tuple(shape))))
    shape = tuple(sum(p.shape[k] for p in parts) if k == axis else n for k, n in enumerate(x.shape))
    return [emit_concat(b, b.rng.sample(parts, len(parts)), axis, replace(x, shape=shape))]


def collapse(b, x):
    if x.rank < 2:
        return None
    cuts = sorted(b.rng.sample(range(1, x.rank), b.rng.randint(0, x.rank - 2)))
    groups = [list(range(*ends)) for ends in pairwise([0, *cuts, x.rank])]
    parts = [x.select_axes(group) for group in groups]
    like = replace(
        x,
        shape=tuple(prod(p.shape) for p in parts),
        is_dynamic=tuple(any(p.is_dynamic) for p in parts),
    )
    return [
        b.define_tensor(
            like, f"tensor.collapse_shape {x.name} {groups} : {x.type} into {like.type}"
        )
    ]


def draw_factors(b, size):
    factor = b.rng.choice([n for n in range(2, size) if size % n == 0] * 3 + [1])
    return b.rng.sample([factor, size // factor], 2)


def expand(b, x):
    if not 0 < x.rank < 4:
        return None
    axis = max(range(x.rank), key=lambda k: x.shape[k] * b.rng.random())
    hidden = (
        b.rng.choice([(True, False), (False, True), (True, True)])
        if x.is_dynamic[axis]
        else (False, False)
    )
    shape = (*x.shape[:axis], *draw_factors(b, x.shape[axis]), *x.shape[axis + 1 :])
    like = replace(
        x, shape=shape, is_dynamic=(*x.is_dynamic[:axis], *hidden, *x.is_dynamic[axis + 1 :])
    )
    groups = [[k, k + 1] if k == axis else [k + (k > axis)] for k in range(x.rank)]
    sizes = [b.make_size(n) if hide else n for n, hide in zip(shape, like.is_dynamic, strict=True)]
    text = f"tensor.expand_shape {x.name} {groups} output_shape [{join(sizes)}]"
    return [b.define_tensor(like, f"{text} : {x.type} into {like.type}")]


def reshape(b, x):
    if not can_slice(x):
        return None
    like = b.draw_type(draw_factors(b, prod(x.shape)))
    sizes = b.define(f"tensor.from_elements {join(map(b.make_size, like.shape))} : tensor<2xindex>")
    text = f"tensor.reshape {x.name}({sizes}) : ({x.type}, tensor<2xindex>) -> {like.type}"
    return [b.define_tensor(like, text)]


def connect_through_view(b, x):
    """Two computations with a change of shape between them, which fusion must see through."""
    computations = [map_elements, map_elements, apply_arithmetic, multiply_matrices, reduce_axes]
    views = [collapse, expand, expand, extract_slice, pad, transpose]
    for recipes in computations, views, views[: 3 * b.chance(0.3)], computations:
        if recipes and (results := b.rng.choice(recipes)(b, x)):
            x = results[0]
    return [x]


def create_tensor(b, x):
    like = b.draw_type(x.shape)
    if 0 < prod(x.shape) <= 6:
        like = replace(like, is_dynamic=(False,) * x.rank)
        elements = join(emit_extract(b, x) for _ in range(prod(x.shape)))
        return [b.define_tensor(like, f"tensor.from_elements {elements} : {like.type}")]
    if b.chance(0.5) or not any(like.is_dynamic):
        sizes = b.make_dynamic_sizes(like)
        return [
            b.define_tensor(
                like, f"tensor.splat {b.make_scalar()}{f'[{sizes}]' if sizes else ''} : {like.type}"
            )
        ]
    result = b.define_tensor(like, f"tensor.generate {b.make_dynamic_sizes(like)} {{")
    emit_element_region(b, x.rank)
    b.emit(f"}} : {like.type}")
    return [result]


def materialize(b, x):
    source = b.make_operand(x)
    target = b.define(f"bufferization.alloc_tensor() copy({x.name}) : {x.type}")
    text = f"bufferization.materialize_in_destination {source.name} in {target}"
    return [b.define_tensor(x, f"{text} : ({x.type}, {x.type}) -> {x.type}")]


def emit_next_values(b, currents):
    """Emit a body, and return a value for each of `currents`: its update, or any other tensor."""
    values = []
    for current in currents:
        emit_ops(b, b.rng.choice([0, 0, 1, 2]))
        start = current if b.chance(0.7) else b.make_operand(current)
        values.append(update_tensor(b, start) if b.chance(0.75) else start)
        b.tensors.append(values[-1])
    return values


def draw_carried_values(b, x):
    others = [b.make_operand(x) if b.chance(0.7) else b.pick_tensor() or x for _ in range(2)]
    return [x, *others[: b.rng.choice([0, 0, 1, 2])]]


def rename_tensors(b, tensors):
    return [replace(tensor, name=b.create_name()) for tensor in tensors]


def format_assignments(arguments, values):
    return join(
        f"{argument.name} = {x.name}" for argument, x in zip(arguments, values, strict=True)
    )


def run_for_loop(b, x):
    initial, counter = draw_carried_values(b, x), b.create_name()
    arguments, results = rename_tensors(b, initial), rename_tensors(b, initial)
    start, stop, step = (b.make_index(n) for n in (0, b.rng.choice([0, 1, 2, 3, 3]), 1))
    types = join(x.type for x in results)
    b.emit(
        f"{join(x.name for x in results)} = scf.for {counter} = {start} to {stop} step {step} "
        f"iter_args({format_assignments(arguments, initial)}) -> ({types}) {{"
    )
    with b.enter_region(arguments, [counter]):
        b.emit(f"scf.yield {format_operands(emit_next_values(b, arguments))}")
    b.emit("}")
    return results


def run_while_loop(b, x):
    initial, (counter, previous, last) = (
        draw_carried_values(b, x),
        (b.create_name() for _ in range(3)),
    )
    before, after, results = (rename_tensors(b, initial) for _ in range(3))
    zero, one, stop = (b.make_index(n) for n in (0, 1, b.rng.randrange(4)))
    types = f"index, {join(x.type for x in results)}"
    b.emit(
        f"{last}, {join(x.name for x in results)} = scf.while ({counter} = {zero}, "
        f"{format_assignments(before, initial)}) : ({types}) -> ({types}) {{"
    )
    with b.enter_region(before, [counter]):
        values = emit_next_values(b, before) if b.chance(0.4) else before
        test = b.define(f"arith.cmpi slt, {counter}, {stop} : index")
        b.emit(f"scf.condition({test}) {counter}, {join(x.name for x in values)} : {types}")
    b.emit(f"}} do {{ ^bb0({previous}: index, {join(x.typed for x in after)}):")
    with b.enter_region(after, [previous]):
        values, following = (
            emit_next_values(b, after),
            b.define(f"arith.addi {previous}, {one} : index"),
        )
        b.emit(f"scf.yield {following}, {join(x.name for x in values)} : {types}")
    b.emit("}")
    return results


def run_forall(b, x):
    """Each iteration updates one row."""
    if not can_slice(x):
        return None
    counter, (shared,), row = (
        b.create_name(),
        rename_tensors(b, [x]),
        x.select_axes(range(1, x.rank)),
    )
    sizes = [
        b.make_size(n) if hide else n for n, hide in zip(row.shape, row.is_dynamic, strict=True)
    ]
    lists = [counter, *[0] * row.rank], [1, *sizes], [1] * x.rank
    slice = Slice(" ".join(f"[{join(entries)}]" for entries in lists), row)
    header = (
        f"scf.forall ({counter}) in ({b.make_size(x.shape[0]) if b.chance(0.5) else x.shape[0]})"
    )
    result = b.define_tensor(x, f"{header} shared_outs({shared.name} = {x.name}) -> ({x.type}) {{")
    with b.enter_region((), [counter]):
        row = update_tensor(b, emit_extract_slice(b, shared, slice))
        text = f"{row.name} into {shared.name}{slice.text} : {row.type} into {x.type}"
        b.emit(f"scf.forall.in_parallel {{ tensor.parallel_insert_slice {text} }}")
    b.emit("}")
    return [result]


def grow_in_loop(b, x):
    """The carried tensor is longer in each iteration."""
    if not can_slice(x):
        return None
    count, like = b.rng.randrange(3), replace(x, is_dynamic=(True, *x.is_dynamic[1:]))
    initial, (argument,) = b.cast(x, like), rename_tensors(b, [like])
    start, stop, step = (b.make_index(n) for n in (0, count, 1))
    like = replace(like, shape=(x.shape[0] * (count + 1), *x.shape[1:]))
    result = b.define_tensor(
        like,
        f"scf.for {b.create_name()} = {start} to {stop} step {step} "
        f"iter_args({argument.name} = {initial.name}) -> ({like.type}) {{",
    )
    with b.enter_region():
        b.emit(f"scf.yield {emit_concat(b, [update_tensor(b, x), argument], 0, like).typed}")
    b.emit("}")
    return [result]


def branch(b, x):
    values, selector = draw_carried_values(b, x), b.draw_subscript(3)
    results = rename_tensors(b, values)
    header, types = f"{join(x.name for x in results)} =", join(x.type for x in results)
    if b.chance(0.3):
        labels = [
            f"{header} scf.index_switch {selector} -> {types} case 0 {{",
            "} case 1 {",
            "} default {",
        ]
    else:
        test = b.define(f"arith.cmpi ne, {selector}, {b.make_index(b.rng.randrange(2))} : index")
        if b.chance(0.15):
            return [b.define_tensor(x, f"arith.select {test}, {x.name}, {b.make_operand(x).typed}")]
        labels = [f"{header} scf.if {test} -> ({types}) {{", "} else {"]
    for label in labels:
        b.emit(label)
        with b.enter_region():
            b.emit(f"scf.yield {format_operands(emit_next_values(b, values))}")
    b.emit("}")
    return results


def call_function(b, x):
    callee = Builder(b.rng.getrandbits(32), f"{b.name}_{b.create_name()[1:]}")
    callee.element, callee.depth = b.element, b.depth + 1
    callee.tensors.append(replace(x, name=callee.add_argument(x.type, None)))
    (value,) = emit_next_values(callee, callee.tensors[:1])
    text = callee.format_function([value], is_reference=False)
    attributes = " attributes {no_inline}" * b.chance(0.5)
    start = text.index(f"func.func @{callee.name}(")
    definition = (
        text[start:]
        .replace("func.func", "func.func private")
        .replace(" {\n", f"{attributes} {{\n", 1)
    )
    b.callees.append(text[:start] + definition)
    types = [type for type, _ in callee.arguments.values()]
    operands = [
        x.name,
        *(b.add_argument(*argument) for argument in list(callee.arguments.values())[1:]),
    ]
    return [
        b.define_tensor(
            x, f"func.call @{callee.name}({join(operands)}) : ({join(types)}) -> {x.type}"
        )
    ]


_NESTING_RECIPES = {run_for_loop: 4, run_forall: 1, run_while_loop: 1, branch: 3, call_function: 1}
_UPDATE_RECIPES = {
    apply_arithmetic: 4,
    write_output: 4,
    insert_element: 3,
    update_slice: 4,
    insert_slice: 2,
    transfer_vector: 1,
    materialize: 0.5,
}
"""These, and the nesting ones, first return a tensor of the type of `x`."""
_OTHER_RECIPES = {
    map_elements: 10,
    connect_through_view: 15,
    reduce_axes: 4,
    multiply_matrices: 6,
    slide_window: 2,
    transpose: 5,
    broadcast: 3,
    extract_slice: 5,
    pad: 4,
    concatenate: 2,
    collapse: 6,
    expand: 6,
    reshape: 1,
    create_tensor: 2,
    grow_in_loop: 0.5,
}


def _apply_recipe(b, x, weights):
    share = b.control_flow_share * (b.depth < _MAX_DEPTH) / (1 + b.depth)
    weights = weights | {recipe: weight * share for recipe, weight in _NESTING_RECIPES.items()}
    while True:
        (recipe,) = b.rng.choices(list(weights), weights.values())
        if (results := recipe(b, x)) is not None:
            return results


def update_tensor(b, x):
    return _apply_recipe(b, x, _UPDATE_RECIPES)[0]


def emit_ops(b, count):
    for _ in range(count):
        x = b.pick_tensor(lambda x: x.rank < 5 and prod(x.shape) <= _MAX_ELEMENT_COUNT)
        x = b.make_source(b.draw_type()) if x is None else x
        results = _apply_recipe(b, x, _UPDATE_RECIPES | _OTHER_RECIPES)
        b.tensors += results


def build_program(seed):
    """Return the builder of the program `seed`, and its results."""
    b = Builder(seed, f"f{seed}")
    b.control_flow_share = b.rng.choice([0, 1, 2])
    b.tensors.append(b.make_source(b.draw_type()))
    emit_ops(b, b.rng.randint(3, 8))
    # Each tensor that nothing uses yet is a result, so that no op is dead.
    words = re.findall(r"%\w+", "\n".join(b.lines))
    unused = [x for x in b.tensors if words.count(x.name) <= 1 or x is b.tensors[-1]]
    return b, unused + b.rng.choices(b.tensors, k=b.rng.choice([0, 0, 1, 2]))
