"""Opens `scf` branches and loops, and returns the emitter for their bodies."""

from xdsl.dialects import scf
from xdsl.ir import Block, Region, SSAValue
from xdsl.rewriter import InsertPoint

from ...builder import INDEX, OpBuilder
from ...isl.linear import number
from ..scop.indices import IndexEmitter


def open_block(block: Block, emitter: IndexEmitter) -> IndexEmitter:
    """Add an `scf.yield` to `block`, and return an emitter that inserts before it."""
    block.add_op(terminator := scf.YieldOp())
    build = OpBuilder.at(InsertPoint.before(terminator), emitter.build.location)
    return IndexEmitter(build, outer=emitter)


def open_if(condition: SSAValue, emitter: IndexEmitter) -> IndexEmitter:
    emitter.build.insert(scf.IfOp(condition, [], Region(block := Block())))
    return open_block(block, emitter)


def open_for(
    start: SSAValue, stop: SSAValue, emitter: IndexEmitter, step: int = 1
) -> tuple[scf.ForOp, IndexEmitter]:
    block = Block(arg_types=[INDEX])
    emitter.build.insert(op := scf.ForOp(start, stop, emitter(number(step)), [], Region(block)))
    return op, open_block(block, emitter)


def open_if_else(
    condition: SSAValue, emitter: IndexEmitter
) -> tuple[scf.IfOp, IndexEmitter, IndexEmitter]:
    blocks = Block(), Block()
    emitter.build.insert(op := scf.IfOp(condition, [], Region(blocks[0]), Region(blocks[1])))
    return op, open_block(blocks[0], emitter), open_block(blocks[1], emitter)
