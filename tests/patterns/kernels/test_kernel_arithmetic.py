"""Every `arith` and `math` op gives the same bits in a kernel as on the CPU."""

import os
import re

import numpy as np
import pytest
from support.kernels import assemble_ptx, compile_binary, format_launch, validate_spirv
from support.launches import require_opencl_device

from vdialects.tools.jit import compile_module

FLOAT_WIDTHS = {"f16": 16, "bf16": 16, "f32": 32, "f64": 64}
EXACT_UNARY = (
    "arith.negf math.absf math.ceil math.floor math.round math.roundeven math.trunc math.sqrt"
)
EXACT_BINARY = "addf subf mulf divf remf minimumf maximumf minnumf maxnumf"
LIBRARY_UNARY = (
    "acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 expm1 log log10 log1p log2 "
    "rsqrt sin sinh tan tanh"
)
INTEGER_BINARY = "addi subi muli andi ori xori minsi maxsi minui maxui"
DIVISIONS = "divsi divui remsi remui floordivsi ceildivsi ceildivui"
COUNT = 1024
# With this variable, every type runs as a scalar and as a vector, which takes two minutes.
IS_EXHAUSTIVE = bool(os.environ.get("VD_ALL_KERNEL_TYPES"))
ALL_TYPES = [*FLOAT_WIDTHS, "i1", "i3", "i8", "i16", "i24", "i32", "i48", "i64"]
CASES = (
    [(type, lane_count) for type in ALL_TYPES for lane_count in (None, 3)]
    if IS_EXHAUSTIVE
    else [("f16", None), ("f64", None), ("i48", None)]
)


