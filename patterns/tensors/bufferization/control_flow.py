"""Converts the loops and branches that carry tensors.

    %R = for %i iter_args(%T = %A) {                for %i {
      yield insert(%x, %T[%i])             ==>        store %x, %A[%i]
    }                                               }

A tensor that is not updated in place stays in `iter_args`, and alternates between two buffers.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from xdsl.dialects import memref
from xdsl.ir import Attribute, BlockArgument, Operation, SSAValue
from xdsl.rewriter import Rewriter

from vdialects.errors import UnsupportedError

from ...attributes import read_attribute
from ...builder import move_region
from ..shapes import create_segment_sizes, is_tensor
from ..sizes import BRANCH_OPS, FOR_OPS, get_terminator
from .arrays import Array, Buffer, convert_type
from .state import Frame, State, build_copy, create_builder
from .tensor_ops import Converter


def rebuild_op(
    op: Operation, operands: Sequence[SSAValue], types: Sequence[Attribute]
) -> Operation:
    """Build a copy of `op` that takes its regions. Only its last group of operands may change."""
    properties = dict(op.properties)
    if (segments := read_attribute(properties.get("operandSegmentSizes"))) is not None:
        last_count = segments[-1] + len(operands) - len(op.operands)
        properties["operandSegmentSizes"] = create_segment_sizes([*segments[:-1], last_count])
    new_op = type(op).create(
        operands=operands,
        result_types=types,
        properties=properties,
        attributes=dict(op.attributes),
        regions=list(map(move_region, op.regions)),
    )
    return create_builder(op).insert(new_op)


def adopt_results(state: State, op: Operation, results: Sequence[SSAValue], frame: Frame) -> None:
    """Replace the unbound results of `op` with `results`, whose memrefs `frame` then owns."""
    others: list[SSAValue] = []
    for old, new in zip([x for x in op.results if x not in state.arrays], results, strict=True):
        if is_tensor(old):
            state.bind_buffer(old, frame.adopt_buffer(new))
        else:
            others.append(new)
    state.replace_op(op, others)


def _convert_branch(state: State, op: Operation, frame: Frame) -> None:
    """A result is the array that every branch yields, or else a buffer that each passes on."""
    branches = [Frame(block, frame.scope) for region in op.regions for block in region.blocks]
    for branch in branches:
        state.convert_block(branch)
    for result in filter(is_tensor, op.results):
        first, *rest = (state.arrays[x.terminator.operands[result.index]] for x in branches)
        if rest and all(array.memref is first.memref for array in rest):
            state.bind_array(result, first)
    remaining = [result for result in op.results if result not in state.arrays]
    for branch in branches:
        branch.terminator.set_operands([branch.terminator.operands[x.index] for x in remaining])
        state.move_operands(branch)
        state.free_buffers(branch)
    new_op = rebuild_op(op, op.operands, [convert_type(result.type) for result in remaining])
    adopt_results(state, op, new_op.results, frame)


def _convert_masked_write(state: State, op: Operation, frame: Frame) -> None:
    """A `vector.mask` holds one op, so a copy of the destination goes before it."""
    write, end = op.regions[0].block.first_op, get_terminator(op)
    if write is None or write.name != "vector.transfer_write":
        raise UnsupportedError.from_op(op, "only a vector.transfer_write may give a tensor")
    if not state.can_overwrite(array := state.arrays[write.operands[1]], write, frame):
        array = state.copy_tensor(write.operands[1], op, frame)
    rebuild_op(write, [write.operands[0], array.memref, *write.operands[2:]], ())
    end.set_operands([])
    rebuild_op(op, op.operands, ())
    for old in write, op:
        state.bind_array(old.results[0], array)
        state.replace_op(old)


def _claim_initial_array(
    state: State,
    tensor: SSAValue,
    op: Operation,
    frame: Frame,
    taken: Sequence[Array],
    *,
    moves: bool,
) -> Array:
    """Return an array of `tensor` that the loop `op` alone uses, and can own if it `moves`."""
    array = state.arrays[tensor]
    is_exclusive = all(array.buffer is not other.buffer for other in taken)
    if is_exclusive and (frame.can_move(array) or not moves):
        return state.get_writable_array(tensor, op, frame)
    return state.copy_tensor(tensor, op, frame)


def _convert_while(state: State, op: Operation, frame: Frame) -> None:
    """Each region owns its arguments, and passes on buffers of its own."""
    arrays, operands = list[Array](), list(op.operands)
    for index, value in enumerate(op.operands):
        if is_tensor(value):
            arrays.append(_claim_initial_array(state, value, op, frame, arrays, moves=True))
            arrays[-1].buffer.is_moved, operands[index] = True, arrays[-1].memref
    for region in op.regions:
        body = Frame(region.block, region.block)
        for argument in [x for x in region.block.args if is_tensor(x)]:
            state.bind_buffer(argument, body.adopt_buffer(state.add_argument(argument)))
        state.convert_block(body)
        state.move_operands(body)
        state.free_buffers(body, frame)
    new_op = rebuild_op(op, operands, list(map(convert_type, op.result_types)))
    adopt_results(state, op, new_op.results, frame)


@dataclass
class _Phi:
    """A tensor that a `for` loop carries."""

    result: SSAValue
    initial: Array
    current: Array
    """The array of the block argument."""
    yielded: SSAValue
    has_fixed_sizes: bool


class _ForConverter:
    def __init__(self, state: State, op: Operation, frame: Frame) -> None:
        self.state, self.op, self.frame = state, op, frame
        self.body = Frame(op.regions[0].block, op.regions[0].block)
        self.phis: dict[int, _Phi] = {}
        self.bounds = list(op.operands[: len(op.operands) - len(op.results)])

    def _add_phi(self, index: int, argument: BlockArgument) -> None:
        state, result = self.state, self.op.results[index]
        is_fixed = result in state.fixed_size_results
        taken = [phi.initial for phi in self.phis.values()]
        tensor = self.op.operands[len(self.bounds) + index]
        initial = _claim_initial_array(
            state, tensor, self.op, self.frame, taken, moves=not is_fixed
        )
        array = state.add_argument(argument, initial.memref)
        is_owned = self.frame.can_move(initial)
        buffer = self.body.adopt_buffer(array) if is_owned else Buffer(array, self.body.scope)
        state.bind_buffer(argument, buffer, initial.sizes if is_fixed else None)
        yielded = self.body.terminator.operands[index]
        self.phis[index] = _Phi(result, initial, state.arrays[argument], yielded, is_fixed)

    def _write_back(self, phis: Sequence[_Phi]) -> None:
        """Copy the tensors that `phis` yield into their arguments, which the body only borrows."""
        state, end, targets = self.state, self.body.terminator, {x.current.buffer for x in phis}
        sources = [
            state.copy_tensor(phi.yielded, end, self.body)
            if state.arrays[phi.yielded].buffer in targets
            else state.arrays[phi.yielded]
            for phi in phis
        ]
        for phi, source in zip(phis, sources, strict=True):
            build_copy(source.memref, phi.current.memref, create_builder(end))

    def _add_spare_buffers(self, moved: dict[int, Array]) -> list[tuple[SSAValue, SSAValue]]:
        """Replace allocations that are yielded with arguments that take the buffers left over.

        Return the initial and the yielded memref of each new argument.
        """
        spares: list[tuple[SSAValue, SSAValue]] = []
        for index, array in moved.items():
            own = self.phis[index]
            sizes = own.current.sizes if own.has_fixed_sizes else array.sizes
            unused = (
                phi.current
                for phi in map(self.phis.__getitem__, moved)
                if phi.has_fixed_sizes and self.body.can_move(phi.current)
                if (phi.current.memref.type, phi.current.sizes) == (array.memref.type, sizes)
            )
            allocation = array.memref.owner
            if isinstance(allocation, memref.AllocOp) and (old := next(unused, None)) is not None:
                spare = self.state.allocate_array(old.memref, old.sizes, self.op, self.frame)
                spare.buffer.is_moved = old.buffer.is_moved = True
                argument = self.body.block.insert_arg(old.memref.type, len(self.body.block.args))
                Rewriter.replace_op(allocation, (), [argument])
                moved[index] = replace(array, memref=argument)
                spares.append((spare.memref, old.memref))
        return spares

    def convert_loop(self) -> None:
        state, op, body = self.state, self.op, self.body
        for index, argument in enumerate(body.block.args[1:]):
            if is_tensor(argument):
                self._add_phi(index, argument)
        state.convert_block(body)
        changed = {
            index: phi
            for index, phi in self.phis.items()
            if not state.arrays[phi.yielded].is_same_view(phi.current)
        }
        for index in self.phis.keys() - changed.keys():
            self.phis[index].current.buffer.is_moved = True
        moved = {
            index: state.move_tensor(phi.yielded, body)
            for index, phi in changed.items()
            if phi.current.buffer.owner is not None
        }
        self._write_back([phi for index, phi in changed.items() if index not in moved])
        spares = self._add_spare_buffers(moved)
        state.free_buffers(body, self.frame)
        pairs = [
            (self.phis[k].initial.memref, moved[k].memref) if k in moved else pair
            for k, pair in enumerate(
                zip(op.operands[len(self.bounds) :], body.terminator.operands, strict=True)
            )
            if k in moved or k not in self.phis
        ]
        body.terminator.set_operands([yielded for _, yielded in pairs + spares])
        for index, phi in self.phis.items():
            if index in moved:
                phi.initial.buffer.is_moved = True
            else:
                argument = phi.current.memref
                assert isinstance(argument, BlockArgument)
                argument.replace_all_uses_with(phi.initial.memref)
                body.block.erase_arg(argument)
                state.bind_array(phi.result, phi.initial)
        initial_values = [initial for initial, _ in pairs + spares]
        loop = rebuild_op(op, self.bounds + initial_values, [x.type for x in initial_values])
        adopt_results(state, op, loop.results[: len(pairs)], self.frame)
        for result in loop.results[len(pairs) :]:
            self.frame.adopt_buffer(result)


def _convert_for(state: State, op: Operation, frame: Frame) -> None:
    _ForConverter(state, op, frame).convert_loop()


CONVERTERS: dict[str, Converter] = {
    **dict.fromkeys(BRANCH_OPS, _convert_branch),
    **dict.fromkeys(FOR_OPS, _convert_for),
    "scf.while": _convert_while,
    "vector.mask": _convert_masked_write,
}
