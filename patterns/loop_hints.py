"""Attributes that tell LLVM which loops to transform, and what it may assume in them."""

import re
from typing import cast

from xdsl.dialects import scf
from xdsl.dialects.builtin import UnitAttr
from xdsl.ir import Attribute, Operation

from vdialects.upstream.llvm.attributes import ATTRIBUTES, OpaqueAttr

FINAL_LOOP = "vd.final"
"""Marks a loop, or the branch that closes it, that LLVM must neither vectorise nor unroll."""
_LoopAnnotationAttr = cast(type[OpaqueAttr], ATTRIBUTES["llvm.loop_annotation"])
FINAL_LOOP_ANNOTATION = _LoopAnnotationAttr("disableNonforced = true")
"""What `FINAL_LOOP` becomes in the LLVM dialect."""
UNROLL_COUNT = "vd.unroll"
"""The factor by which LLVM unrolls an `scf.for` in a GPU kernel."""
NO_ALIAS = "llvm.noalias"
NO_ALIAS_REGION = "vd.noalias"
"""Marks an `scf.execute_region` in which no written array overlaps one with another view root."""
SCALAR_MODULE = "vd.scalar"
"""Marks a module in which LLVM vectorises and unrolls no loop."""


def create_unroll_annotation(count: int) -> Attribute:
    """Return what `UNROLL_COUNT` becomes in the LLVM dialect."""
    return _LoopAnnotationAttr(f"unroll = <count = {count} : i32>")


def find_unroll_count(annotation: Attribute | None) -> int | None:
    """Invert `create_unroll_annotation`, or return None for any other `annotation`."""
    text = annotation.data if isinstance(annotation, OpaqueAttr) else ""
    match = re.fullmatch(r"unroll = <count = (\d{1,9}) : i32>", text)
    return None if match is None else int(match[1])


def is_loop(op: Operation) -> bool:
    return isinstance(op, scf.ForOp | scf.WhileOp)


def mark_loops_final(root: Operation) -> None:
    """Give `FINAL_LOOP` to every loop at or below `root`."""
    for op in filter(is_loop, root.walk()):
        op.attributes[FINAL_LOOP] = UnitAttr()


def copy_loop_hint(source: Operation, branch: Operation) -> Operation:
    """Give `branch` the `FINAL_LOOP` and the `UNROLL_COUNT` of `source`, and return `branch`."""
    for name in (name for name in (FINAL_LOOP, UNROLL_COUNT) if name in source.attributes):
        branch.attributes[name] = source.attributes[name]
    return branch
