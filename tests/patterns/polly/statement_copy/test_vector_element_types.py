"""Vector copies of statements on element types that no machine has as lanes."""

import numpy as np
import pytest
from support.loops import (
    load_with_schedule,
    make_bands,
    make_function,
    make_random_array,
    make_vector_schedule,
    run_guarded,
)
from support.plans import compile_function, for_each_vector_width
from xdsl.context import Context

from vdialects.patterns.pipelines import OptimizePass
from vdialects.tools.frontend import load_module

ELEMENT_COUNT = 37


def make_elementwise_loop(type, body):
    """Return a loop over byte buffers that replaces `%a` with `%r`, which `body` computes.

    `body` may use the elements `%a` and `%b`.
    """
    row = f"memref<?x{type}>"
    return make_function(
        "%n: index, %X: memref<?xi8>, %Y: memref<?xi8>",
        f"""%start = arith.constant 0 : index
        %A = memref.view %X[%start][%n] : memref<?xi8> to {row}
        %B = memref.view %Y[%start][%n] : memref<?xi8> to {row}
        affine.for %i = 0 to %n {{
          %a = affine.load %A[%i] : {row}
          %b = affine.load %B[%i] : {row}
          {body}
          affine.store %r, %A[%i] : {row}
        }}""",
    )


def run_on_integers(program, bit_width, *operands):
    """Run `program` on elements padded to a power of two of bytes, and return unsigned results."""
    size = 1 << (-(-bit_width // 8) - 1).bit_length()
    buffers = (b"".join(value.to_bytes(size, "little") for value in row) for row in operands)
    arrays = (np.frombuffer(buffer, "i1") for buffer in buffers)
    results, _ = run_guarded(program.f, (ELEMENT_COUNT, *arrays))
    return [
        int.from_bytes(element, "little") % 2**bit_width for element in results.reshape(-1, size)
    ]


def draw_operands(bit_width):
    rows = make_random_array("i1", 2, ELEMENT_COUNT, 16)
    return [[int.from_bytes(element) % 2**bit_width for element in row] for row in rows]


@pytest.mark.parametrize("bits", [1, 3, 4, 12, 24, 128])
def test_elements_of_odd_widths_are_accessed_as_scalars(bits):
    """A `vector.load` of such lanes is bit-packed, and the array is not."""
    source = make_elementwise_loop(f"i{bits}", f"%r = arith.subi %a, %b : i{bits}")
    module = load_with_schedule(source, make_bands("i: vector 8"))
    OptimizePass().apply(Context(), optimized := module.clone())
    names = {op.name for op in optimized.walk()}
    assert "vector.from_elements" in names
    assert not [name for name in names if name.startswith("vector.") and "load" in name]
    assert not [name for name in names if name.startswith("vector.") and "store" in name]
    a, b = draw_operands(bits)
    expected = [(x - y) % 2**bits for x, y in zip(a, b, strict=True)]
    assert run_on_integers(compile_function(module), bits, a, b) == expected


@for_each_vector_width
@pytest.mark.parametrize("is_signed", [False, True])
def test_extended_multiply_is_vectorized(is_signed, vector_bits):
    body = f"%low, %r = arith.mul{'s' if is_signed else 'u'}i_extended %a, %b : i64"
    program = compile_function(
        load_module(make_elementwise_loop("i64", body)), vector_bits=vector_bits
    )
    assert "vectorised i" in " ".join(program.remarks)
    a, b = draw_operands(64)
    x, y = ([value - (value >> 63 << 64) * is_signed for value in row] for row in (a, b))
    expected = [(p * q >> 64) % 2**64 for p, q in zip(x, y, strict=True)]
    assert run_on_integers(program, 64, a, b) == expected


def test_overlapping_loads_of_index_elements_preserve_results():
    """With 512 bits, the loads become one load and shifts of its lanes."""
    row = "memref<?xindex>"
    source = make_function(
        f"%n: index, %A: {row}, %B: {row}",
        f"""affine.for %i = 0 to %n {{
          %left = affine.load %A[%i] : {row}
          %middle = affine.load %A[%i + 1] : {row}
          %right = affine.load %A[%i + 2] : {row}
          %sum = arith.addi %left, %middle : index
          %r = arith.xori %sum, %right : index
          affine.store %r, %B[%i] : {row}
        }}""",
    )
    program = compile_function(load_with_schedule(source, make_vector_schedule(8)), vector_bits=512)
    A, B = run_guarded(
        program.f,
        (
            ELEMENT_COUNT,
            make_random_array("i8", ELEMENT_COUNT + 2),
            make_random_array("i8", ELEMENT_COUNT),
        ),
    )
    assert B.tolist() == ((A[:-2] + A[1:-1]) ^ A[2:]).tolist()
