import numpy as np
from support.commands import ROOT

from vdialects.tools.jit import compile_module

SOURCE = r"""
func.func @print_float(%x: f64) {
  printf.print_format "{}\n", %x : f64
  return
}
func.func @print_mixed(%i: index, %n: i8, %x: f32, %c: i8) {
  printf.print_format "100%d {}{} {}", %i : index, %n : i8, %x : f32
  "printf.print_char"(%c) : (i8) -> ()
  "printf.print_int"(%n) : (i8) -> ()
  return
}"""


def test_numbers_print_as_in_python(capfd):
    program = compile_module(SOURCE)
    values = [0.0, -0.0, 1.5, 100.0, 0.1, 1e-4, 1e-5, 1e15, 1e16, 5e-324, 1 / 3, -np.inf, -np.nan]
    random = np.random.default_rng(0)
    values += (random.normal(size=200) * 10.0 ** random.integers(-20, 20, 200)).tolist()
    for value in values:
        program.print_float(value)
    assert capfd.readouterr().out.split() == list(map(repr, values))
    program.print_mixed(-3, -7, 0.25, ord("!"))
    assert capfd.readouterr().out == "100%d -3-7 0.25!-7"


def test_toy_example_prints_its_matrix(capfd):
    compile_module(ROOT / "examples/toy/squares.mlir").main()
    assert capfd.readouterr().out.strip() == "[[12.25, 34.0], [29.0, 56.0]]"
