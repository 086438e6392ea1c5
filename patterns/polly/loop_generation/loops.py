"""Defines the loop AST that the scanner generates and the writer emits as ops."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from xdsl.ir import SSAValue

from ...isl.linear import Linear
from ..scop.indices import Clauses
from ..scop.model import Statement


@dataclass(frozen=True)
class LoopRange:
    """The inclusive range from `max(lower)` to `min(upper)`. It is empty unless `guard` holds."""

    lower: tuple[Linear, ...]
    upper: tuple[Linear, ...]
    guard: Clauses | None = None


@dataclass(frozen=True)
class WorkEstimate:
    """A bounding box of the deepest statement's instances, and the cycles per 16 instances."""

    box: list[LoopRange]
    cycles: int
    serial_condition: Clauses = ()
    """The condition under which one thread must run all iterations."""


@dataclass
class Copy:
    statement: Statement
    iterators: Mapping[str, Linear]
    staged: tuple[str, ...]
    lane: str = ""
    lane_count: int = 0
    mask: Clauses | None = None
    disjoint_accesses: list[int] = field(default_factory=list[int])


@dataclass
class For:
    """A loop over the hull of `ranges`."""

    name: str
    ranges: list[LoopRange]
    body: Code
    is_nonempty: bool = False
    work: WorkEstimate | None = None
    """Set only for a parallel loop."""
    step: int = 1
    prefetch: bool = False
    unroll_count: int = 0
    """The factor by which LLVM unrolls a loop of a GPU kernel."""


@dataclass
class Unrolled:
    """A fully unrolled loop, with `name` in `range(count)`."""

    name: str
    count: int
    body: Code


@dataclass
class If:
    condition: Clauses
    body: Code
    otherwise: Code = field(default_factory=lambda: [])


@dataclass
class IfAligned(If):
    """Runs `body` if each contiguous vector access in it is aligned to its size."""


@dataclass
class Let:
    """Defines names for `body`, in order."""

    values: Mapping[str, Linear]
    body: Code


@dataclass
class Barrier:
    """Waits for all threads of a GPU block, and makes their stores visible to each other."""


@dataclass
class Grid:
    """A GPU kernel, with a block for each point of the box `blocks`, whose last axis is fastest."""

    blocks: Mapping[str, list[LoopRange]]
    thread: str
    thread_count: int
    body: Code
    shared_arrays: list[SSAValue]
    private_arrays: list[SSAValue]
    min_block_count: int = 0
    """The blocks that must fit in the registers of one multiprocessor, if it is limited."""


@dataclass
class SplitLoop:
    """The `main_loops`, and `rest` for each gap from `first` to `last` that they leave in `ranges`.

    The code of `rest` is emitted once, for any number of gaps.
    """

    ranges: list[LoopRange]
    main_loops: list[For]
    first: str
    last: str
    rest: Code
    starts_with_main: bool
    aligned: bool = False


type CodeNode = Copy | For | Unrolled | If | SplitLoop | Let | Barrier | Grid
Code = list[CodeNode]


def walk_code(code: Code) -> Iterator[CodeNode]:
    for node in code:
        yield node
        if isinstance(node, SplitLoop):
            yield from walk_code([*node.main_loops, *node.rest])
        elif isinstance(node, If):
            yield from walk_code(node.body + node.otherwise)
        elif not isinstance(node, Copy | Barrier):
            yield from walk_code(node.body)


def collect_copies(code: Code) -> Iterator[Copy]:
    return (node for node in walk_code(code) if isinstance(node, Copy))
