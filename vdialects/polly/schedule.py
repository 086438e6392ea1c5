"""The nodes of a schedule tree: the order in which a scop's statement instances run."""

from math import prod

from xdsl.dialects.builtin import (
    I64,
    DictionaryAttr,
    FlatSymbolRefAttrConstr,
    IntegerAttr,
    StringAttr,
    UnitAttr,
)
from xdsl.ir import Operation
from xdsl.irdl import (
    IRDLOperation,
    irdl_op_definition,
    opt_prop_def,
    prop_def,
    region_def,
    traits_def,
)
from xdsl.traits import NoTerminator
from xdsl.utils.exceptions import VerifyException

from .syntax import MAX_LANES, get_region_ops, verify_children

MAX_BLOCK_THREADS = 1024
MAX_THREAD_VALUES = 256
"""The limit on the product of the `repeat` counts of one `polly.launch`."""


def _read_size(size: IntegerAttr[I64] | None) -> int:
    return 1 if size is None else size.value.data


class ScheduleNode(IRDLOperation):
    """This op is a node of a schedule tree. Sibling nodes run in sequence."""

    traits = traits_def(NoTerminator())

    def verify_(self) -> None:
        for region in self.regions:
            verify_children(self, region, (ScheduleNode,))


@irdl_op_definition
class RunOp(ScheduleNode):
    """Run the one instance of `statement` that the enclosing bands select. It is a leaf."""

    name = "polly.run"
    statement = prop_def(FlatSymbolRefAttrConstr)
    assembly_format = "$statement attr-dict"


@irdl_op_definition
class BandOp(ScheduleNode):
    """Loop over the values of one schedule expression for each statement in the body.

    With `tile n`, the loop iterates over tiles of `n` values. With `floating`, a tile may start
    at any value, and the loop's name stands for that value; `aligned` starts the full tiles of a
    `polly.isolate` where their first vector store lies within one cache line.

    `unroll n` and `vector n` copy the statements for `n` values at once where all are present;
    `vector` masks the lanes elsewhere, and with `masked` an enclosing `polly.isolate` includes such
    partial vectors. `parallel` distributes the loop over threads; with `guarded`, only in those
    outer iterations in which its own iterations are independent. With `prefetch`, the loop's vector
    accesses also prefetch the cache lines that they access in the loop's next execution.

    In a `polly.launch`, `threads n` gives the values to `n` threads of each block in turn, and with
    `repeat r` each thread takes `r` of them, or with `vector r`, `r` consecutive ones. With
    `stage n`, the block loads the operands of `n` iterations at a time into shared memory.
    """

    name = "polly.band"
    loop = prop_def(StringAttr)
    values = prop_def(DictionaryAttr)
    tile = opt_prop_def(IntegerAttr[I64])
    unroll = opt_prop_def(IntegerAttr[I64])
    vector = opt_prop_def(IntegerAttr[I64])
    masked = opt_prop_def(UnitAttr)
    parallel = opt_prop_def(UnitAttr)
    guarded = opt_prop_def(UnitAttr)
    floating = opt_prop_def(UnitAttr)
    aligned = opt_prop_def(UnitAttr)
    prefetch = opt_prop_def(UnitAttr)
    threads = opt_prop_def(IntegerAttr[I64])
    repeat = opt_prop_def(IntegerAttr[I64])
    stage = opt_prop_def(IntegerAttr[I64])
    body = region_def()
    assembly_format = (
        "$loop `=` $values (`tile` $tile^)? (`unroll` $unroll^)? (`vector` $vector^)? "
        "(`masked` $masked^)? (`parallel` $parallel^)? (`guarded` $guarded^)? "
        "(`floating` $floating^)? (`aligned` $aligned^)? (`prefetch` $prefetch^)? "
        "(`threads` $threads^)? (`repeat` $repeat^)? (`stage` $stage^)? "
        "attr-dict-with-keyword $body"
    )

    def verify_(self) -> None:
        verify_children(self, self.body, (ScheduleNode,))
        sizes = [
            size.value.data for size in (self.tile, self.unroll, self.vector) if size is not None
        ]
        if len(sizes) > 1:
            raise VerifyException("a band takes only one of tile, unroll and vector")
        if sizes and (sizes[0] < 1 or (self.tile is None and sizes[0] > MAX_LANES)):
            limit = "positive" if self.tile is not None else f"from 1 to {MAX_LANES}"
            raise VerifyException(f"the size must be {limit}, got {sizes[0]}")
        if self.masked is not None and self.vector is None:
            raise VerifyException("only a vector band can be masked")
        if self.guarded is not None and self.parallel is None:
            raise VerifyException("only a parallel band can be guarded")
        if self.floating is not None and (self.tile is None or self.parallel is not None):
            raise VerifyException("only a tile band that is not parallel can be floating")
        if self.aligned is not None and self.floating is None:
            raise VerifyException("only a floating band can be aligned")
        if self.parallel is not None and sizes and self.tile is None:
            raise VerifyException("an unrolled or vector band cannot also be parallel")
        if self.vector is not None and [type(op) for op in get_region_ops(self.body)] != [RunOp]:
            raise VerifyException("a vector band must contain exactly one polly.run")
        self._verify_gpu_sizes()

    def _verify_gpu_sizes(self) -> None:
        for name in ("threads", "repeat", "stage"):
            if (size := _read_size(getattr(self, name))) & (size - 1) or not 0 < size <= 4096:
                raise VerifyException(f"{name} must be a power of two up to 4096, got {size}")
        parent = self.parent_op()
        if self.repeat is not None and self.threads is None:
            raise VerifyException("only a band with threads can have repeat")
        if self.threads is not None and (
            self.stage is not None
            or self.next_op is not self.prev_op
            or not (isinstance(parent, LaunchOp) or _has_threads(parent))
        ):
            raise VerifyException(
                "a band with threads has no stage, and must be the only node of a polly.launch "
                "or of another such band"
            )
        if self.stage is not None:
            while parent is not None and not isinstance(parent, LaunchOp):
                parent = parent.parent_op()
            if parent is None or not all(isinstance(x, RunOp) for x in get_region_ops(self.body)):
                raise VerifyException(
                    "a band with stage must be inside a polly.launch, and contain only polly.run"
                )


