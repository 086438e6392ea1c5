"""The public helpers that build permutations."""

import random

import pytest
from xdsl.dialects.builtin import VectorType, f32, f64, i8, i16
from xdsl.ir import Block
from xdsl.rewriter import InsertPoint

from vdialects.errors import InputError
from vdialects.patterns.builder import OpBuilder
from vdialects.patterns.cpus import get_machine_for_cpu
from vdialects.patterns.vector.permute import permute, permute_cost, transpose

HASWELL = get_machine_for_cpu("x86_64", "haswell")
ZNVER5 = get_machine_for_cpu("x86_64", "znver5")
NEOVERSE = get_machine_for_cpu("aarch64", "neoverse-v2")


def make_block(widths, element=f32):
    block = Block(arg_types=[VectorType(element, [width]) for width in widths])
    return block, OpBuilder.at(InsertPoint.at_end(block))


def evaluate_block(block):
    """Return each value's lanes, as indices into the concatenated arguments of `block`."""
    numbers = iter(range(1 << 20))
    lanes = {a: [next(numbers) for _ in range(a.type.get_shape()[0])] for a in block.args}
    for op in block.ops:
        op.verify()
        source_lanes = [*lanes[op.v1], *lanes[op.v2], -1]
        lanes[op.result] = [source_lanes[lane] for lane in op.mask.get_values()]
    return lanes


def test_permute_takes_one_shuffle_fewer_than_it_has_sources():
    rng = random.Random(0)
    for _ in range(200):
        widths = [rng.choice((1, 3, 4, 8)) for _ in range(rng.randint(1, 6))]
        mask = [0] + [rng.randrange(-1, sum(widths)) for _ in range(rng.randint(0, 11))]
        block, build = make_block(widths)
        result = permute(block.args, mask, build)
        lanes = evaluate_block(block)
        assert all(
            expected_lane in (-1, actual_lane)
            for expected_lane, actual_lane in zip(mask, lanes[result], strict=True)
        )
        source_count = sum(bool(set(mask) & set(lanes[argument])) for argument in block.args)
        assert len(block.ops) <= max(1, source_count - 1)


def test_identity_permutation_builds_no_ops():
    block, build = make_block([2, 4])
    assert permute(block.args, [2, -1, 4, 5], build) is block.args[1]
    assert block.is_empty
    assert permute_cost(block.args, [2, -1, 4, 5], HASWELL) == 0


def test_group_option_permutes_subvectors():
    block, build = make_block([4])
    result = permute(block.args, [1, 0], build, group=2)
    assert evaluate_block(block)[result] == [2, 3, 0, 1]


def test_cost_depends_on_target():
    block, _ = make_block([8, 8])
    mask = [0, 8, 1, 9, 2, 10, 3, 11]
    costs = [int(permute_cost(block.args, mask, m)) for m in (ZNVER5, NEOVERSE, HASWELL)]
    assert costs == [1, 2, 3]


@pytest.mark.parametrize("machine", [HASWELL, ZNVER5, NEOVERSE], ids=lambda machine: machine.cpu)
@pytest.mark.parametrize("element", [i8, i16, f32, f64], ids=str)
def test_transpose_returns_columns_for_each_shape(machine, element):
    for row_count in (1, 2, 3, 4, 8, 16):
        for width in (1, 2, 4, 6, 8, 16):
            block, build = make_block([width] * row_count, element)
            columns = transpose(block.args, build, machine)
            lanes = evaluate_block(block)
            expected = [list(range(lane, row_count * width, width)) for lane in range(width)]
            assert [lanes[column] for column in columns] == expected
            if row_count == width:
                assert len(block.ops) == row_count * (row_count.bit_length() - 1)


def test_invalid_argument_error_names_value():
    block, build = make_block([4, 2])
    with pytest.raises(InputError, match=r"from -1 to 5, got \[0, 6\]"):
        permute(block.args, [0, 6], build)
    with pytest.raises(InputError, match="got 4"):
        permute(block.args, [0], build, group=4)
    with pytest.raises(InputError, match=r"one width, got \[2, 4\]"):
        transpose(block.args, build, HASWELL)
    with pytest.raises(InputError, match="got none"):
        permute([], [0], build)
