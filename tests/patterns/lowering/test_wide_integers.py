"""Conversions between floats and integers of over 128 bits."""

from math import inf

import numpy as np
from support.lowering import compile_for_cpu, copy_to_guarded, for_each_cpu

from vdialects.tools.jit import compile_module

WIDE, BYTES = "memref<1xi320>", "memref<64xi8>"
VIEW = f"%c0 = arith.constant 0 : index\n%view = memref.view %A[%c0][] : {BYTES} to {WIDE}"


@for_each_cpu
def test_wide_integer_is_rounded_once_and_overflows_to_infinity(cpu):
    text = ""
    for op in ("sitofp", "uitofp"):
        text += f"""func.func @{op}(%A: {BYTES}, %B: memref<4xf64>) {{ {VIEW}
          %x = affine.load %view[0] : {WIDE}
          %f64 = arith.{op} %x : i320 to f64
          affine.store %f64, %B[0] : memref<4xf64>"""
        for index, type in enumerate(("f32", "bf16", "f16"), 1):
            text += f"""
              %{type} = arith.{op} %x : i320 to {type}
              %wide_{type} = arith.extf %{type} : {type} to f64
              affine.store %wide_{type}, %B[{index}] : memref<4xf64>"""
        text += "\nreturn }\n"
    program = compile_for_cpu(text, cpu)

    def convert_integer(op, number):
        array = copy_to_guarded(list((number % (1 << 320)).to_bytes(64, "little")), np.uint8)
        output = copy_to_guarded([0] * 4, np.float64)
        program[op](array, output)
        return output.tolist()

    tie = 2**100 + 2**76
    assert convert_integer("sitofp", 0) == [0] * 4
    assert convert_integer("sitofp", -257) == [-257, -257, -256, -257]
    assert convert_integer("sitofp", tie) == [tie, 2**100, 2**100, inf]
    assert convert_integer("sitofp", -tie - 1) == [-tie, -(2**100 + 2**77), -(2**100), -inf]
    assert convert_integer("sitofp", 1 << 319) == [-(2**319), -inf, -inf, -inf]
    assert convert_integer("uitofp", -1) == [2**320, inf, inf, inf]


@for_each_cpu
def test_float_is_truncated_to_wide_integer(cpu):
    text = f"""func.func @f(%A: {BYTES}, %x: f64) {{ {VIEW}
      %y = arith.fptosi %x : f64 to i320
      affine.store %y, %view[0] : {WIDE}
      return
    }}"""
    convert, array = compile_for_cpu(text, cpu)["f"], copy_to_guarded([0] * 64, np.uint8)
    for number in (0.0, -0.9, 5e-324, 1.0, -7.9, 2.0**52 + 1, 1.7e90, -(2.0**319)):
        convert(array, number)
        assert int.from_bytes(array[:40], "little", signed=True) == int(number)


def test_llvm_ops_convert_wide_integers_as_arith_does():
    program = compile_module("""
      llvm.func @shift_to_float(%x: i64, %count: i64) -> f32 {
        %wide = llvm.sext %x : i64 to i256
        %wide_count = llvm.zext %count : i64 to i256
        %shifted = llvm.shl %wide, %wide_count : i256
        %y = llvm.sitofp %shifted : i256 to f32
        llvm.return %y : f32
      }
      llvm.func @round_trip(%x: f64) -> f32 {
        %wide = llvm.fptoui %x : f64 to i256
        %y = llvm.uitofp %wide : i256 to f32
        llvm.return %y : f32
      }""")
    assert [program.shift_to_float(-3, count) for count in (100, 200)] == [-3 * 2**100, -inf]
    assert [program.round_trip(x) for x in (7.9, 2.0**120, 2.0**200)] == [7, 2**120, inf]
