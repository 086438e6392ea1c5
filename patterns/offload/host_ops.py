"""Rewrites the `gpu` ops that manage memory and streams to `memref` ops and launches.

Every memref can be used by both sides, and all work is ordered, so these ops need no driver call
of their own:

    %B = gpu.alloc async [%t] ()            %B = memref.alloc()
    gpu.memcpy async [%t] %B, %A    ==>     gpu.launch { B[i] = A[i] }
    gpu.wait [%t]                           gpu.wait
"""

from collections.abc import Callable, Sequence
from functools import partial, reduce

from xdsl.dialects import arith, cf, gpu, memref, scf
from xdsl.dialects.builtin import DenseArrayBase, ModuleOp, i32
from xdsl.ir import Block, Operation, SSAValue
from xdsl.rewriter import InsertPoint, Rewriter

from vdialects.errors import UnsupportedError
from vdialects.upstream.gpu.host import MemsetOp
from vdialects.upstream.types import get_memref_type

from ..aliases import can_alias
from ..attributes import read_attribute
from ..builder import INDEX, OpBuilder
from ..kernels.launches import build_launch
from ..normalize.registrations import erase_registrations
from ..values import get_constant_integer
from .discards import build_discard, is_discard

_BLOCK_SIZE, _MAX_GRID_SIZE = 256, 1 << 20


def _remove_tokens(ops: Sequence[Operation]) -> None:
    """Replace each of `ops` that has tokens with an op that has none."""
    for op in reversed(ops):
        has_result = bool(op.results) and isinstance(op.results[-1].type, gpu.AsyncTokenType)
        operands = [x for x in op.operands if not isinstance(x.type, gpu.AsyncTokenType)]
        if has_result and op.results[-1].first_use is not None:
            raise UnsupportedError.from_op(op, "its token may be used only by later gpu ops")
        if has_result and isinstance(op, gpu.WaitOp):
            Rewriter.erase_op(op)
        elif has_result or len(operands) < len(op.operands):
            new = op.create(
                operands=operands,
                result_types=op.result_types[: len(op.results) - has_result],
                properties=op.properties,
                attributes=op.attributes,
                regions=[op.detach_region(region) for region in op.regions],
                location=op.location,
            )
            for group in (new.properties, new.attributes):
                if segments := read_attribute(group.get("operandSegmentSizes")):
                    group["operandSegmentSizes"] = DenseArrayBase.from_list(i32, [0, *segments[1:]])
            Rewriter.replace_op(op, new, [*new.results, *[None] * has_result])


def _build_sizes(array: SSAValue, build: OpBuilder) -> list[SSAValue]:
    return [
        build(memref.DimOp, array, build.constant(axis), type=INDEX)
        if size < 0
        else build.constant(size)
        for axis, size in enumerate(get_memref_type(array).get_shape())
    ]


def _build_fill(
    target: SSAValue,
    build_element: Callable[[list[SSAValue], OpBuilder], SSAValue],
    build: OpBuilder,
) -> None:
    """Build a launch that stores to each element of `target` the value for its subscripts."""
    sizes, block_size = _build_sizes(target, build), build.constant(_BLOCK_SIZE)
    count = reduce(partial(build, arith.MuliOp), sizes, build.constant(1))
    block_count = build(arith.CeilDivUIOp, count, block_size)
    grid_size = build(arith.MinUIOp, block_count, build.constant(_MAX_GRID_SIZE))
    step = build(arith.MuliOp, grid_size, block_size)
    launch = build_launch(build, [grid_size], [_BLOCK_SIZE])
    first = launch.build(arith.MuliOp, launch.block_ids[0], block_size)
    start = launch.build(arith.AddiOp, first, launch.thread_ids[0])
    inside = build.into(body := Block(arg_types=[INDEX]))
    index, subscripts = body.args[0], list[SSAValue]()
    for size in reversed(sizes[1:]):
        subscripts.insert(0, inside(arith.RemUIOp, index, size))
        index = inside(arith.DivUIOp, index, size)
    subscripts = [index, *subscripts][: len(sizes)]
    inside.insert(memref.StoreOp.get(build_element(subscripts, inside), target, subscripts))
    inside.insert(scf.YieldOp())
    launch.build.insert(scf.ForOp(start, count, step, (), body))


def _expand_copy(op: gpu.MemcpyOp, build: OpBuilder) -> None:
    for sizes in zip(_build_sizes(op.src, build), _build_sizes(op.dst, build), strict=True):
        message = "gpu.memcpy needs a source and a target of the same shape"
        build.insert(cf.AssertOp(build.compare("eq", *sizes), message))
    if not can_alias(op.src, op.dst):
        build_discard(op.dst, build)
    _build_fill(
        op.dst, lambda at, inside: inside.insert(memref.LoadOp.get(op.src, at)).results[0], build
    )


def _expand_op(op: Operation) -> None:
    build, results = OpBuilder.at(InsertPoint.before(op), op.location), list[SSAValue]()
    match op:
        case gpu.AllocOp():
            allocation = memref.AllocOp(op.dynamicSizes, op.symbolOperands, op.result.type)
            results += build.insert(allocation).results
        case gpu.DeallocOp():
            build.op(memref.DeallocOp, [op.buffer])
        case gpu.MemcpyOp():
            _expand_copy(op, build)
        case MemsetOp() if not is_discard(op):
            build_discard(op.dst, build)
            _build_fill(op.dst, lambda _subscripts, _inside: op.value, build)
        case gpu.SetDefaultDeviceOp() if get_constant_integer(op.devIndex) != 0:
            raise UnsupportedError.from_op(op, "a program uses one device, whose index is 0")
        case gpu.SetDefaultDeviceOp():
            pass
        case _:
            return
    Rewriter.replace_op(op, (), results)


def expand_host_ops(module: ModuleOp) -> None:
    """Leave the host only launches, `gpu.wait` and discards, without tokens."""
    erase_registrations(module)
    _remove_tokens([op for op in module.walk() if op.dialect_name() == "gpu"])
    for op in [op for op in module.walk() if op.dialect_name() == "gpu"]:
        _expand_op(op)
