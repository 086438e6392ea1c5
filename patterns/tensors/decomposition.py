"""Rewrites the ops on tensors as a few: `linalg.generic`, `empty`, slices and reshapes.

pad(%A, low=1, high=2, %zero)    ==>    insert_slice(%A, fill(%zero, empty(n + 3)), offset=1)
"""

from collections.abc import Sequence
from typing import cast

from xdsl.dialects import arith, bufferization, math, scf, tensor
from xdsl.dialects.builtin import TensorType, UnitAttr
from xdsl.dialects.linalg.ops import IndexOp
from xdsl.ir import Operation, SSAValue

from vdialects.amdgpu_lib import AmdgpuLib
from vdialects.upstream import create_op, load_op_classes
from vdialects.upstream.bufferization import DeallocTensorOp
from vdialects.upstream.constants import read_numbers
from vdialects.upstream.dense.arrays import create_from_array, is_splat, view_as_array
from vdialects.upstream.tensor import BitcastOp, GenerateOp, RankOp

from ..attributes import read_attribute
from ..builder import INDEX, OpBuilder
from ..checks.folding import FoldingBuilder, Index
from ..engine import Op, RuleSet, rule, satisfies, variables
from ..normalize import loops
from ..normalize.nests import move_body
from ..values import get_constant_integer
from .generics import build_elementwise
from .shapes import (
    Slice,
    build_collapse,
    build_empty,
    build_expand,
    cast_tensor,
    create_tensor_type,
    get_scalar_type,
    get_shape,
    is_tensor,
    merge_sizes,
    multiply_static_sizes,
)
from .size_checks import SLICE_IN_BOUNDS
from .sizes import build_sizes

type Values = Sequence[SSAValue]

root, source, target, shape = variables("root source target shape")
elements, subscripts = variables("elements subscripts")


def _build_empty_result(root: Operation, sizes: Sequence[Index], build: OpBuilder) -> SSAValue:
    return build_empty(get_scalar_type(root.results[0]), sizes, build)


def _build_fill(element: SSAValue, target: SSAValue, build: OpBuilder) -> SSAValue:
    return build_elementwise([], [target], lambda _, build: [element], build)[0]


def _build_from_region(root: Operation, target: SSAValue, build: OpBuilder) -> SSAValue:
    """Build a generic whose body is the region of `root`, which takes the subscripts."""
    block = root.regions[0].block

    def build_body(_: Values, build: OpBuilder) -> Values:
        indices = [build(IndexOp, type=INDEX, dim=axis) for axis in range(len(block.args))]
        return tuple(move_body(block, indices, build).operands)

    return build_elementwise([], [target], build_body, build)[0]


def _mark_in_bounds(result: SSAValue) -> None:
    cast(Operation, result.owner).attributes[SLICE_IN_BOUNDS] = UnitAttr()


def _is_tensor_valued(root: Operation) -> bool:
    return any(map(is_tensor, root.results))


@rule(tensor.SplatOp)
def splat_to_fill(root: tensor.SplatOp, build: OpBuilder):
    """Every element is the operand."""
    sizes = merge_sizes(get_shape(root.results[0]), root.operands[1:])
    return _build_fill(root.operands[0], _build_empty_result(root, sizes, build), build)


def _is_splat_constant(op: Operation) -> bool:
    (result,) = op.results
    if not is_tensor(result) or get_scalar_type(result).name == "complex":
        return False
    return 0 not in get_shape(result) and is_splat(op.properties["value"])


@rule(arith.ConstantOp, when=satisfies("{} is a tensor of one number", _is_splat_constant, root))
def splat_constant_to_fill(root: arith.ConstantOp, build: OpBuilder):
    """Every element is that number, so no global is needed."""
    target = _build_empty_result(root, get_shape(root.result), build)
    element = get_scalar_type(target)
    type = TensorType(element, [1])
    first = create_from_array(view_as_array(root.value).reshape(-1)[:1], type)
    numbers = read_numbers(first, type)
    assert numbers is not None
    return _build_fill(build.constant(numbers[0], element), target, build)


