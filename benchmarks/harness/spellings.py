"""Rewrites a benchmark kernel into equivalent spellings, which must all get the same schedule.

Each function in `SPELLINGS` maps MLIR text to MLIR text. None uses our normalisation.
"""

import re
from functools import partial, wraps
from itertools import count

from xdsl.dialects import memref
from xdsl.dialects.arith import AddiOp
from xdsl.dialects.builtin import DYNAMIC_INDEX, DenseArrayBase, MemRefType, i32
from xdsl.rewriter import InsertPoint, Rewriter

from harness.toolchain import run_llvm_tool
from vdialects.tools.frontend import load_module

_LOOPS = ("affine.for", "scf.for")
_BRANCHES = ("affine.if", "scf.if")
_FUNCTION_HEADER_PATTERN = re.compile(r"func\.func @\w+\([^)]*\) \{")


def _get_entry_block(module):
    return next(op for op in module.walk() if op.name == "func.func").body.block


def _edit_function(edit_block):
    """Turn an in-place edit of the function's entry block into a function from text to text."""

    @wraps(edit_block)
    def rewrite(source, **options):
        module = load_module(source)
        edit_block(_get_entry_block(module), **options)
        return str(module)

    return rewrite


def lower_affine(source):
    return run_llvm_tool("mlir-opt", source, "--lower-affine")


def use_while_loops(source):
    return run_llvm_tool("mlir-opt", source, "--lower-affine", "--scf-for-to-while")


def _rebuild_op(op, operands, result_types, **properties):
    """Insert a copy of `op` before it, which takes over its regions."""
    new_op = type(op).create(
        operands=operands,
        result_types=result_types,
        properties=op.properties | properties,
        regions=[op.detach_region(region) for region in op.regions],
    )
    Rewriter.insert_op(new_op, InsertPoint.before(op))
    return new_op


def _allocate_scalar(entry_block, value):
    alloca = memref.AllocaOp.get(value.type, shape=[])
    alloca.memref.name_hint = value.name_hint
    Rewriter.insert_op(alloca, InsertPoint.at_start(entry_block))
    return alloca.memref


def _load_at_uses(value, scalar):
    for use in list(value.uses):
        Rewriter.insert_op(load := memref.LoadOp.get(scalar, []), InsertPoint.before(use.operation))
        use.operation.operands[use.index] = load.res


def _store_values(values, scalars, point):
    stores = [memref.StoreOp.get(x, scalar, []) for x, scalar in zip(values, scalars, strict=True)]
    Rewriter.insert_op(stores, point)


def _demote_results(entry_block, op):
    """Keep the results of a loop or a branch, and the loop's `iter_args`, in allocas."""
    scalars = [_allocate_scalar(entry_block, result) for result in op.results]
    operands, properties = list(op.operands), {}
    if op.name in _LOOPS:
        _store_values(operands[-len(scalars) :], scalars, InsertPoint.before(op))
        del operands[-len(scalars) :]
        body = op.regions[0].block
        for argument, scalar in zip(body.args[1:], scalars, strict=True):
            _load_at_uses(argument, scalar)
            body.erase_arg(argument)
        if segments := op.properties.get("operandSegmentSizes"):
            sizes = [*segments.get_values()[:-1], 0]
            properties["operandSegmentSizes"] = DenseArrayBase.from_list(i32, sizes)
    for region in op.regions:
        terminator = region.block.last_op
        _store_values(terminator.operands, scalars, InsertPoint.before(terminator))
        terminator.set_operands([])
    for result, scalar in zip(op.results, scalars, strict=True):
        _load_at_uses(result, scalar)
    _rebuild_op(op, operands, [], **properties)
    Rewriter.erase_op(op)


def _is_variable(op, value):
    """Return whether `value` has a name, and no affine map needs it as a dimension or symbol."""
    if value.name_hint is None or op.name == "arith.constant" or isinstance(value.type, MemRefType):
        return False
    is_affine_operand = any(use.operation.name.startswith("affine.") for use in value.uses)
    return str(value.type) != "index" or not is_affine_operand


@_edit_function
def use_allocas(entry_block):
    """Keep every `iter_arg`, branch result and named value in an alloca of the entry block.

    %t = f(); use(%t)   =>   store f(), %t[]; use(load %t[])
    """
    for op in list(entry_block.walk()):
        if op.name in _LOOPS + _BRANCHES:
            if op.results:
                _demote_results(entry_block, op)
            continue
        for value in filter(partial(_is_variable, op), op.results):
            scalar = _allocate_scalar(entry_block, value)
            _load_at_uses(value, scalar)
            _store_values([value], [scalar], InsertPoint.after(op))


