"""Lowers the `gpu` ops that identify a thread, or exchange values between threads."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, cast

from xdsl.dialects import arith, cf, gpu, memref, scf
from xdsl.dialects.builtin import BoolAttr, IntegerType, MemRefType, ModuleOp, i32
from xdsl.ir import Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.gpu.ops import ShuffleOp, SubgroupReduceOp
from vdialects.upstream.types import get_element_bit_width, is_float, match_vector

from ...builder import INDEX, OpBuilder, move_region
from ...checks import IN_BOUNDS
from ...combining import combine_values
from ...llvm_builder.lanes import Lanes
from ...symbols import find_enclosing_function
from .backends import Backend
from .shared_memory import build_shared_array
from .uniformity import require_uniform_control

_MAX_BLOCK_SIZE = 1024


@dataclass(frozen=True)
class LaunchSizes:
    """The x, y and z sizes that every launch of a kernel has. None stands for a dynamic size."""

    grid: Sequence[int | None] = (None,) * 3
    block: Sequence[int | None] = (None,) * 3

    @property
    def constant_block(self) -> Sequence[int] | None:
        sizes = [size for size in self.block if size is not None]
        return sizes if len(sizes) == 3 else None


def _mark_in_bounds(op: Operation) -> Operation:
    op.attributes[IN_BOUNDS] = BoolAttr.from_bool(True)
    return op


def _get_combining_kind(op: Any) -> str:
    """Return the kind of a reduction, in the `vector` dialect's spelling."""
    kind = str(op.op.data)
    if kind not in ("min", "max"):
        return kind
    return kind + ("numf" if is_float(op.results[0].type) else "si")


