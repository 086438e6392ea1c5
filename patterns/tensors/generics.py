"""Reads, builds and copies `linalg.generic` ops."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from xdsl.dialects.linalg.attrs import IteratorTypeAttr
from xdsl.dialects.linalg.ops import GenericOp, IndexOp
from xdsl.ir import Block, Operation, SSAValue
from xdsl.ir.affine import AffineDimExpr, AffineExpr, AffineMap
from xdsl.rewriter import Rewriter

from ..builder import INDEX, OpBuilder
from ..normalize import generalization
from ..normalize.affine import expand_expression
from .shapes import get_shape, is_tensor

type Subscripts = tuple[AffineExpr, ...]
type BodyBuilder = Callable[[Sequence[SSAValue], OpBuilder], Sequence[SSAValue]]
"""Takes an element of each operand, and returns an element for each output."""


def create_loops(count: int) -> Subscripts:
    return tuple(map(AffineDimExpr, range(count)))


def substitute_loops(subscripts: Sequence[AffineExpr], loops: Sequence[AffineExpr]) -> Subscripts:
    """Replace each loop `k` in `subscripts` with `loops[k]`."""
    return tuple(subscript.replace_dims_and_symbols(loops, ()) for subscript in subscripts)


class Access(NamedTuple):
    """An operand, and its subscripts in terms of the loops. A scalar has none."""

    value: SSAValue
    subscripts: Subscripts

    @staticmethod
    def from_identity(value: SSAValue) -> Access:
        return Access(value, create_loops(len(get_shape(value)) if is_tensor(value) else 0))

    @property
    def loops(self) -> list[int]:
        """The loops that form a subscript alone, and so have the size of that axis."""
        return [x.position for x in self.subscripts if isinstance(x, AffineDimExpr)]

    def is_permutation(self, loop_count: int) -> bool:
        """Return whether each element is accessed by exactly one iteration."""
        return len(self.subscripts) == loop_count == len(set(self.loops))


@dataclass(frozen=True)
class Generic:
    """The parts of a `linalg.generic`."""

    op: GenericOp
    inputs: tuple[Access, ...]
    outputs: tuple[Access, ...]
    iterators: tuple[IteratorTypeAttr, ...]

    @staticmethod
    def from_op(op: GenericOp) -> Generic:
        pairs = zip(op.operands, op.indexing_maps, strict=True)
        accesses = tuple(Access(value, map.data.results) for value, map in pairs)
        count = len(op.inputs)
        return Generic(op, accesses[:count], accesses[count:], op.iterator_types.data)

    @property
    def accesses(self) -> tuple[Access, ...]:
        return self.inputs + self.outputs

    @property
    def body(self) -> Block:
        return self.op.body.block

    @property
    def yielded_values(self) -> Sequence[SSAValue]:
        assert self.body.last_op is not None
        return self.body.last_op.operands

    @property
    def loop_count(self) -> int:
        return len(self.iterators)

    def is_read(self, operand_index: int) -> bool:
        """Return whether the body uses the elements of an operand."""
        return self.body.args[operand_index].first_use is not None

    def is_overwritten(self, operand_index: int) -> bool:
        """Return whether an operand is an output none of whose elements affects the result."""
        return (
            operand_index >= len(self.inputs)
            and not self.is_read(operand_index)
            and self.accesses[operand_index].is_permutation(self.loop_count)
        )

    def copy_body(
        self, elements: Sequence[SSAValue], get_index: Callable[[int], SSAValue], build: OpBuilder
    ) -> list[SSAValue]:
        """Build the body on `elements`, with `get_index(k)` for loop `k`. Return what it yields."""
        values: dict[SSAValue, SSAValue] = dict(zip(self.body.args, elements, strict=True))
        for op in list(self.body.ops)[:-1]:
            if isinstance(op, IndexOp):
                values[op.results[0]] = get_index(op.dim.value.data)
                continue
            nested = [(x, get_index(x.dim.value.data)) for x in _collect_indices(op)]
            build.builder.insert(op.clone(values))
            for index, value in nested:
                copy = values[index.results[0]].owner
                assert isinstance(copy, Operation)
                Rewriter.replace_op(copy, (), [value])
        return [values.get(value, value) for value in self.yielded_values]

    def inline_body(
        self, elements: Sequence[SSAValue], loops: Sequence[AffineExpr], build: OpBuilder
    ) -> list[SSAValue]:
        """Build the body inside another generic, in whose terms loop `k` is `loops[k]`."""

        def get_index(loop: int) -> SSAValue:
            return build_index(loops[loop], build)

        return self.copy_body(elements, cache(get_index), build)

    def rebuild(
        self,
        inputs: Sequence[Access],
        outputs: Sequence[Access],
        get_elements: Callable[[Sequence[SSAValue]], Sequence[SSAValue]],
        build: OpBuilder,
    ) -> Sequence[SSAValue]:
        """Build this op on other operands, whose elements `get_elements` maps to the old ones."""

        def build_body(elements: Sequence[SSAValue], build: OpBuilder) -> Sequence[SSAValue]:
            return self.inline_body(get_elements(elements), create_loops(self.loop_count), build)

        return build_generic(inputs, outputs, self.iterators, build_body, build)


def _collect_indices(op: Operation) -> list[IndexOp]:
    """Return the `linalg.index` ops in `op` that refer to the generic around it."""
    if isinstance(op, IndexOp | GenericOp):
        return [op] if isinstance(op, IndexOp) else []
    inner = (x for region in op.regions for block in region.blocks for x in block.ops)
    return [index for x in inner for index in _collect_indices(x)]


def build_index(subscript: AffineExpr, build: OpBuilder) -> SSAValue:
    """Build the value of `subscript` in the body of a generic."""
    used = sorted(subscript.used_dims())
    indices = [build(IndexOp, type=INDEX, dim=loop) for loop in used]
    loops = [
        AffineDimExpr(used.index(k) if k in used else 0) for k in range(max(used, default=0) + 1)
    ]
    return expand_expression(substitute_loops((subscript,), loops)[0], len(used), indices, build)


def build_generic(
    inputs: Sequence[Access],
    outputs: Sequence[Access],
    iterators: Sequence[IteratorTypeAttr],
    build_body: BodyBuilder,
    build: OpBuilder,
) -> Sequence[SSAValue]:
    """Build a generic, and return a result for each output that is a tensor."""
    accesses = (*inputs, *outputs)
    maps = [AffineMap(len(iterators), 0, access.subscripts) for access in accesses]
    values = ([access.value for access in group] for group in (inputs, outputs))
    return generalization.build_generic(
        build, next(values), next(values), maps, iterators, build_body
    ).res


def create_parallel_iterators(count: int) -> list[IteratorTypeAttr]:
    return [IteratorTypeAttr.parallel()] * count


def build_elementwise(
    inputs: Sequence[SSAValue],
    outputs: Sequence[SSAValue],
    build_body: BodyBuilder,
    build: OpBuilder,
) -> Sequence[SSAValue]:
    """Build a generic whose tensors all have one shape, and the same subscripts."""
    accesses = ([Access.from_identity(value) for value in values] for values in (inputs, outputs))
    iterators = create_parallel_iterators(len(get_shape(outputs[0])))
    return build_generic(next(accesses), next(accesses), iterators, build_body, build)