@_edit_function
def _carry_counters(entry_block):
    for loop in [op for op in entry_block.walk() if op.name == "scf.for"]:
        body = loop.body.block
        counter = body.insert_arg(loop.lb.type, len(body.args))
        body.args[0].replace_all_uses_with(counter)
        Rewriter.insert_op(step := AddiOp(counter, loop.step), InsertPoint.before(body.last_op))
        body.last_op.set_operands([*body.last_op.operands, step.result])
        new_loop = _rebuild_op(loop, [*loop.operands, loop.lb], [*loop.result_types, counter.type])
        Rewriter.replace_op(loop, [], new_loop.results[:-1])


def use_induction_variables(source):
    """Replace the uses of each loop counter with an explicit induction variable.

    for i: use(i)   =>   k = lower; for i: use(k); k += step
    """
    return _carry_counters(lower_affine(source))


@_edit_function
def rename_values(entry_block, format_name):
    """Name the arguments, the counters and the other named values by `format_name(serial)`."""
    blocks = [entry_block]
    blocks += [block for op in entry_block.walk() for r in op.regions for block in r.blocks]
    values = [argument for block in blocks for argument in block.args]
    values += [result for op in entry_block.walk() for result in op.results if result.name_hint]
    for serial, value in enumerate(values):
        value.name_hint = format_name(serial)


def _format_letters(serial):
    return "x" + "".join(chr(ord("a") + serial // 26**power % 26) for power in (1, 0))


def _format_type(sizes, element_type, layout=""):
    dimensions = "".join("?x" if isinstance(size, str) else f"{size}x" for size in sizes)
    return f"memref<{dimensions}{element_type}{layout and f', {layout}'}>"


def _multiply_sizes(sizes):
    product = 1
    for size in sizes:
        if isinstance(size, str):
            return "?"
        product *= size
    return product


def _format_list(items):
    return f"[{', '.join(map(str, items))}]"


def _format_layout(sizes):
    strides = [_multiply_sizes(sizes[axis + 1 :]) for axis in range(len(sizes))]
    return f"strided<{_format_list(strides)}>"


def _format_subview(array, sizes, element_type):
    zeros, ones = _format_list([0] * len(sizes)), _format_list([1] * len(sizes))
    return (
        f"{array}_view = memref.subview {array}{zeros} {_format_list(sizes)} {ones} : "
        f"{_format_type(sizes, element_type)} to "
        f"{_format_type(sizes, element_type, _format_layout(sizes))}"
    )


def _format_cast(array, sizes, element_type):
    unknown_sizes = ["?"] * len(sizes)
    return (
        f"{array}_view = memref.cast {array} : {_format_type(sizes, element_type)} to "
        f"{_format_type(unknown_sizes, element_type, _format_layout(unknown_sizes))}"
    )


def _format_reshape(array, sizes, element_type):
    if len(sizes) < 2:
        return ""
    groups = f"[{_format_list(range(len(sizes)))}]"
    type = _format_type(sizes, element_type)
    flat_type = _format_type([_multiply_sizes(sizes)], element_type)
    return (
        f"{array}_flat = memref.collapse_shape {array} {groups} : {type} into {flat_type}\n"
        f"{array}_view = memref.expand_shape {array}_flat {groups} "
        f"output_shape {_format_list(sizes)} : {flat_type} into {type}"
    )


def use_views(source, format_view):
    """Access each array argument through the identity view that `format_view` defines."""
    lines, serials = [], count()
    for argument in _get_entry_block(load_module(source)).args:
        if not isinstance(argument.type, MemRefType) or not argument.type.get_shape():
            continue
        array, sizes = f"%{argument.name_hint}", list(argument.type.get_shape())
        for axis in (axis for axis, size in enumerate(sizes) if size == DYNAMIC_INDEX):
            sizes[axis] = size = f"%extent{next(serials)}"
            lines.append(f"{size}_axis = arith.constant {axis} : index")
            lines.append(f"{size} = memref.dim {array}, {size}_axis : {argument.type}")
        lines.append(format_view(array, sizes, argument.type.element_type))
    prologue = "".join(f"\n{line}" for line in lines)
    return _access_views(_FUNCTION_HEADER_PATTERN.sub(lambda header: header[0] + prologue, source))


@_edit_function
def _access_views(entry_block):
    values = {result.name_hint: result for op in entry_block.ops for result in op.results}
    for argument in entry_block.args:
        if view := values.get(f"{argument.name_hint}_view"):
            argument.replace_uses_with_if(
                view, lambda use: use.operation.name.endswith((".load", ".store"))
            )


SPELLINGS = {
    "allocas": use_allocas,
    "scf": lower_affine,
    "while": use_while_loops,
    "induction": use_induction_variables,
    "same-names": partial(rename_values, format_name=lambda serial: "x"),
    "sorted-names": partial(rename_values, format_name=_format_letters),
    "reversed-names": partial(rename_values, format_name=lambda n: _format_letters(675 - n)),
    "subview": partial(use_views, format_view=_format_subview),
    "cast": partial(use_views, format_view=_format_cast),
    "reshape": partial(use_views, format_view=_format_reshape),
}
