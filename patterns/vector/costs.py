"""Estimates the cost of shuffles on each target, in machine instructions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from ..machine import Machine

POISON = -1
Mask = tuple[int, ...]

_BLOCK_BITS = 128
_MASK_OPERAND_COST = 1.25
"""The cost of an instruction whose mask is a constant operand, which needs a register or a load."""


def _matches_template(mask: Mask, template: Sequence[int]) -> bool:
    """Return whether an instruction with mask `template` implements `mask` for some operands."""
    lane_count = len(mask)
    operands: dict[int, int] = {}
    return all(
        lane % lane_count == template_lane % lane_count
        and operands.setdefault(template_lane // lane_count, lane // lane_count)
        == lane // lane_count
        for lane, template_lane in zip(mask, template, strict=True)
        if lane != POISON
    )


def _generate_zip_and_rotate_masks(lane_count: int) -> Iterator[Sequence[int]]:
    for start in (0, lane_count // 2):
        yield [start + i // 2 + i % 2 * lane_count for i in range(lane_count)]
    for start in range(1, lane_count):
        yield range(start, start + lane_count)


def _collect_source_registers(mask: Sequence[int], lane_count: int) -> set[int]:
    return {lane // lane_count for lane in mask if lane != POISON}


def _is_blend(mask: Mask) -> bool:
    """Return whether every defined lane of `mask` keeps its index, in whichever source."""
    return all(lane == POISON or lane % len(mask) == i for i, lane in enumerate(mask))


def _is_single_lane_move(mask: Mask) -> bool:
    return any(
        sum(lane not in (POISON, base + i) for i, lane in enumerate(mask)) == 1
        for base in (0, len(mask))
    )


def _is_within_blocks(mask: Mask, block_size: int) -> bool:
    lane_count = len(mask)
    return all(
        lane == POISON or lane % lane_count // block_size == i // block_size
        for i, lane in enumerate(mask)
    )


def _find_repeated_mask(mask: Mask, block_size: int) -> Mask | None:
    """Return the mask that `mask` repeats in each block of `block_size` lanes, if there is one."""
    if not _is_within_blocks(mask, block_size):
        return None
    block_mask = [POISON] * block_size
    for i, lane in enumerate(mask):
        if lane != POISON:
            block_lane = lane % block_size + lane // len(mask) * block_size
            if block_mask[i % block_size] not in (POISON, block_lane):
                return None
            block_mask[i % block_size] = block_lane
    return tuple(block_mask)


def _has_one_source_per_half(mask: Mask) -> bool:
    lane_count = len(mask)
    return all(
        len(_collect_source_registers(h, lane_count)) <= 1
        for h in (mask[: lane_count // 2], mask[lane_count // 2 :])
    )


def _has_x86_instruction(mask: Mask, bit_width: int) -> bool:
    lane_count, is_unary = len(mask), max(mask) < len(mask)
    if bit_width >= _BLOCK_BITS:
        return _has_one_source_per_half(mask)
    if (
        max(mask) == 0
        or (bit_width >= 16 and _is_blend(mask))
        or (is_unary and (lane_count, bit_width) == (4, 64))
    ):
        return True
    if (lane_count, bit_width) == (4, 32) and _is_single_lane_move(mask):
        return True
    if (block_mask := _find_repeated_mask(mask, _BLOCK_BITS // bit_width)) is None:
        return False
    if bit_width >= 32 and _has_one_source_per_half(block_mask):
        return True
    return any(
        _matches_template(block_mask, template)
        for template in _generate_zip_and_rotate_masks(len(block_mask))
    )


def _has_neon_instruction(mask: Mask, bit_width: int) -> bool:
    lane_count = len(mask)
    if len({*mask} - {POISON}) == 1 or _is_single_lane_move(mask):
        return True
    templates = [
        *_generate_zip_and_rotate_masks(lane_count),
        *(range(odd, 2 * lane_count, 2) for odd in (0, 1)),
        *([i - i % 2 + odd + i % 2 * lane_count for i in range(lane_count)] for odd in (0, 1)),
        *(
            [i ^ (group // bit_width - 1) for i in range(lane_count)]
            for group in (16, 32, 64)
            if group > bit_width
        ),
    ]
    return any(_matches_template(mask, template) for template in templates)


@dataclass(frozen=True, eq=False)
class CostTable:
    """The shuffle costs of one instruction set."""

    has_instruction: Callable[[Mask, int], bool]
    """Whether one instruction with no constant operand implements a mask of one or two sources."""
    one_source_costs: Mapping[int, tuple[float, float]]
    """By lane bit width, the cost of any other mask: within 128-bit blocks, and across them."""
    two_source_costs: Mapping[int, tuple[float, float]]
    register_bits: int
    min_register_bits: int = _BLOCK_BITS

    def count_registers(self, bit_width: int) -> int:
        return -(-bit_width // self.register_bits)

    def estimate_lane_access_cost(self, lane_index: int, bit_width: int) -> float:
        """Return the cost of an insert or extract, which is direct only in the lowest block."""
        return self.count_registers(bit_width) + (
            lane_index * bit_width % self.register_bits >= _BLOCK_BITS
        )


AVX2 = CostTable(
    _has_x86_instruction,
    one_source_costs={
        8: (_MASK_OPERAND_COST, 4.5),
        16: (_MASK_OPERAND_COST, 4.5),
        32: (_MASK_OPERAND_COST, _MASK_OPERAND_COST),
        64: (1, 1),
    },
    two_source_costs={8: (3.5, 9), 16: (3.5, 9), 32: (2, 3.5), 64: (2, 3)},
    register_bits=256,
)
AVX512 = CostTable(
    _has_x86_instruction,
    one_source_costs=dict.fromkeys((8, 16, 32, 64), (_MASK_OPERAND_COST, _MASK_OPERAND_COST)),
    two_source_costs=dict.fromkeys((8, 16, 32, 64), (_MASK_OPERAND_COST, _MASK_OPERAND_COST)),
    register_bits=512,
)
AVX512_WITHOUT_VBMI = replace(
    AVX512,
    one_source_costs={**AVX512.one_source_costs, 8: AVX2.one_source_costs[8]},
    two_source_costs={**AVX512.two_source_costs, 8: AVX2.two_source_costs[8]},
)
NEON = CostTable(
    _has_neon_instruction,
    one_source_costs={
        8: (_MASK_OPERAND_COST, _MASK_OPERAND_COST),
        16: (_MASK_OPERAND_COST, _MASK_OPERAND_COST),
        32: (2, 2),
        64: (1, 1),
    },
    two_source_costs={8: (2.25, 2.25), 16: (2.25, 2.25), 32: (2.5, 2.5), 64: (1, 1)},
    register_bits=128,
    min_register_bits=64,
)
_CPUS_WITHOUT_VBMI = ("x86-64-v4", "skylake-avx512", "cascadelake", "cooperlake")


@cache
def get_cost_table(machine: Machine) -> CostTable:
    """Return the costs for `machine`. The default is AVX2's table at its register width."""
    if machine.architecture == "aarch64":
        return NEON
    if machine.vector_bits >= 512:
        return AVX512_WITHOUT_VBMI if machine.cpu in _CPUS_WITHOUT_VBMI else AVX512
    return replace(AVX2, register_bits=max(machine.vector_bits, _BLOCK_BITS))


