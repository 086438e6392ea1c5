"""A user-defined function keeps its semantics when it has the name of a C library function."""

import platform

import pytest

from vdialects.tools.jit import compile_module


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("visibility", ["", "private"])
@pytest.mark.parametrize(
    ("name", "type"), [("sin", "f64"), ("expf", "f32"), ("fabs", "f64"), ("abs", "i32")]
)
def test_user_function_is_not_folded_as_library_function(name, type, visibility, optimize):
    add, point = ("addi", "") if type == "i32" else ("addf", ".0")
    source = f"""
    func.func {visibility} @{name}(%x: {type}) -> {type} {{
      %forty = arith.constant 40{point} : {type}
      %y = arith.{add} %x, %forty : {type}
      return %y : {type}
    }}
    func.func @main() -> {type} {{
      %two = arith.constant 2{point} : {type}
      %y = call @{name}(%two) : ({type}) -> {type}
      return %y : {type}
    }}"""
    program = compile_module(source, optimize)
    assert program.main() == 42
    assert visibility or program[name](3) == 43


def test_library_call_does_not_resolve_to_user_function(capfd):
    source = """
    func.func @ldexp(%x: f64, %n: i32) -> f64 { return %x : f64 }
    func.func @putchar(%c: i32) -> i32 { return %c : i32 }
    func.func @main(%x: f64, %n: i32) -> f64 {
      vector.print punctuation <newline>
      %y = amdgpu_lib.ldexp %x, %n : f64, i32
      return %y : f64
    }"""
    program = compile_module(source, cpu="x86-64" if platform.machine() == "x86_64" else None)
    assert (program.main(1, 3), program.ldexp(1, 3)) == (8, 1)
    assert capfd.readouterr().out == "\n"
