"""Removes `gpu.host_register` and `gpu.host_unregister`, since a kernel can use any memref."""

from xdsl.dialects import memref
from xdsl.dialects.builtin import ModuleOp
from xdsl.rewriter import Rewriter


def erase_registrations(module: ModuleOp) -> None:
    """Erase them with their casts to unranked memrefs, which no later stage supports."""
    for op in [x for x in module.walk() if x.name in ("gpu.host_register", "gpu.host_unregister")]:
        cast = op.operands[0].owner
        Rewriter.erase_op(op)
        if isinstance(cast, memref.CastOp) and cast.dest.first_use is None:
            Rewriter.erase_op(cast)