def _has_threads(op: Operation | None) -> bool:
    return isinstance(op, BandOp) and op.threads is not None


@irdl_op_definition
class LaunchOp(ScheduleNode):
    """Run the body as a GPU kernel, in blocks of `threads` threads.

    The bands with `threads` at the start of the body divide the instances among blocks and
    threads, so they must carry no dependence. Threads beyond the product of their counts only load
    operands for the others. In a module without `vd.device`, all these bands are plain loops.
    """

    name = "polly.launch"
    threads = prop_def(IntegerAttr[I64])
    body = region_def()
    assembly_format = "`threads` $threads attr-dict-with-keyword $body"

    def verify_(self) -> None:
        verify_children(self, self.body, (ScheduleNode,))
        bands: list[BandOp] = []
        for op in self.body.walk():
            if isinstance(op, BandOp):
                bands.append(op)
                if any(x is not None for x in (op.tile, op.unroll, op.parallel)):
                    raise VerifyException(
                        f"the band {op.loop} cannot have tile, unroll or parallel here"
                    )
                lane_count = _read_size(op.vector)
                if op.vector is not None and (
                    op.threads is None or op.repeat is not None or lane_count & (lane_count - 1)
                ):
                    raise VerifyException(
                        f"the vector band {op.loop} needs threads, no repeat, and a power of two"
                    )
            elif not isinstance(op, RunOp | FilterOp):
                raise VerifyException(f"it cannot contain {op.name}")
        count, required = self.threads.value.data, prod(_read_size(b.threads) for b in bands)
        if count & (count - 1) or not required <= count <= MAX_BLOCK_THREADS:
            raise VerifyException(
                f"threads must be a power of two from {required}, which its bands use, "
                f"to {MAX_BLOCK_THREADS}, got {count}"
            )
        if (value_count := prod(_read_size(band.repeat) for band in bands)) > MAX_THREAD_VALUES:
            raise VerifyException(
                f"the product of the repeat counts is {value_count}, above {MAX_THREAD_VALUES}"
            )


@irdl_op_definition
class FilterOp(ScheduleNode):
    """Run only the instances that satisfy their statement's condition.

    A condition may refer to enclosing loops.
    """

    name = "polly.filter"
    conditions = prop_def(DictionaryAttr)
    body = region_def()
    assembly_format = "$conditions attr-dict-with-keyword $body"


@irdl_op_definition
class ExtensionOp(ScheduleNode):
    """Run a copy statement in `fill`. In `body`, its staged values are read from its array."""

    name = "polly.extension"
    statement = prop_def(FlatSymbolRefAttrConstr)
    fill = region_def()
    body = region_def()
    assembly_format = "$statement attr-dict-with-keyword $fill `then` $body"


@irdl_op_definition
class IsolateOp(ScheduleNode):
    """Split the range of the band in `full` between two schedules of the same instances.

    `full` runs the iterations in which the unrolled and vector bands are complete and their lanes
    are independent. `rest` runs those before, between and after them.
    """

    name = "polly.isolate"
    full = region_def()
    rest = region_def()
    assembly_format = "attr-dict-with-keyword $full `else` $rest"

    def verify_(self) -> None:
        verify_children(self, self.rest, (ScheduleNode,))
        match get_region_ops(self.full):
            case [BandOp(unroll=None, vector=None, parallel=None)]:
                pass
            case _:
                raise VerifyException(
                    "the first region must be one polly.band without unroll, vector or parallel"
                )
