"""Masked vector accesses on strided arrays, of several dimensions, and of one bf16 lane."""

import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support.targets import emit_assembly

from vdialects.errors import InputError, RunError
from vdialects.tools.frontend import load_module
from vdialects.tools.host import choose_machine
from vdialects.tools.jit import compile_module

LOADS, STORES = ("maskedload", "expandload"), ("maskedstore", "compressstore")
STRIDED = "memref<?x?xi32, strided<[?, ?], offset: ?>>"


def compile_access(op, array, shape):
    """Return a function that accesses the array from [0, 1], and returns the lanes."""
    value, mask = (f"vector<{''.join(f'{n}x' for n in shape)}{lane}>" for lane in ("i32", "i1"))
    access = f"vector.{op} %A[%c0, %c1], %mask, %x : {array}, {mask}, {value}"
    text = f"""func.func @f(%A: {array}, %mask: {mask}, %x: {value}) -> {value} {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      {f"%y = {access} into {value}" if op in LOADS else access}
      return {"%y" if op in LOADS else "%x"} : {value}
    }}"""
    return compile_module(text).f


@pytest.mark.parametrize("op", [*LOADS, *STORES])
@pytest.mark.parametrize(
    ("step", "shape"), [(2, (5,)), (-1, (5,)), (1, (2, 5)), (3, (2, 5))], ids=str
)
def test_masked_accesses_follow_rows_and_strides(op, step, shape):
    memory = np.arange(3 * 21, dtype=np.int32).reshape(3, 21)
    mask = np.array([[1, 0, 1, 1, 1], [0, 1, 0, 0, 1]], bool)[: len(shape)]
    lanes = -np.arange(1, mask.size + 1, dtype=np.int32).reshape(mask.shape)
    expected_memory, expected_lanes = memory.copy(), lanes.copy()
    for row, enabled in enumerate(mask):
        columns = np.flatnonzero(enabled) if op.startswith("masked") else np.arange(enabled.sum())
        if op in LOADS:
            expected_lanes[row, enabled] = memory[row, ::step][1 + columns]
        else:
            expected_memory[row, ::step][1 + columns] = lanes[row, enabled]
    access = compile_access(op, "memref<?x?xi32>" if step == 1 else STRIDED, shape)
    result = access(memory[:, ::step], mask.reshape(shape), lanes.reshape(shape))
    assert_array_equal(result, expected_lanes.reshape(shape))
    assert_array_equal(memory, expected_memory)


@pytest.mark.parametrize("op", [*LOADS, *STORES])
def test_masked_access_cannot_leave_reversed_array(op):
    access, reversed_row = compile_access(op, STRIDED, (4,)), np.zeros((1, 4), np.int32)[:, ::-1]
    access(reversed_row, np.arange(4) < 3, np.ones(4, np.int32))
    with pytest.raises(RunError):
        access(reversed_row, np.arange(4) < 4, np.ones(4, np.int32))


def test_masked_access_of_rank_zero_is_refused():
    with pytest.raises(InputError, match="one or more dimensions"):
        compile_access("maskedload", STRIDED, ())


def test_rank_zero_mask_has_one_bound():
    text = """func.func @f(%n: index) -> vector<i1> {
      %mask = vector.create_mask %n : vector<i1>
      return %mask : vector<i1>
    }"""
    create_mask = compile_module(text).f
    assert [create_mask(n) for n in (-1, 0, 1, 2)] == [False, False, True, True]


def test_masked_store_of_one_bf16_lane_writes_two_bytes():
    """With AVX-512, LLVM 22 would store the 32 bits from which the lane is truncated."""
    module = load_module(
        """func.func @f(%x: vector<16xf32>, %A: memref<16xbf16>) {
          %c0 = arith.constant 0 : index
          %mask = vector.constant_mask [1] : vector<16xi1>
          %y = arith.truncf %x : vector<16xf32> to vector<16xbf16>
          vector.maskedstore %A[%c0], %mask, %y : memref<16xbf16>, vector<16xi1>, vector<16xbf16>
          return
        }""",
        "store.mlir",
    )
    machine = choose_machine("icelake-server", None)
    machine.write_attribute(module)
    function = emit_assembly(module).partition("ret")[0]
    stores = re.findall(r"(\w+)\s+%\w+, \(%r\w+\)", function)
    assert stores
    assert set(stores) <= {"movw", "vpmovdw", "vmovdqu16"}
