"""Represents strided accesses with symbolic addresses, and tests them for aliasing."""

from collections import defaultdict
from dataclasses import dataclass, replace

from xdsl.dialects.builtin import UnitAttr, VectorType
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.rewriter import Rewriter

from vdialects import polly
from vdialects.upstream.types import get_memref_type

from ...builder import INDEX, OpBuilder
from ...isl.linear import Linear, variable
from ...machine import Machine
from ..recipes.base import LaneAccess, Neighbors, Recipe
from ..recipes.classification import classify_access
from ..recipes.shared import SegmentLoader
from ..scop.lanes import count_access_lanes, get_row_stride
from .subscript_reader import SubscriptReader

Load = polly.StridedLoadOp
Store = polly.StridedStoreOp


@dataclass(frozen=True)
class Reference:
    """The elements that a strided access reads or writes."""

    array: SSAValue
    subscripts: tuple[Linear, ...]
    strides: tuple[int, ...]
    lane_count: int
    mask: SSAValue | None
    is_disjoint: bool

    @staticmethod
    def from_op(op: polly.StridedOp, reader: SubscriptReader) -> Reference:
        subscripts = tuple(map(reader.read_index, op.subscripts))
        strides = tuple(op.strides.get_values())
        is_disjoint = polly.DISJOINT_ATTR in op.attributes
        return Reference(
            op.array, subscripts, strides, count_access_lanes(op), op.mask, is_disjoint
        )

    @property
    def column(self) -> int:
        """The constant in the last subscript."""
        return self.subscripts[-1].constant

    @property
    def has_distinct_lanes(self) -> bool:
        """Lanes that share an element do not read back what each of them stored."""
        return any(self.strides) or not self.lane_count

    def classify_access(
        self, machine: Machine, neighbors: Neighbors, is_store: bool = False
    ) -> Recipe:
        is_masked = self.mask is not None
        access = LaneAccess(self.array, self.strides, self.lane_count, machine, is_store, is_masked)
        return classify_access(access, neighbors)

    def advance_counter(self, counter: str, step: int) -> Reference:
        return self.substitute_name(counter, variable(counter) + step)

    def substitute_name(self, name: str, value: Linear) -> Reference:
        return replace(self, subscripts=tuple(s.substitute({name: value}) for s in self.subscripts))

    def flatten_records(self) -> Reference:
        """In an array of short records, move the constant record offset into the last subscript."""
        if len(self.strides) < 2 or (record_length := get_row_stride(self.array, (1, 0))) is None:
            return self
        records = self.subscripts[-2].constant
        return self.add_offset(-2, -records).add_offset(-1, records * record_length)

    def shift_to_lane(self, lane: int) -> Reference:
        """Return the reference that starts at `lane` of this one."""
        pairs = zip(self.subscripts, self.strides, strict=True)
        return replace(self, subscripts=tuple(first + step * lane for first, step in pairs))

    def select_segment(self, lane: int, offset: int, count: int) -> Reference:
        """Return the elements that a `SegmentLoader` loads for these arguments."""
        strides = (*[0] * (len(self.strides) - 1), min(count, 1))
        start = self.shift_to_lane(lane).add_offset(-1, offset)
        return replace(start, strides=strides, lane_count=count)

    def can_share_row(self, other: Reference) -> bool:
        def drop_last_axis(ref: Reference) -> Reference:
            return replace(ref, subscripts=ref.subscripts[:-1], strides=ref.strides[:-1])

        return drop_last_axis(self).can_alias(drop_last_axis(other))

    def add_offset(self, axis: int, offset: int) -> Reference:
        axis %= len(self.subscripts)
        subscripts = (s + offset if k == axis else s for k, s in enumerate(self.subscripts))
        return replace(self, subscripts=tuple(subscripts))

    def can_alias(self, other: Reference) -> bool:
        """Return whether both references may access the same element in one iteration.

        Inside `polly.code`, different arrays are disjoint. Axes are compared one by one, so no
        subscript may exceed its axis, as those of `flatten_records` do.
        """
        if self.array is not other.array or self.is_disjoint != other.is_disjoint:
            return False
        columns = zip(self.subscripts, other.subscripts, self.strides, other.strides, strict=True)
        axes = [(a.constant - b.constant, s, t) for a, b, s, t in columns if a.terms == b.terms]
        own = {tuple(gap + s * k for gap, s, _ in axes) for k in range(self.lane_count or 1)}
        return any(tuple(t * k for _, _, t in axes) in own for k in range(other.lane_count or 1))

    def emit_access(
        self, data: SSAValue | Attribute, reader: SubscriptReader, build: OpBuilder
    ) -> Operation:
        """Emit a store if `data` is a value, or a load if it is a type."""
        subscripts = list(map(reader.create_emitter(build, self.subscripts), self.subscripts))
        op = polly.create_strided_access(self.array, subscripts, self.strides, self.mask, data)
        if self.is_disjoint:
            op.attributes[polly.DISJOINT_ATTR] = UnitAttr()
        return build.insert(op)

    def emit_load(self, reader: SubscriptReader, build: OpBuilder) -> SSAValue:
        element = get_memref_type(self.array).element_type
        type = VectorType(element, [self.lane_count]) if self.lane_count else element
        return self.emit_access(type, reader, build).results[0]

    def make_segment_loader(self, reader: SubscriptReader, build: OpBuilder) -> SegmentLoader:
        return lambda lane, offset, n: self.select_segment(lane, offset, n).emit_load(reader, build)


class ReferenceTable[Entry]:
    """What is known of each reference at one point, such as the value that it holds."""

    def __init__(self) -> None:
        self._arrays: defaultdict[SSAValue, dict[Reference, Entry]] = defaultdict(dict)

    def __setitem__(self, ref: Reference, entry: Entry) -> None:
        self._arrays[ref.array][ref] = entry

    def get(self, ref: Reference) -> Entry | None:
        return self._arrays[ref.array].get(ref)

    def list_references(self, array: SSAValue) -> list[Reference]:
        return list(self._arrays[array])

    def find_aliases(self, ref: Reference) -> list[Reference]:
        return [other for other in self._arrays[ref.array] if other.can_alias(ref)]

    def drop_aliases(self, ref: Reference) -> None:
        for other in self.find_aliases(ref):
            del self._arrays[ref.array][other]

    def drop_arrays(self, op: Operation) -> None:
        """Drop the entries of the arrays that `op` uses."""
        for array in collect_arrays(op) if self._arrays else ():
            self._arrays.pop(array, None)


def replace_load(load: Operation, value: SSAValue, reader: SubscriptReader) -> None:
    """Replace `load` with `value`, also in the subscripts that `reader` has already read."""
    (result,) = load.results
    if result.type == INDEX:
        reader.leaves |= {name: value for name, leaf in reader.leaves.items() if leaf is result}
    Rewriter.replace_op(load, [], [value])


def collect_arrays(op: Operation) -> list[SSAValue]:
    """Return the arrays that `op` and its nested ops use."""
    ops = op.walk() if op.regions else (op,)
    return [value for inner in ops for value in inner.operands if value.type.name == "memref"]
