"""`vd-simplify-shuffles` refines random programs that mix moves with arithmetic and casts.

The prover's interpreter runs each program before and after, on inputs that include poison.
"""

import random

import numpy as np
import pytest
from xdsl.context import Context

from vdialects.patterns.cpus import get_machine_for_cpu
from vdialects.patterns.vector.simplify_shuffles import SimplifyShufflesPass
from vdialects.tools.frontend import load_module
from vdialects.tools.prove.comparison import Rewrite
from vdialects.tools.prove.evaluation import evaluate_block
from vdialects.tools.prove.sampled import SampledDomain
from vdialects.tools.prove.samples import generate_samples

MACHINES = [get_machine_for_cpu("x86_64", "haswell"), get_machine_for_cpu("aarch64", "neoverse-v2")]
ARITH_NAMES = {
    **{name: f"{name}i" for name in ("add", "sub", "mul", "and", "or", "xor", "shl")},
    **{"lshr": "shrui", "ashr": "shrsi", "udiv": "divui", "sdiv": "divsi", "urem": "remui"},
}
DIVISIONS = ("llvm.udiv", "llvm.sdiv", "llvm.urem", "arith.divui", "arith.divsi", "arith.remui")
TYPE = "vector<4xi8>"
PROGRAM_COUNT = 60


class Program:
    """A function on vectors of four `i8`. It reuses a few masks and ops, so that rules match."""

    def __init__(self, rng, dialect):
        self.rng, self.is_llvm = rng, dialect == "llvm"
        self.lines, self.values = [], ["%a", "%b"]
        self.mask = rng.choices(range(4), k=4)
        self.names = rng.sample(sorted(ARITH_NAMES), 2)

    def add_op(self, llvm_text, mlir_text):
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {llvm_text if self.is_llvm else mlir_text}")
        return name

    def draw_value(self):
        return self.rng.choice(self.values[-3:])

    def draw_constant(self):
        numbers = self.rng.sample((0, 1, -1, 2, 3, 7, -128), self.rng.choice((1, 3)))
        dense = f"dense<{self.rng.choices(numbers, k=4)}> : {TYPE}"
        return self.add_op(f"llvm.mlir.constant({dense}) : {TYPE}", f"arith.constant {dense}")

    def shuffle(self, first, second, mask, type=TYPE):
        mask = [-1 if self.rng.random() < 0.05 else lane for lane in mask]
        operands = f"{first}, {second} {mask} : {type}"
        return self.add_op(f"llvm.shufflevector {operands}", f"vector.shuffle {operands}, {type}")

    def permute(self, value):
        return self.shuffle(value, value, self.mask)

    def blend(self, first, second):
        return self.shuffle(first, second, [i + self.rng.choice((0, 4)) for i in range(4)])

    def compute(self, first, second, name=None):
        name = name or self.rng.choice(self.names)
        has_flags = name in ("add", "sub", "mul", "shl") and self.rng.random() < 0.6
        flags = f"overflow<{self.rng.choice(('nsw', 'nuw'))}>" if has_flags else ""
        operands = f"{first}, {second} {flags} : {TYPE}"
        return self.add_op(f"llvm.{name} {operands}", f"arith.{ARITH_NAMES[name]} {operands}")

    def select(self, first, second):
        operands = f"{first}, {second} : {TYPE}"
        condition = self.add_op(f'llvm.icmp "slt" {operands}', f"arith.cmpi slt, {operands}")
        operands = f"{condition}, {first}, {self.draw_constant()} : vector<4xi1>, {TYPE}"
        return self.add_op(f"llvm.select {operands}", f"arith.select {operands}")

    def bitcast(self, value, source, target):
        operands = f"{value} : {source} to {target}"
        return self.add_op(f"llvm.bitcast {operands}", f"vector.bitcast {operands}")

    def move_lane(self, source, destination):
        old, new = self.rng.choices(range(4), k=2)
        i, j = (
            self.add_op(f"llvm.mlir.constant({k} : i32) : i32", f"arith.constant {k} : i32")
            for k in (old, new)
        )
        lane = self.add_op(
            f"llvm.extractelement {source}[{i} : i32] : {TYPE}",
            f"vector.extract {source}[{old}] : i8 from {TYPE}",
        )
        return self.add_op(
            f"llvm.insertelement {lane}, {destination}[{j} : i32] : {TYPE}",
            f"vector.insert {lane}, {destination}[{new}] : i8 into {TYPE}",
        )

    def draw_step(self):
        rng, x, y = self.rng, self.draw_value(), self.draw_value()
        match rng.randrange(10):
            case 0:
                inner = self.compute(self.permute(x), self.draw_constant())
                return self.compute(*rng.sample([inner, self.permute(y)], 2))
            case 1:
                inner = self.compute(self.draw_value(), self.permute(x), self.names[0])
                return self.compute(inner, self.permute(y), self.names[0])
            case 2:
                return self.compute(self.blend(x, y), self.blend(y, x))
            case 3:
                return self.blend(*rng.sample([self.compute(x, self.draw_constant()), x], 2))
            case 4:
                return self.blend(*(self.compute(x, self.draw_constant()) for _ in range(2)))
            case 5:
                first = self.compute(x, self.draw_constant(), rng.choice(("add", "mul")))
                operands = rng.sample([x, self.draw_constant()], 2)
                second = self.compute(*operands, rng.choice(("sub", "shl")))
                return self.blend(*rng.sample([first, second], 2))
            case 6:
                return self.select(self.permute(x), self.permute(y))
            case 7:
                type, width = rng.choice((("vector<2xi16>", 2), ("vector<8xi4>", 8)))
                cast = self.bitcast(self.permute(x), TYPE, type)
                mask = rng.choice((range(width)[::-1], [(i + 2) % width for i in range(width)]))
                return self.bitcast(self.shuffle(cast, cast, mask, type), type, TYPE)
            case 8:
                return self.move_lane(self.compute(self.permute(x), self.draw_constant()), y)
        return self.permute(self.compute(self.move_lane(self.draw_constant(), x), y))

    def format_function(self):
        for _ in range(self.rng.randint(1, 3)):
            self.values.append(self.draw_step())
        signature = f"(%a: {TYPE}, %b: {TYPE}) -> ({TYPE}, {TYPE})"
        results = f"{self.values[-1]}, {self.draw_value()} : {TYPE}, {TYPE}"
        return "\n".join([f"func.func @f{signature} {{", *self.lines, f"return {results} }}"])


