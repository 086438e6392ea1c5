"""Counted `while` loops keep their results, also where an i8 counter wraps."""

import operator
from itertools import product

import pytest
from xdsl.context import Context

from vdialects.patterns.normalize.passes import NormalizePass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

EDGE_VALUES = (-128, -127, -126, -125, -4, -1, 0, 1, 2, 7, 124, 125, 126, 127)
PREDICATES = "ne slt sle sgt sge ult ule ugt uge".split()


def wrap_signed(number, bit_width):
    return (number + (1 << bit_width - 1)) % (1 << bit_width) - (1 << bit_width - 1)


def format_loop(name, predicate, step, form, flags):
    """Return a loop that hashes its counter. `form` says where it tests, and which value."""
    body = f"""%wide = arith.extsi %i : i8 to i32
        %scaled = arith.muli %h, %c31 : i32
        %hash = arith.addi %scaled, %wide : i32
        %next = arith.addi %i, %step {flags} : i8"""
    if form == "while":
        regions = f"""(%a = %first, %b = %c31) : (i8, i32) -> (i8, i32) {{
          %test = arith.cmpi {predicate}, %a, %bound : i8
          scf.condition(%test) %a, %b : i8, i32
        }} do {{ ^bb0(%i: i8, %h: i32): {body}
          scf.yield %next, %hash : i8, i32 }}"""
    else:
        regions = f"""(%i = %first, %h = %c31) : (i8, i32) -> (i8, i32) {{ {body}
          %test = arith.cmpi {predicate}, {"%next" if form == "do" else "%i"}, %bound : i8
          scf.condition(%test) %next, %hash : i8, i32
        }} do {{ ^bb0(%a: i8, %b: i32): scf.yield %a, %b : i8, i32 }}"""
    return f"""func.func @{name}(%first: i8, %bound: i8) -> (i8, i32) {{
        %c31 = arith.constant 31 : i32
        %step = arith.constant {step} : i8
        %r:2 = scf.while {regions}
        return %r#0, %r#1 : i8, i32 }}"""


def run_model(predicate, step, form, flags, counter, bound):
    """Return the results of `format_loop`, or None if it never ends or violates `nsw`."""

    def is_true(value):
        mask = 255 if predicate[0] == "u" else -1
        return getattr(operator, predicate[-2:])(value & mask, bound & mask)

    total = 31
    for _ in range(258):
        if form == "while" and not is_true(counter):
            return counter, total
        total = wrap_signed(total * 31 + counter, 32)
        previous, counter = counter, wrap_signed(counter + step, 8)
        if flags and counter != previous + step:
            return None
        if form != "while" and not is_true(counter if form == "do" else previous):
            return counter, total
    return None


@pytest.mark.parametrize(
    ("form", "flags"),
    [("while", ""), ("while", "overflow<nsw>"), ("do", "overflow<nsw>"), ("do with postfix", "")],
)
def test_counted_loop_matches_model_at_limits_of_its_type(form, flags):
    cases = {
        f"f{index}": (predicate, step, form, flags)
        for index, (predicate, step) in enumerate(product(PREDICATES, (1, -1, 3, -3)))
        if (abs(step) == 1 if predicate == "ne" else ("l" in predicate) == (step > 0))
    }
    module = load_module("\n".join(format_loop(name, *case) for name, case in cases.items()))
    NormalizePass().apply(Context(), module)
    assert all("scf.for" in str(function) for function in module.ops)
    program = compile_module(module, optimize=False)
    for (name, case), first, bound in product(cases.items(), EDGE_VALUES, EDGE_VALUES):
        if (expected := run_model(*case, first, bound)) is not None:
            assert tuple(getattr(program, name)(first, bound)) == expected, (case, first, bound)


def test_versioned_loop_is_not_versioned_again():
    module = load_module(format_loop("f", "sle", 1, "while", ""))
    texts = []
    for _ in range(2):
        NormalizePass().apply(Context(), module)
        texts.append(str(module))
    assert texts[0].count("scf.while") == 1
    assert texts[0] == texts[1]


def test_final_counter_is_computed_after_loop():
    module = load_module(format_loop("f", "slt", 1, "while", ""))
    NormalizePass().apply(Context(), module)
    (loop,) = (op for op in module.walk() if op.name == "scf.for")
    assert list(map(str, loop.result_types)) == ["i32"]
