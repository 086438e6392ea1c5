"""The passes, and their registration with `xdsl-opt`."""

from dataclasses import dataclass

from xdsl.context import Context
from xdsl.dialects.builtin import ModuleOp
from xdsl.universe import Universe

from vdialects.patterns.engine import RulePass

from .dialect import Pixel
from .rules import MEANINGS, RULES


@dataclass(frozen=True)
class SimplifyPass(RulePass):
    """Simplify `pixel` ops. Each rule removes an op, so the pass terminates."""

    name = "pixel-simplify"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.apply_rules(RULES, op)


@dataclass(frozen=True)
class ToArithPass(RulePass):
    """Lower `pixel` to `arith`. `pixel.add` creates a `pixel.invert`, which creates `arith`."""

    name = "pixel-to-arith"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.apply_rules(MEANINGS, op)


UNIVERSE = Universe(
    all_dialects={"pixel": lambda: Pixel},
    all_passes={"pixel-simplify": lambda: SimplifyPass, "pixel-to-arith": lambda: ToArithPass},
)
