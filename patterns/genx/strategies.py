"""Generates candidate steps for a constant, from immediates or from smaller constants."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from vdialects.genx.bit_encoding import (
    Lanes,
    Packing,
    bitcast_from_float,
    bitcast_lanes,
    get_defined_lanes,
    is_splat,
    to_unsigned,
)
from vdialects.genx.devices import Device

from . import shapes
from .plan import PACKED_ALIGNMENT, Packed, Plan, Read, Splat, Step, floor_power_of_two
from .region_writes import compute_min_write_count, fill_register

Candidates = Iterator[list[Step]]
_REGION_WIDTHS = (2, 4, 8, 16)
_MAX_DEPTH = 2


class LoadSubproblem(NamedTuple):
    """The lanes to load into a register or into a part of one."""

    lanes: Lanes
    bit_width: int
    max_bit_width: int
    """The widest lane type, in bits, to which the enclosing register can be bitcast."""
    depth: int
    """The number of intermediate registers between this one and the constant."""
    can_split: bool
    """Whether to search for structure in the halves of an operand, or in all but a few lanes."""

    @staticmethod
    def from_register(lanes: Lanes, bit_width: int, depth: int = 0) -> LoadSubproblem:
        total_bits = len(lanes) * bit_width
        return LoadSubproblem(
            lanes, bit_width, min(total_bits & -total_bits, 64), depth, can_split=depth == 0
        )

    @property
    def byte_size(self) -> int:
        return len(self.lanes) * self.bit_width // 8

    def with_lanes(self, lanes: Lanes) -> LoadSubproblem:
        return LoadSubproblem(lanes, *self[1:])

    def with_bit_width(self, bit_width: int) -> LoadSubproblem:
        return LoadSubproblem(
            bitcast_lanes(self.lanes, self.bit_width, bit_width), bit_width, *self[2:]
        )


@dataclass
class Strategies:
    device: Device
    solve_subproblem: Callable[[LoadSubproblem, int], Plan | None]
    cost_limit: int
    """The exclusive upper bound on a candidate's cost. It decreases as candidates are accepted."""
    can_nest: bool
    """Whether to try strategies that need another register."""

    def plan_subproblem(self, subproblem: LoadSubproblem, reserved_cost: int) -> Plan | None:
        """Return a plan that stays below `cost_limit` with `reserved_cost` more instructions."""
        return self.solve_subproblem(subproblem, self.cost_limit - reserved_cost)

    def plan_source_register(
        self, subproblem: LoadSubproblem, lanes: Lanes, bit_width: int, pass_count: int = 1
    ) -> Plan | None:
        """Plan a register of `lanes`, from which `pass_count` passes compute `subproblem`."""
        return self.plan_subproblem(
            LoadSubproblem.from_register(lanes, bit_width, subproblem.depth + 1),
            pass_count * self.count_operands(subproblem),
        )

    def count_operands(self, subproblem: LoadSubproblem) -> int:
        return -(-subproblem.byte_size // self.device.operand_bytes)

    def list_views(self, subproblem: LoadSubproblem) -> list[LoadSubproblem]:
        """Return `subproblem` and its bitcasts to other lane widths."""
        if subproblem.bit_width == 64:
            return [subproblem, subproblem.with_bit_width(32)]
        views = [subproblem]
        max_bit_width = min(
            subproblem.max_bit_width, 32 if self.device.i64_support == "emulated" else 64
        )
        while views[-1].bit_width < max_bit_width and len(views[-1].lanes) % 2 == 0:
            views.append(views[-1].with_bit_width(views[-1].bit_width * 2))
        return views

    def generate_candidates(self, subproblem: LoadSubproblem) -> Candidates:
        """Yield the steps of each strategy that may solve `subproblem` below `cost_limit`."""
        if subproblem.lanes.count(None) == len(subproblem.lanes):
            yield []
            return
        if subproblem.max_bit_width < 32 and subproblem.byte_size % 4 == 0:
            yield from self.plan_separate_register(subproblem)
            return
        views, operand_count = self.list_views(subproblem), self.count_operands(subproblem)
        # Each register pair takes one instruction, and a non-immediate source takes one more.
        lower_bound = operand_count + 1 if None not in subproblem.lanes else 2
        for view in views:
            yield from self.plan_immediate(view)
        for view in reversed(views) if operand_count == 1 else ():
            yield from self.plan_region_writes(view)
        for strategy, view in self.select_structured_strategies(subproblem, views):
            if self.cost_limit <= lower_bound:
                break
            yield from strategy(view)
        is_long = (
            self.can_nest
            and subproblem.can_split
            and len(subproblem.lanes) > 8
            and subproblem.byte_size > PACKED_ALIGNMENT
        )
        if operand_count > 1:
            yield from self.plan_by_operands(subproblem)
        elif is_long or len(subproblem.lanes).bit_count() > 1:
            yield from self.plan_halves(subproblem)

    def select_structured_strategies(
        self, subproblem: LoadSubproblem, views: list[LoadSubproblem]
    ) -> Iterator[tuple[Callable[[LoadSubproblem], Candidates], LoadSubproblem]]:
        can_nest = self.can_nest and subproblem.depth < _MAX_DEPTH
        for view in views:
            if len(view.lanes) > 2 and not is_splat(view.lanes):
                if can_nest:
                    yield self.plan_replication, view
                    yield self.plan_widening, view
                yield self.plan_integer_progression, view
        if subproblem.bit_width > 8 and len(subproblem.lanes) > 2 and can_nest:
            if subproblem.depth == 0:
                yield self.plan_integer_conversion, subproblem
                yield self.plan_float_progression, subproblem
            yield self.plan_interleaving, subproblem
            if subproblem.can_split:
                yield self.plan_with_patches, subproblem

    def plan_separate_register(self, subproblem: LoadSubproblem) -> Candidates:
        """Load part of an odd-sized register in a separate one, which can be written as dwords."""
        if register := self.plan_subproblem(
            LoadSubproblem.from_register(subproblem.lanes, subproblem.bit_width, subproblem.depth),
            0,
        ):
            yield [
                Step(
                    subproblem.bit_width,
                    0,
                    len(subproblem.lanes),
                    Read(register, subproblem.bit_width),
                )
            ]

    def plan_immediate(self, subproblem: LoadSubproblem) -> Candidates:
        """Yield one splat or packed immediate. The latter repeats every eight words at no cost."""
        lanes, bit_width = subproblem.lanes, subproblem.bit_width
        if is_splat(lanes):
            yield [Step(bit_width, 0, len(lanes), Splat(get_defined_lanes(lanes)[0]))]
        elif bit_width == 16 or (bit_width == 32 and len(lanes) <= 8):
            for packing in (Packing.V, Packing.UV):
                if packing.can_encode(lanes[:8], bit_width):
                    period = shapes.find_period(lanes, 8)
                    if period is not None and packing.can_encode(period, bit_width):
                        yield [Step(bit_width, 0, len(lanes), Packed(packing, period))]
                        return

    def plan_region_writes(self, subproblem: LoadSubproblem) -> Candidates:
        """Write immediates over strided regions."""
        can_write = subproblem.bit_width < 64 or self.device.i64_support != "emulated"
        if (
            can_write
            and max(compute_min_write_count(subproblem.lanes, subproblem.bit_width, self.device), 1)
            < self.cost_limit
        ):
            yield fill_register(subproblem.lanes, subproblem.bit_width, self.device)

    def plan_replication(self, subproblem: LoadSubproblem) -> Candidates:
        """Load one period, or one lane of each run, and read it with a stride of zero."""
        lanes, bit_width, lane_count = subproblem.lanes, subproblem.bit_width, len(subproblem.lanes)
        if bit_width == 8 or (bit_width == 64 and self.device.i64_support != "native"):
            return
        widths = [width for width in _REGION_WIDTHS if width < lane_count]
        for width in widths:
            if (period := shapes.find_period(lanes, width)) is not None:
                if register := self.plan_source_register(subproblem, period, bit_width):
                    yield [
                        Step(bit_width, 0, lane_count, Read(register, bit_width, 0, 0, width, 1))
                    ]
                break
        for width in reversed(widths):
            if (runs := shapes.find_run_values(lanes, width)) is not None:
                if register := self.plan_source_register(subproblem, runs, bit_width):
                    yield [
                        Step(bit_width, 0, lane_count, Read(register, bit_width, 0, 1, width, 0))
                    ]
                break

    def enumerate_chunk_lengths(self, subproblem: LoadSubproblem) -> Iterator[int]:
        length = floor_power_of_two(len(subproblem.lanes) - 1)
        while (
            length >= 4
            and length * subproblem.bit_width >= 64
            and len(subproblem.lanes) < length * self.cost_limit
        ):
            yield length
            length //= 2

    def plan_integer_progression(self, subproblem: LoadSubproblem) -> Candidates:
        """Load the first chunk, and compute each other chunk by adding a scalar to it."""
        for length in self.enumerate_chunk_lengths(subproblem):
            decomposition = shapes.find_integer_offsets(
                subproblem.lanes, subproblem.bit_width, length
            )
            if decomposition and (
                subproblem.bit_width < 64 or self.device.has_add64 or not any(decomposition[1])
            ):
                yield from self.plan_offset_chunks(
                    subproblem, *decomposition, Read(None, subproblem.bit_width, operator="add")
                )

    def plan_float_progression(self, subproblem: LoadSubproblem) -> Candidates:
        if subproblem.bit_width == 64 and not self.device.has_f64:
            return
        for length in self.enumerate_chunk_lengths(subproblem):
            if decomposition := shapes.find_float_offsets(
                subproblem.lanes, subproblem.bit_width, length
            ):
                yield from self.plan_offset_chunks(
                    subproblem, *decomposition, Read(None, subproblem.bit_width, operator="fadd")
                )

    def plan_offset_chunks(
        self, subproblem: LoadSubproblem, first_chunk: Lanes, offsets: list[int], add: Read
    ) -> Candidates:
        reserved_cost = max(len(offsets), self.count_operands(subproblem) // 2)
        if plan := self.plan_subproblem(subproblem.with_lanes(first_chunk), reserved_cost):
            steps = list(plan.steps)
            for chunk_index, offset in enumerate(offsets, 1):
                start = chunk_index * len(first_chunk)
                source = (
                    add._replace(operand=offset) if offset else Read(None, subproblem.bit_width)
                )
                lane_count = min(len(first_chunk), len(subproblem.lanes) - start)
                steps.append(Step(subproblem.bit_width, start, lane_count, source))
            yield steps

    def plan_widening(self, subproblem: LoadSubproblem) -> Candidates:
        """Load a narrower range. The instruction that extends the lanes also multiplies or adds."""
        bit_width, lane_count = subproblem.bit_width, len(subproblem.lanes)
        for narrow in shapes.generate_narrow_encodings(subproblem.lanes, bit_width):
            if bit_width == 64 and (
                narrow.scale != 1 or (narrow.addend and not self.device.has_add64)
            ):
                continue
            pass_count = 2 if narrow.scale != 1 and narrow.addend else 1
            if (
                register := self.plan_source_register(
                    subproblem, narrow.lanes, narrow.bit_width, pass_count
                )
            ) is None:
                continue
            source = Read(register, narrow.bit_width, is_signed=narrow.is_signed)
            sources: list[Read] = []
            if narrow.scale != 1:
                sources.append(source._replace(operator="mul", operand=narrow.scale))
                source = Read(None, bit_width)
            if narrow.addend:
                sources.append(source._replace(operator="add", operand=narrow.addend))
            yield [Step(bit_width, 0, lane_count, source) for source in sources or [source]]

    def plan_integer_conversion(self, subproblem: LoadSubproblem) -> Candidates:
        """Load integer multiples of a power of two by an exact conversion and scaling."""
        bit_width, lane_count = subproblem.bit_width, len(subproblem.lanes)
        if bit_width == 64 and not self.device.has_f64:
            return
        if (
            is_splat(subproblem.lanes)
            or (scaled := shapes.find_scaled_integers(subproblem.lanes, bit_width)) is None
        ):
            return
        integer_width = 16 if max(map(abs, get_defined_lanes(scaled.numbers))) < 1 << 15 else 32
        integers = tuple(
            None if n is None else to_unsigned(n, integer_width) for n in scaled.numbers
        )
        if register := self.plan_source_register(
            subproblem, integers, integer_width, 1 + (scaled.unit != 1)
        ):
            sources = [Read(register, integer_width, is_signed=True, operator="convert")]
            if scaled.unit != 1:
                unit = bitcast_from_float(scaled.unit, bit_width)
                sources.append(Read(None, bit_width, operator="fmul", operand=unit))
            yield [Step(bit_width, 0, lane_count, source) for source in sources]

    def plan_interleaving(self, subproblem: LoadSubproblem) -> Candidates:
        """Load the even and the odd lanes separately, or the two halves of 64-bit lanes."""
        are_halves = subproblem.bit_width == 64
        subproblem = subproblem.with_bit_width(32) if are_halves else subproblem
        lane_groups = subproblem.lanes[::2], subproblem.lanes[1::2]
        if not (
            any(map(is_splat, lane_groups)) or (are_halves and self.count_operands(subproblem) == 1)
        ):
            return
        steps: list[Step] = []
        reserved_cost = self.count_operands(subproblem)
        for parity, group in enumerate(lane_groups):
            if (
                plan := self.plan_subproblem(
                    LoadSubproblem.from_register(group, subproblem.bit_width, subproblem.depth + 1),
                    reserved_cost,
                )
            ) is None:
                return
            reserved_cost = plan.cost
            if all(_can_double_stride(step, subproblem.bit_width) for step in plan.steps):
                steps += (
                    step._replace(start=parity + 2 * step.start, stride=2 * step.stride)
                    for step in plan.steps
                )
            else:
                steps.append(
                    Step(
                        subproblem.bit_width,
                        parity,
                        len(group),
                        Read(plan, subproblem.bit_width),
                        stride=2,
                    )
                )
        yield steps

    def plan_with_patches(self, subproblem: LoadSubproblem) -> Candidates:
        """Load the lanes that follow a regular pattern, then overwrite the outliers."""
        window_size = self.device.operand_bytes * 8 // subproblem.bit_width
        for regular in shapes.generate_regular_lanes(subproblem.lanes, subproblem.bit_width):
            patches: list[Step] = []
            for start in range(0, len(regular), window_size):
                lanes, regular_lanes = (
                    subproblem.lanes[start : start + window_size],
                    regular[start : start + window_size],
                )
                if lanes != regular_lanes:
                    correct_mask = sum(
                        1 << k for k, lane in enumerate(regular_lanes) if lane is not None
                    )
                    steps = fill_register(lanes, subproblem.bit_width, self.device, correct_mask)
                    patches += (
                        step.shift_by_bytes(start * subproblem.bit_width // 8) for step in steps
                    )
            if plan := self.plan_subproblem(
                subproblem._replace(lanes=regular, can_split=False), len(patches)
            ):
                yield [*plan.steps, *patches]

    def plan_by_operands(self, subproblem: LoadSubproblem) -> Candidates:
        """Load each operand-sized chunk, from an earlier chunk if they differ by a scalar."""
        bit_width = subproblem.bit_width
        length = self.device.operand_bytes * 8 // bit_width
        can_add = bit_width < 64 or self.device.has_add64
        chunks = [
            (k * length, c)
            for k, c in enumerate(shapes.split_into_chunks(subproblem.lanes, length))
        ]
        chunks = [(start, chunk) for start, chunk in chunks if get_defined_lanes(chunk)]
        loaded_chunks: dict[Lanes, tuple[int, int, int]] = {}
        steps: list[Step] = []
        reserved_cost = len(chunks)
        for start, chunk in chunks:
            origin = get_defined_lanes(chunk)[0] * can_add
            relative_lanes = tuple(
                None if v is None else to_unsigned(v - origin, bit_width) for v in chunk
            )
            first_start, first_origin, cost = loaded_chunks.get(relative_lanes, (0, 0, 0))
            if cost > 1:
                offset = to_unsigned(origin - first_origin, bit_width)
                source = Read(
                    None,
                    bit_width,
                    first_start,
                    operator="add" if offset else "mov",
                    operand=offset,
                )
                steps.append(Step(bit_width, start, len(chunk), source))
            elif plan := self.plan_subproblem(subproblem.with_lanes(chunk), reserved_cost - 1):
                loaded_chunks[relative_lanes] = start, origin, plan.cost
                reserved_cost += plan.cost - 1
                steps += (step.shift_by_bytes(start * bit_width // 8) for step in plan.steps)
            else:
                return
        yield steps

    def plan_halves(self, subproblem: LoadSubproblem) -> Candidates:
        split_index = floor_power_of_two(len(subproblem.lanes) - 1)
        left = self.plan_subproblem(subproblem.with_lanes(subproblem.lanes[:split_index]), 1)
        if left and (
            right := self.plan_subproblem(
                subproblem.with_lanes(subproblem.lanes[split_index:]), left.cost
            )
        ):
            yield [*left.steps, *(step.shift_by_bytes(left.byte_size) for step in right.steps)]


def _can_double_stride(step: Step, bit_width: int) -> bool:
    """Return whether `step` stays valid when it writes every second lane."""
    source = step.source
    if isinstance(source, Read) and source.register is None:
        return False
    is_float = isinstance(source, Packed) and source.packing is Packing.VF
    return step.bit_width == bit_width and step.stride <= 2 and not is_float