class Body:
    """Computes on the bits of `%X[%i]` and `%Y[%i]`, and stores each result in a row of `%out`."""

    def __init__(self, element, lane_count):
        self.element, self.lane_count = element, lane_count
        self.type, self.lines, self.labels = self.shape(element), [], []
        self.x, self.y = (self.load_operand(array) for array in ("%X", "%Y"))

    def shape(self, element):
        return f"vector<{self.lane_count}x{element}>" if self.lane_count else element

    def emit(self, text):
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def cast(self, op, value, source, target):
        text = f"arith.{op} {value} : {self.shape(source)} to {self.shape(target)}"
        return value if source == target else self.emit(text)

    def constant(self, number, element):
        literal = f"dense<{number}>" if self.lane_count else number
        return self.emit(f"arith.constant {literal} : {self.shape(element)}")

    def select(self, condition, if_true, if_false):
        types = f"{self.shape('i1')}, {self.type}" if self.lane_count else self.type
        return self.emit(f"arith.select {condition}, {if_true}, {if_false} : {types}")

    def load_operand(self, array):
        load = f"{'vector' if self.lane_count else 'memref'}.load {array}[%i] : memref<?xi64>"
        bits = self.emit(load + f", {self.shape('i64')}" * bool(self.lane_count))
        integer = f"i{FLOAT_WIDTHS[self.element]}" if self.element in FLOAT_WIDTHS else self.element
        return self.cast(
            "bitcast", self.cast("trunci", bits, "i64", integer), integer, self.element
        )

    def store_result(self, label, value, element=None):
        """Store `value` as 64 bits. Every NaN becomes the same one."""
        if (element := element or self.element) in FLOAT_WIDTHS:
            wide = self.cast("extf", value, element, "f64")
            is_nan = self.emit(f"arith.cmpf uno, {wide}, {wide} : {self.shape('f64')}")
            bits, mask = (
                self.cast("bitcast", wide, "f64", "i64"),
                self.cast("extsi", is_nan, "i1", "i64"),
            )
            value, element = self.emit(f"arith.ori {bits}, {mask} : {self.shape('i64')}"), "i64"
        value = self.cast("extui", value, element, "i64")
        if self.lane_count:
            value = self.emit(f"vector.reduction <xor>, {value} : {self.shape('i64')} into i64")
        row = self.emit(f"arith.constant {len(self.labels)} : index")
        self.lines.append(f"memref.store {value}, %out[{row}, %i] : memref<?x?xi64>")
        self.labels.append(label)

    def apply(self, op, *operands, element=None):
        self.store_result(op, self.emit(f"{op} {', '.join(operands)} : {self.type}"), element)

    def add_float_ops(self):
        x, y, element = self.x, self.y, self.element
        for op in EXACT_UNARY.split():
            self.apply(op, x)
        for op in EXACT_BINARY.split():
            self.apply(f"arith.{op}", x, y)
        self.apply("math.copysign", x, self.constant(-1.0, element))
        self.apply("math.fma", x, y, x)
        self.apply("arith.addf", self.emit(f"arith.mulf {x}, {y} : {self.type}"), y)
        for predicate in "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno".split():
            self.apply(f"arith.cmpf {predicate},", x, y, element="i1")
        for test in "isnan isinf isnormal isfinite".split():
            self.apply(f"math.{test}", x, element="i1")
        for target, width in FLOAT_WIDTHS.items():
            if width < FLOAT_WIDTHS[element]:
                self.store_result(f"to {target}", self.cast("truncf", x, element, target), target)
        size = self.emit(f"math.absf {x} : {self.type}")
        fits = self.emit(f"arith.cmpf olt, {size}, {self.constant(100.0, element)} : {self.type}")
        for op, value in (("fptosi", x), ("fptoui", size)):
            small = self.select(fits, value, self.constant(1.0, element))
            for target in ("i8", "i32", "i64"):
                self.store_result(op, self.cast(op, small, element, target), target)

    def add_library_ops(self, names):
        for name in names:
            self.apply(f"math.{name}", *[self.x, self.y][: 1 + (name in ("atan2", "powf"))])

    def add_integer_ops(self):
        x, y, element, width = self.x, self.y, self.element, int(self.element[1:])
        for op in INTEGER_BINARY.split():
            self.apply(f"arith.{op}", x, y)
        for op in ("absi", "ctlz", "cttz", "ctpop"):
            self.apply(f"math.{op}", x)
        for predicate in "eq ne slt sle sgt sge ult ule ugt uge".split():
            self.apply(f"arith.cmpi {predicate},", x, y, element="i1")
        for op in ("mulsi_extended", "mului_extended"):
            name = f"%{op}"
            self.lines.append(f"{name}:2 = arith.{op} {x}, {y} : {self.type}")
            self.store_result(op, f"{name}#1")
        for target in FLOAT_WIDTHS:
            for op in ("sitofp", "uitofp"):
                self.store_result(f"{op} {target}", self.cast(op, x, element, target), target)
        self.store_result("extsi", self.cast("extsi", x, element, "i64"), "i64")
        if width == 1:
            return
        amount = self.emit(f"arith.remui {y}, {self.constant(width, element)} : {self.type}")
        for op in ("shli", "shrsi", "shrui"):
            self.apply(f"arith.{op}", x, amount)
        successor = self.emit(f"arith.addi {y}, {self.constant(1, element)} : {self.type}")
        is_safe = self.emit(
            f"arith.cmpi ugt, {successor}, {self.constant(1, element)} : {self.type}"
        )
        divisor = self.select(is_safe, y, self.constant(3, element))
        for op in DIVISIONS.split():
            self.apply(f"arith.{op}", x, divisor)

    def format_functions(self):
        """Return the source of the kernel, and that of the same loop on the CPU."""
        header = "func.func @f(%X: memref<?xi64>, %Y: memref<?xi64>, %out: memref<?x?xi64>) {"
        body = "\n".join(self.lines)
        launch = format_launch(f"%i = gpu.global_id x\n{body}", blocks=COUNT // 32, threads=32)
        loop = f"affine.for %i = 0 to {COUNT} {{\n{body}\n}}"
        return [f"{header}\n{text}\nreturn\n}}" for text in (launch, loop)]


def make_operands(element):
    """Return the bits of all pairs of some special values, and then random bits."""
    rng, width = np.random.default_rng(0), FLOAT_WIDTHS.get(element) or int(element[1:])
    sign = 1 << width - 1
    special = [0, 1, 2, 3, sign - 1, sign >> 1]
    if element in FLOAT_WIDTHS:
        one = 1 << {"f16": 10, "bf16": 7, "f32": 23, "f64": 52}[element]
        unit = (sign >> 1) - one
        special += [
            one,
            sign - one - 1,
            sign - one,
            sign - one + 1,
            unit,
            unit - one,
            unit - one - 1,
        ]
    special = np.array([*special, *(bits | sign for bits in special)], np.uint64)
    operands = rng.integers(0, 1 << 64, (2, COUNT + 3), np.uint64)
    operands[:, : len(special) ** 2] = np.reshape(np.meshgrid(special, special), (2, -1))
    if element in FLOAT_WIDTHS:
        operands[:, -200:] = operands[:, -200:] % np.uint64(8 * one) + np.uint64(unit - 2 * one)
    return operands.view(np.int64)


def assert_same_bits(body):
    require_opencl_device()
    kernel, loop = body.format_functions()
    operands, results = (
        make_operands(body.element),
        np.zeros((2, len(body.labels), COUNT), np.int64),
    )
    compile_module(kernel, device="opencl", optimize=False, checked=False).f(*operands, results[0])
    compile_module(loop, optimize=False, checked=False).f(*operands, results[1])
    rows = zip(body.labels, *results, strict=True)
    assert [label for label, actual, expected in rows if (actual != expected).any()] == []
    if IS_EXHAUSTIVE:
        validate_spirv(compile_binary(kernel, "spirv", checked=False))
    ptx = compile_binary(kernel, "sm_75", checked=False).payload
    assemble_ptx(ptx, "-O0")
    return ptx.decode()


@pytest.mark.parametrize(("element", "lane_count"), CASES)
def test_exact_ops_match_cpu(element, lane_count):
    body = Body(element, lane_count)
    body.add_float_ops() if element in FLOAT_WIDTHS else body.add_integer_ops()
    ptx = assert_same_bits(body)
    # Without a rounding modifier, ptxas may fuse a product and a sum.
    assert not re.findall(r"\b(?:add|sub|mul|div|sqrt|rcp)\.f\d+|\.(?:ftz|approx|full)\b", ptx)


@pytest.mark.parametrize("element", list(FLOAT_WIDTHS) if IS_EXHAUSTIVE else ["f32"])
def test_library_ops_match_cpu(element):
    body = Body(element, None)
    names = [*LIBRARY_UNARY.split(), "atan2", "powf"] if IS_EXHAUSTIVE else ["exp"]
    body.add_library_ops(names)
    assert_same_bits(body)


def test_reassociation_keeps_signed_zeros_and_nan():
    require_opencl_device()
    body = """
    %x = memref.load %A[%thread] : memref<2xf32>
    %negative = arith.constant -0.0 : f32
    %positive = arith.constant 0.0 : f32
    %same = arith.addf %x, %negative fastmath<reassoc> : f32
    %sum = arith.addf %x, %positive fastmath<reassoc> : f32
    %product = arith.mulf %x, %positive fastmath<reassoc> : f32
    memref.store %same, %A[%thread] : memref<2xf32>
    memref.store %sum, %out[%c0, %thread] : memref<2x2xf32>
    memref.store %product, %out[%c1, %thread] : memref<2x2xf32>"""
    header = "func.func @f(%A: memref<2xf32>, %out: memref<2x2xf32>)"
    source = f"{header} {{{format_launch(body, threads=2)}\nreturn\n}}"
    values, out = np.array([-0.0, np.inf], np.float32), np.ones((2, 2), np.float32)
    compile_module(source, device="opencl", optimize=False).f(values, out)
    assert list(map(str, (*values, *out.flat))) == ["-0.0", "inf", "0.0", "inf", "-0.0", "nan"]