@rule(GenerateOp)
def generate_to_generic(root: Operation, build: OpBuilder):
    """The region gives each element from its subscripts."""
    sizes = merge_sizes(get_shape(root.results[0]), root.operands)
    return _build_from_region(root, _build_empty_result(root, sizes, build), build)


@rule(tensor.PadOp)
def pad_to_insert_slice(root: tensor.PadOp, build: OpBuilder):
    """The region gives the elements outside the source."""
    fold, inner = FoldingBuilder(build), build_sizes(root.source, build)
    low = merge_sizes(read_attribute(root.static_low), root.low)
    high = merge_sizes(read_attribute(root.static_high), root.high)
    sizes = [fold.add_terms(*terms) for terms in zip(inner, low, high, strict=True)]
    border = _build_from_region(root, _build_empty_result(root, sizes, build), build)
    padded = Slice.from_box(low, inner).build_insert(root.source, border, build)
    if all(isinstance(width, int) and width >= 0 for width in (*low, *high)):
        _mark_in_bounds(padded)
    return cast_tensor(padded, root.result.type, build)


@rule(tensor.ConcatOp)
def concat_to_insert_slices(root: tensor.ConcatOp, build: OpBuilder):
    """Each operand starts where the previous one ends."""
    fold, axis = FoldingBuilder(build), int(read_attribute(root.dim))
    parts = [build_sizes(operand, build) for operand in root.operands]
    sizes = [
        min(column, key=lambda n: not isinstance(n, int)) for column in zip(*parts, strict=True)
    ]
    sizes[axis] = fold.add_terms(*(part[axis] for part in parts))
    result, offsets = _build_empty_result(root, sizes, build), list[Index]([0] * len(sizes))
    for operand, part in zip(root.operands, parts, strict=True):
        sizes[axis] = part[axis]
        source = cast_tensor(operand, create_tensor_type(get_scalar_type(operand), sizes), build)
        result = Slice.from_box(offsets, sizes).build_insert(source, result, build)
        _mark_in_bounds(result)
        offsets[axis] = fold.add_terms(offsets[axis], part[axis])
    return cast_tensor(result, root.results[0].type, build)


@rule(Op(tensor.ReshapeOp)(source, shape))
def reshape_through_one_axis(root: Operation, source: SSAValue, shape: SSAValue, build: OpBuilder):
    """Both shapes hold the elements in row-major order."""
    element, static_shape = get_scalar_type(source), get_shape(root.results[0])
    sizes: list[Index] = []
    for axis, size in enumerate(static_shape):
        if size < 0:
            size = build(tensor.ExtractOp, shape, build.constant(axis), type=get_scalar_type(shape))
            size = size if size.type == INDEX else build(arith.IndexCastOp, size, type=INDEX)
        sizes.append(size)
    flat = source
    if not get_shape(source):
        flat = build_expand(source, [], [1], create_tensor_type(element, [1]), build)
    elif (rank := len(get_shape(source))) > 1:
        type = TensorType(element, [multiply_static_sizes(get_shape(source))])
        flat = build_collapse(source, [range(rank)], type, build)
    flat = cast_tensor(flat, TensorType(element, [multiply_static_sizes(static_shape)]), build)
    if not sizes:
        return build_collapse(flat, [], root.results[0].type, build)
    return build_expand(flat, [range(len(sizes))], sizes, root.results[0].type, build)


def _find_element(root: Operation, subscripts: Values) -> int | None:
    """Return the row-major index of the element that `root` extracts, if it is constant."""
    index = 0
    for subscript, size in zip(subscripts, get_shape(root.operands[0]), strict=True):
        if (number := get_constant_integer(subscript)) is None or not 0 <= number < size:
            return None
        index = index * size + number
    return index


