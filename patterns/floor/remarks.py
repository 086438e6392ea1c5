"""Gives a remark to each loop that has none from `polly-detect` or `polly-schedule`."""

import re
from collections.abc import Iterator, Sequence

from xdsl.dialects import scf
from xdsl.dialects.builtin import ModuleOp, ShapedType
from xdsl.ir import Block, Operation, Region

from vdialects import polly
from vdialects.errors import find_file_location, format_location

from ..kernels.launches import is_device_code
from ..loop_hints import is_loop
from ..machine import Machine
from ..polly.detection.searches import find_search
from ..remarks import append_remarks, remarks_of

_LOOP_OPS = ("affine.for", "affine.parallel", "scf.for", "scf.forall", "scf.parallel", "scf.while")
_REMOVED = "removed: it does not run or has no effect, or its results have a closed form"


def _walk_outside_polly(op: Operation) -> Iterator[Operation]:
    yield op
    if not isinstance(op, polly.ScopOp | polly.CodeOp):
        for block in (block for region in op.regions for block in region.blocks):
            for inner in block.ops:
                yield from _walk_outside_polly(inner) if inner.regions else (inner,)


def _is_source_loop(op: Operation) -> bool:
    if op.regions and op.dialect_name() == "linalg":
        return any(isinstance(t, ShapedType) and t.get_num_dims() for t in op.operand_types)
    return op.name in _LOOP_OPS


def collect_loop_locations(module: ModuleOp) -> list[str]:
    """Return the location of each structured loop, before normalisation removes any."""
    return [format_location(op) for op in _walk_outside_polly(module) if _is_source_loop(op)]


def _find_back_edges(region: Region) -> Iterator[Operation]:
    """Yield each branch that closes a loop, in a depth-first search from the entry."""
    is_open: dict[Block, bool] = {}
    stack = [(region.blocks[0], 0)] if len(region.blocks) > 1 else []
    while stack:
        block, index = stack.pop()
        branch = block.last_op
        is_open[block] = branch is not None and index < len(branch.successors)
        if branch is not None and is_open[block]:
            stack.append((block, index + 1))
            if (successor := branch.successors[index]) not in is_open:
                stack.append((successor, 0))
            elif is_open[successor]:
                yield branch


def _describe_loops(module: ModuleOp) -> Iterator[tuple[Operation, str | None]]:
    """Yield each loop with its remark, or with None if a later pass reports on it."""
    for op in _walk_outside_polly(module):
        if isinstance(op, polly.ScopOp):
            text = f"shares the plan of the nest at {format_location(op)}"
            yield from ((loop, text) for loop in op.otherwise.walk() if is_loop(loop))
        elif is_loop(op) and is_device_code(op):
            yield op, "runs in a kernel, as it is written"
        elif isinstance(op, scf.WhileOp):
            is_search = not Machine.from_op(op).is_gpu and find_search(op) is not None
            text = "left to LLVM: the trip count of scf.while is not known in advance"
            yield op, None if is_search else text
        elif isinstance(op, scf.ForOp):
            yield op, "left to LLVM, with the nest around it"
        for branch in (branch for region in op.regions for branch in _find_back_edges(region)):
            yield branch, "left to LLVM: this loop is written as branches; write it as scf.for"


def remark_on_remaining_loops(module: ModuleOp, source_locations: Sequence[str]) -> None:
    """Add a remark at each loop of `module`, and each of `source_locations`, that has none."""
    # A file's name may contain the separator too.
    reported = {text[: m.start()] for text in remarks_of(module) for m in re.finditer(": ", text)}
    remarks: list[str] = []
    for op, text in _describe_loops(module):
        location = format_location(op)
        # Without a location, one remark stands for a function's counted loops, but not its others.
        is_distinct = find_file_location(op.location) is None and not isinstance(op, scf.ForOp)
        if text and (is_distinct or location not in reported):
            remarks.append(f"{location}: {text}")
        reported.add(location)
    remarks += (f"{x}: {_REMOVED}" for x in dict.fromkeys(source_locations) if x not in reported)
    append_remarks(module, remarks)