class _Expander:
    """Builds the replacement of `root`, before it."""

    def __init__(self, root: Operation, sizes: LaunchSizes, backend: Backend) -> None:
        self.root, self.sizes, self.backend = root, sizes, backend
        self.build = OpBuilder.at(InsertPoint.before(root), root.location)

    def build_index(self, cls: type[Operation], axis: int) -> Lanes:
        is_of_grid = cls in (gpu.BlockIdOp, gpu.GridDimOp)
        size = (self.sizes.grid if is_of_grid else self.sizes.block)[axis]
        if size is not None and cls in (gpu.BlockDimOp, gpu.GridDimOp):
            value = self.build.constant(size)
        elif size == 1:
            value = self.build.constant(0)
        else:
            value = self.backend.build_index(cls.name, axis, size, self.root, self.build)
        return Lanes(value, self.build)

    def build_linear_id(self) -> Lanes:
        total = self.build_index(gpu.ThreadIdOp, 2)
        for axis in (1, 0):
            total = total.apply_op(arith.MuliOp, self.build_index(gpu.BlockDimOp, axis))
            total = total.apply_op(arith.AddiOp, self.build_index(gpu.ThreadIdOp, axis))
        return total

    def build_thread_count(self) -> Lanes:
        x, y, z = (self.build_index(gpu.BlockDimOp, axis) for axis in range(3))
        return x.apply_op(arith.MuliOp, y).apply_op(arith.MuliOp, z)

    def build_lane_id(self) -> Lanes:
        return self.build_linear_id() & self.backend.subgroup_size - 1

    def _build_buffer(self, value: SSAValue) -> tuple[SSAValue, int]:
        """Store the `value` of each thread in a new shared array. Return it and its capacity."""
        block = self.sizes.constant_block
        capacity = _MAX_BLOCK_SIZE if block is None else prod(block)
        if block is None:
            fits = self.build_thread_count().compare_with("ule", capacity)
            message = f"{self.root.name} needs a block of at most {capacity} threads"
            self.build.insert(cf.AssertOp(fits.value, message))
        buffer = build_shared_array(
            MemRefType(cast(Any, value.type), [capacity]), self.root, self.build
        )
        _mark_in_bounds(
            self.build.op(memref.StoreOp, [value, buffer, self.build_linear_id().value])
        )
        self.backend.build_barrier(self.root, self.build)
        return buffer, capacity

    def _load_and_release(self, buffer: SSAValue, index: Lanes) -> SSAValue:
        """Load from `buffer`, and wait until all threads have, since the op may run again."""
        (value,) = _mark_in_bounds(
            self.build.insert(memref.LoadOp.get(buffer, [index.value]))
        ).results
        self.backend.build_barrier(self.root, self.build)
        return value

    def read_lane(self, value: SSAValue, lane: Lanes, width: SSAValue) -> SSAValue:
        """Return the `value` of the i32 `lane`, which is less than `width`."""
        build, type = self.build, value.type
        if match_vector(type) is not None or get_element_bit_width(type) > 64:
            raise UnsupportedError.from_op(
                self.root, f"needs a scalar of up to 64 bits, got {type}"
            )
        if not self.backend.HAS_SHUFFLES:
            require_uniform_control(self.root)
            first = self.build_linear_id() & -self.backend.subgroup_size
            index = first.apply_op(arith.AddiOp, lane.apply_op(arith.IndexCastOp, element=INDEX))
            buffer, capacity = self._build_buffer(value)
            return self._load_and_release(buffer, index.apply_op(arith.MinUIOp, capacity - 1))
        cast_class = arith.IndexCastOp if type == INDEX else arith.BitcastOp
        bit_width = get_element_bit_width(type)
        bits = Lanes(build(cast_class, value, type=IntegerType(bit_width)), build)
        total = bits.convert_operand(0)
        for shift in range(0, bit_width, 32):
            word = bits.apply_op(arith.ShRUIOp, shift).convert_to(i32).value
            other = Lanes(self.backend.build_lane_read(word, lane.value, width, build), build)
            if bit_width > 32:
                other = other.apply_op(arith.ExtUIOp, element=bits.type)
            total |= other.convert_to(bits.type).apply_op(arith.ShLIOp, shift)
        return build(cast_class, total.value, type=type)

    def shuffle_value(
        self, mode: str, value: SSAValue, offset: Lanes, width: Lanes
    ) -> tuple[SSAValue, Lanes]:
        """Return the result of a `gpu.shuffle` and its validity. An invalid lane reads itself."""
        lane = self.build_lane_id().apply_op(arith.IndexCastOp, element=i32)
        ops = {"xor": arith.XOrIOp, "up": arith.SubiOp, "down": arith.AddiOp}
        source = offset if mode == "idx" else lane.apply_op(ops[mode], offset)
        is_valid = source.compare_with("ult", width)
        return self.read_lane(value, lane.replace_where(is_valid, source), width.value), is_valid

    def reduce_subgroup(self, op: SubgroupReduceOp) -> SSAValue:
        """Combine the lanes as a tree. The last subgroup of a block may be partial."""
        size = self.backend.subgroup_size
        remaining = self.build_thread_count().apply_op(arith.SubiOp, self.build_linear_id() & -size)
        width = remaining.apply_op(arith.MinUIOp, size).apply_op(arith.IndexCastOp, element=i32)
        total = op.value
        while size := size // 2:
            other, is_valid = self.shuffle_value("down", total, width.convert_operand(size), width)
            combined = combine_values(_get_combining_kind(op), total, other, self.build)
            total = self.build.select(is_valid.value, combined, total)
        return self.read_lane(total, width.convert_operand(0), width.value)

    def _combine(self, op: gpu.AllReduceOp, pair: Sequence[SSAValue], build: OpBuilder) -> SSAValue:
        if op.op is not None:
            return combine_values(_get_combining_kind(op), pair[0], pair[1], build)
        body = move_region(op.body)
        for argument, value in zip(body.blocks[0].args, pair, strict=True):
            argument.replace_all_uses_with(value)
            body.blocks[0].erase_arg(argument)
        for block in body.blocks:
            if isinstance(block.last_op, gpu.YieldOp):
                Rewriter.replace_op(block.last_op, scf.YieldOp(*block.last_op.operands))
        return build.insert(scf.ExecuteRegionOp(op.result_types, body)).results[0]

    def reduce_block(self, op: gpu.AllReduceOp) -> SSAValue:
        """Combine the threads as a tree in shared memory, in the same order on every device.

        for distance in ..., 4, 2, 1:
            if t < distance and t + distance < count: buffer[t] += buffer[t + distance]
            barrier
        """
        buffer, capacity = self._build_buffer(op.operand)
        thread, count = self.build_linear_id(), self.build_thread_count()
        step_count, body, update = (capacity - 1).bit_length(), Block(arg_types=[INDEX]), Block()
        build = self.build.into(body)
        distance = build(arith.ShRUIOp, build.constant(1 << step_count >> 1), body.args[0])
        partner = build(arith.AddiOp, thread.value, distance)
        tests = (
            build.compare("ult", *pair)
            for pair in ((thread.value, distance), (partner, count.value))
        )
        build.insert(scf.IfOp(build(arith.AndIOp, *tests), [], Region(update)))
        self.backend.build_barrier(op, build)
        build.op(scf.YieldOp)
        build = build.into(update)
        loads = [build.insert(memref.LoadOp.get(buffer, [x])) for x in (thread.value, partner)]
        combined = self._combine(op, [_mark_in_bounds(load).results[0] for load in loads], build)
        _mark_in_bounds(build.op(memref.StoreOp, [combined, buffer, thread.value]))
        build.op(scf.YieldOp)
        lower, upper, step = (self.build.constant(number) for number in (0, step_count, 1))
        self.build.insert(scf.ForOp(lower, upper, step, [], Region(body)))
        return self._load_and_release(buffer, thread.convert_operand(0))

    def expand_op(self) -> Sequence[SSAValue] | None:
        """Return the values that replace `root`, or None if it cannot run in a kernel."""
        size = self.backend.subgroup_size
        match op := self.root:
            case gpu.ThreadIdOp() | gpu.BlockIdOp() | gpu.BlockDimOp() | gpu.GridDimOp():
                classes = (gpu.ThreadIdOp, gpu.BlockIdOp, gpu.BlockDimOp, gpu.GridDimOp)
                cls = next(cls for cls in classes if cls.name == op.name)
                result = self.build_index(cls, "xyz".index(op.dimension.data))
            case gpu.GlobalIdOp():
                axis = "xyz".index(op.dimension.data)
                start = self.build_index(gpu.BlockIdOp, axis)
                start = start.apply_op(arith.MuliOp, self.build_index(gpu.BlockDimOp, axis))
                result = start.apply_op(arith.AddiOp, self.build_index(gpu.ThreadIdOp, axis))
            case gpu.LaneIdOp():
                result = self.build_lane_id()
            case gpu.SubgroupIdOp():
                result = self.build_linear_id().apply_op(arith.DivUIOp, size)
            case gpu.NumSubgroupsOp():
                result = self.build_thread_count().apply_op(arith.CeilDivUIOp, size)
            case gpu.SubgroupSizeOp():
                return [self.build.constant(size)]
            case gpu.BarrierOp():
                self.backend.build_barrier(op, self.build)
                return []
            case ShuffleOp():
                offset, width = Lanes(op.offset, self.build), Lanes(op.width, self.build)
                value, is_valid = self.shuffle_value(str(op.mode.data), op.value, offset, width)
                return [value, is_valid.value]
            case SubgroupReduceOp():
                return [self.reduce_subgroup(op)]
            case gpu.AllReduceOp():
                return [self.reduce_block(op)]
            case _:
                return None
        return [result.value]


def lower_thread_ops(
    module: ModuleOp, sizes_by_kernel: dict[Operation | None, LaunchSizes], backend: Backend
) -> None:
    """Replace the `gpu` ops in the functions of `module`."""
    ops = [op for op in module.walk() if op.dialect_name() == "gpu" and op.name != "gpu.yield"]
    for op in reversed(ops):  # An op's uniformity depends on the ids that precede it.
        sizes = sizes_by_kernel.get(find_enclosing_function(op), LaunchSizes())
        if (results := _Expander(op, sizes, backend).expand_op()) is None:
            raise UnsupportedError.from_op(op, "cannot run here; move it to the host or the kernel")
        Rewriter.replace_op(op, (), results)