@rule(Op(tensor.ExtractOp)(Op(tensor.FromElementsOp)(*elements), *subscripts))
def extract_from_elements(root: Operation, elements: Values, subscripts: Values):
    """The operands are the elements in row-major order. Exporters pass shapes this way."""
    return None if (index := _find_element(root, subscripts)) is None else elements[index]


@rule(Op(RankOp)(source))
def fold_rank(source: SSAValue):
    """Tensors are ranked."""
    return len(get_shape(source))


@rule(Op(BitcastOp)(source))
def bitcast_to_generic(root: Operation, source: SSAValue, build: OpBuilder):
    """Each element keeps its bits."""
    target = _build_empty_result(root, build_sizes(source, build), build)
    type = get_scalar_type(target)
    (result,) = build_elementwise(
        [source], [target], lambda x, build: [build(arith.BitcastOp, x[0], type=type)], build
    )
    return cast_tensor(result, root.results[0].type, build)


def _is_scalar_choice(root: Operation) -> bool:
    return _is_tensor_valued(root) and not is_tensor(root.operands[0])


@rule(arith.SelectOp, when=satisfies("{} chooses a whole tensor", _is_scalar_choice, root))
def select_to_branch(root: arith.SelectOp, build: OpBuilder):
    """The two tensors may differ in their dynamic sizes."""
    first, second = ([scf.YieldOp(value)] for value in root.operands[1:])
    return build.insert(scf.IfOp(root.operands[0], root.result_types, first, second)).results[0]


def _is_single_block(root: Operation) -> bool:
    return _is_tensor_valued(root) and len(root.regions[0].blocks) == 1


@rule(scf.ExecuteRegionOp, when=satisfies("{} is one block", _is_single_block, root))
def inline_tensor_region(root: scf.ExecuteRegionOp, build: OpBuilder):
    """The block runs once."""
    return tuple(move_body(root.region.block, (), build).operands)


@rule(bufferization.AllocTensorOp)
def drop_tensor_allocation(root: bufferization.AllocTensorOp, build: OpBuilder):
    """A tensor is a value, so a copy equals its source. Allocations are decided later."""
    if root.copy is not None:
        return root.copy
    sizes = merge_sizes(get_shape(root.results[0]), root.dynamic_sizes)
    return _build_empty_result(root, sizes, build)


@rule(DeallocTensorOp)
def drop_tensor_deallocation():
    """Each buffer is freed anyway."""
    return ()


@rule(
    Op(bufferization.MaterializeInDestinationOp)(source, target),
    when=satisfies("{} is a tensor", is_tensor, target),
)
def materialize_to_copy(source: SSAValue, target: SSAValue, build: OpBuilder):
    """The result has the elements of the source, and is a version of the destination."""
    return build_elementwise([source], [target], lambda x, _: x[:1], build)[0]


def _is_elementwise(root: Operation) -> bool:
    return bool(root.operands) and is_tensor(root.operands[0])


def _list_elementwise_ops() -> list[type[Operation]]:
    classes = [*arith.Arith.operations, *math.Math.operations, *AmdgpuLib.operations]
    classes += (cls for name in ("arith", "math") for cls in load_op_classes(name).values())
    return list({cls.name: cls for cls in classes if cls.name != arith.ConstantOp.name}.values())


@rule(*_list_elementwise_ops(), when=satisfies("{} takes tensors", _is_elementwise, root))
def arithmetic_to_generic(root: Operation, build: OpBuilder) -> Values:
    """The op applies to each element."""
    like = next(filter(is_tensor, root.operands))
    types = list(map(get_scalar_type, root.results))
    targets = [build_empty(element, build_sizes(like, build), build) for element in types]

    def build_body(elements: Values, build: OpBuilder) -> Values:
        operands = elements[: len(root.operands)]
        return build.insert(create_op(type(root), operands, types, root.properties)).results

    results = build_elementwise(root.operands, targets, build_body, build)
    return [cast_tensor(x, old.type, build) for x, old in zip(results, root.results, strict=True)]


RULES = (RuleSet.of_module(globals()) + RuleSet([loops.serialize_forall])).require()