def find_trapping_samples(function, inputs):
    """Return, for each sample of `inputs`, whether a divisor in `function` is 0 or poison."""
    block = function.clone().body.block
    block.last_op.set_operands([op.operands[1] for op in block.ops if op.name in DIVISIONS])
    sample_count = len(inputs["%a[0]"].value)
    lanes = evaluate_block(block, SampledDomain(inputs, sample_count))
    traps = (lane.poison | (lane.value == 0) for lane in lanes)
    return np.any([np.zeros(sample_count, bool), *traps], axis=0)


def count_shuffles(function):
    return sum("shuffle" in op.name for op in function.walk())


@pytest.mark.parametrize("dialect", ["vector", "llvm"])
def test_random_programs_are_refined_and_gain_no_trap(dialect):
    rng, old_count, new_count = random.Random(dialect), 0, 0
    for _ in range(PROGRAM_COUNT):
        module = load_module(Program(rng, dialect).format_function())
        rng.choice(MACHINES).write_attribute(module)
        before, after = module.body.block.first_op.clone(), module.body.block.first_op
        SimplifyShufflesPass().apply(Context(), module)
        module.verify()
        rewrite = Rewrite(before.body.block, after.body.block, ())
        inputs = generate_samples(rewrite.inputs)
        assert rewrite.find_mismatch(inputs) is None, f"{before}\n{after}"
        new_traps = find_trapping_samples(after, inputs) & ~find_trapping_samples(before, inputs)
        assert not new_traps.any(), f"{before}\n{after}"
        old_count += count_shuffles(before)
        new_count += count_shuffles(after)
    assert new_count < old_count / 2
