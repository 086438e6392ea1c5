"""Specialises ops for sizes that are known at compile time: of a packet, and of a wavefront.

read_pipe(pipe, packet, 4, 4)  ->  read_pipe(pipe, packet) {packet_size = 4}
"""

from collections.abc import Sequence

from xdsl.dialects.builtin import ArrayAttr, DictionaryAttr, i32
from xdsl.ir import Operation, SSAValue

from vdialects.amdgpu_lib import PACKET_SIZES, PipeOp, ReadPipeOp, WavefrontSizeOp, WritePipeOp
from vdialects.upstream.llvm.syntax import get_annotations

from ..builder import OpBuilder
from ..engine import Op, RuleSet, Variable, const, rule, satisfies
from .device import compute_wavefront_size, get_cpu_and_features
from .terms import arguments, n


def _is_packet_size(size: float) -> bool:
    return isinstance(size, int) and size in PACKET_SIZES


def _is_generic(root: PipeOp) -> bool:
    return root.packet_size is None


@rule(
    *(Op(cls)(*arguments, const(n), const(n)) for cls in (ReadPipeOp, WritePipeOp)),
    when=satisfies("{} is a packet size", _is_packet_size, n)
    & satisfies("{} has no packet_size", _is_generic, Variable("root")),
)
def specialize_pipe(arguments: Sequence[SSAValue], n: int, root: PipeOp, build: OpBuilder):
    """The library has a variant for each power-of-two size up to 128 with equal alignment."""
    pipe = build.op(type(root), arguments, [i32], packet_size=n)
    pipe.attributes.update(root.attributes)
    if "arg_attrs" in root.attributes:
        annotations = get_annotations(root.attributes["arg_attrs"], len(arguments))
        pipe.attributes["arg_attrs"] = ArrayAttr(map(DictionaryAttr, annotations))
    return pipe.results


@rule(Op(WavefrontSizeOp)())
def fold_wavefront_size(root: Operation):
    """The target's processor or its `wavefrontsize` feature determines the size."""
    return compute_wavefront_size(*get_cpu_and_features(root))


RULES = RuleSet.of_module(globals())