def ceil_power_of_two(number: int) -> int:
    """Return the smallest power of two that is at least `number`."""
    return 1 << (number - 1).bit_length()


def expand_mask(mask: Sequence[int], group_size: int) -> Mask:
    """Return the scalar mask for `mask`, each of whose entries selects `group_size` scalars."""
    return tuple(
        POISON if j == POISON else j * group_size + k for j in mask for k in range(group_size)
    )


@lru_cache(maxsize=1 << 14)
def estimate_shuffle_cost(
    table: CostTable, mask: Mask, widths: tuple[int, ...], bit_width: int
) -> float:
    """Return the cost of `mask` on sources of `widths` lanes, each of `bit_width` bits.

    The back end splits wide vectors into registers, so each result register is costed separately.
    """
    bit_width = max(8, ceil_power_of_two(bit_width))
    if bit_width > 64:
        group_size = bit_width // 64
        return estimate_shuffle_cost(
            table, expand_mask(mask, group_size), tuple(w * group_size for w in widths), 64
        )
    lane_count = table.register_bits // bit_width
    lane_locations = [
        (s, *divmod(i, lane_count)) for s, width in enumerate(widths) for i in range(width)
    ]
    total = 0.0
    for start in range(0, len(mask), lane_count):
        reads = [
            None if lane == POISON else lane_locations[lane]
            for lane in mask[start : start + lane_count]
        ]
        lane_extent = max(len(reads), *(read[2] + 1 if read else 0 for read in reads))
        used_lane_count = max(ceil_power_of_two(lane_extent), table.min_register_bits // bit_width)
        register_indices: dict[tuple[int, int], int] = {}
        register_mask = [
            register_indices.setdefault(read[:2], len(register_indices)) * used_lane_count + read[2]
            if read
            else POISON
            for read in reads
        ]
        total += _estimate_register_cost(
            table, (*register_mask, *[POISON] * (used_lane_count - len(register_mask))), bit_width
        )
    return total


def _widen_mask(mask: Mask) -> Mask | None:
    """Return the equivalent of `mask` on lanes of twice the bit width, if there is one."""
    pairs: list[int] = []
    for low, high in zip(mask[::2], mask[1::2], strict=True):
        pair = max(low, high) // 2
        if low not in (POISON, 2 * pair) or high not in (POISON, 2 * pair + 1):
            return None
        pairs.append(pair)
    return tuple(pairs)


@lru_cache(maxsize=1 << 14)
def _estimate_register_cost(table: CostTable, mask: Mask, bit_width: int) -> float:
    """Return the cost of one result register. The sources are numbered from 0 and have its size."""
    lane_count = len(mask)
    source_count = len(_collect_source_registers(mask, lane_count))
    if source_count <= 1 and _is_blend(mask):
        return 0
    if source_count <= 2 and table.has_instruction(mask, bit_width):
        return 1
    crosses_blocks = not _is_within_blocks(mask, max(1, _BLOCK_BITS // bit_width))
    if source_count == 1:
        costs = [table.one_source_costs[min(bit_width, 64)][crosses_blocks]]
    else:
        source_masks = [
            tuple(m % lane_count if m // lane_count == r else POISON for m in mask)
            for r in range(source_count)
        ]
        permute_cost = sum(_estimate_register_cost(table, part, bit_width) for part in source_masks)
        two_source_cost = (source_count - 1) * table.two_source_costs[min(bit_width, 64)][
            crosses_blocks
        ]
        costs = [two_source_cost, permute_cost + (source_count - 1) * _MASK_OPERAND_COST]
    if lane_count > 2 and (widened_mask := _widen_mask(mask)) is not None:
        costs.append(_estimate_register_cost(table, widened_mask, 2 * bit_width))
    return min(costs)
