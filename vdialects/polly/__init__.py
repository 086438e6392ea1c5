"""The `polly` dialect: static control parts, their schedules, and copies of their statements.

Sets and subscripts are text in isl's notation. Their identifiers are a scop's parameters, a
statement's iterators and, where an op says so, the loops of the schedule.
"""

from xdsl.ir import Dialect

from .code import (
    ALIGNED_ATTR,
    DISJOINT_ATTR,
    NONZERO_TRIP_ATTR,
    PREFETCH_ATTR,
    CodeOp,
    CopyOp,
    ParallelOp,
    StridedLoadOp,
    StridedOp,
    StridedStoreOp,
    create_strided_access,
)
from .lanes import SIGNED_OPERANDS, LookupOp, PartialSumOp
from .schedule import BandOp, ExtensionOp, FilterOp, IsolateOp, LaunchOp, RunOp, ScheduleNode
from .scop import (
    NARROW_ATTR,
    AccessOp,
    ArrayOp,
    IndexOp,
    LoadOp,
    ScopOp,
    StagedOp,
    StatementOp,
    StoreOp,
)
from .syntax import MAX_LANES, create_string_array, get_region_ops

__all__ = [
    "ALIGNED_ATTR",
    "DISJOINT_ATTR",
    "MAX_LANES",
    "NARROW_ATTR",
    "NONZERO_TRIP_ATTR",
    "PREFETCH_ATTR",
    "SIGNED_OPERANDS",
    "AccessOp",
    "ArrayOp",
    "BandOp",
    "CodeOp",
    "CopyOp",
    "ExtensionOp",
    "FilterOp",
    "IndexOp",
    "IsolateOp",
    "LaunchOp",
    "LoadOp",
    "LookupOp",
    "ParallelOp",
    "PartialSumOp",
    "Polly",
    "RunOp",
    "ScheduleNode",
    "ScopOp",
    "StagedOp",
    "StatementOp",
    "StoreOp",
    "StridedLoadOp",
    "StridedOp",
    "StridedStoreOp",
    "create_strided_access",
    "create_string_array",
    "get_region_ops",
]

Polly = Dialect(
    "polly",
    [
        ArrayOp,
        BandOp,
        CodeOp,
        CopyOp,
        ExtensionOp,
        FilterOp,
        IndexOp,
        IsolateOp,
        LaunchOp,
        LoadOp,
        LookupOp,
        ParallelOp,
        PartialSumOp,
        RunOp,
        ScopOp,
        StagedOp,
        StatementOp,
        StoreOp,
        StridedLoadOp,
        StridedStoreOp,
    ],
)
