"""Chooses between the GPU and the CPU for a scop, and applies the GPU's schedule."""

from math import inf

from xdsl.dialects.builtin import IntegerType
from xdsl.ir import Attribute

from vdialects import polly

from ...device import CPU, OPENCL, get_device
from ...isl.sets import ScopError
from ...kernels.launches import is_device_code
from ...machine import Machine
from ..scheduling.kernel_tree import TreeContext
from ..scop.legality import check_schedule
from ..scop.model import Scop
from ..scop.temporaries import contract_temporaries
from ..scop.tree import Tree
from .search import GpuSearch, SearchOptions
from .variants import enumerate_gpu_variants

_MIN_THREAD_COUNT = 32
_SLACK_SECONDS = 200e-6
"""The GPU runs a scop unless the CPU is faster by this much, so that data stays on the device."""
_MAX_VARIANT_TIME_RATIO = 0.9


class NoOffloadError(Exception):
    """A scop does not suit the GPU, for the reason in the message."""


def can_offload(op: polly.ScopOp) -> bool:
    """Return whether `op` is host code in a module that asks for a GPU."""
    return get_device(op) != CPU and not (Machine.from_op(op).is_gpu or is_device_code(op))


def _is_wide_integer(type: Attribute) -> bool:
    return isinstance(type, IntegerType) and type.bitwidth > 64


def _find_wide_integer(op: polly.ScopOp) -> Attribute | None:
    types = (type for inner in op.statements.walk() for type in inner.result_types)
    return next(filter(_is_wide_integer, types), None)


def _estimate_seconds(search: GpuSearch) -> float:
    return inf if (plan := search.find_best_plan()) is None else plan.seconds


def _apply_variants(op: polly.ScopOp, options: SearchOptions) -> tuple[GpuSearch, list[str]]:
    """Apply to `op` each variant that makes it faster. Return its search and their descriptions."""
    search, descriptions = GpuSearch(Scop(op), options), list[str]()
    for description, rewrite in list(enumerate_gpu_variants(search.dependences, search.extents)):
        clone = op.clone()
        try:
            rewrite(clone)
            seconds = _estimate_seconds(GpuSearch(Scop(clone), options))
        except ScopError:
            continue
        finally:
            clone.drop_all_references()
        if seconds < _MAX_VARIANT_TIME_RATIO * _estimate_seconds(search):
            rewrite(op)
            search = GpuSearch(Scop(op), options)
            descriptions.append(description)
    return search, descriptions


def plan_offload(op: polly.ScopOp, shape_rank: int, is_forced: bool) -> tuple[Tree, str]:
    """Return a checked schedule with kernels for `op` and its remark.

    The statements of `op` may change even if it raises. With `is_forced`, any kernel is accepted.
    """
    if get_device(op) == OPENCL and (type := _find_wide_integer(op)):
        raise NoOffloadError(f"it computes with {type}, which OpenCL lacks")
    search, remarks = _apply_variants(op, SearchOptions(shape_rank, not is_forced))
    scop, plan = search.scop, search.find_best_plan()
    if plan is None or not plan.thread_count:
        raise NoOffloadError("its dependences leave too few iterations that can run at once")
    if not is_forced and plan.thread_count < _MIN_THREAD_COUNT:
        raise NoOffloadError(f"at most {plan.thread_count} of its iterations can run at once")
    host_seconds = search.estimate_host_seconds(search.statements)
    if not is_forced and plan.seconds > host_seconds + _SLACK_SECONDS:
        raise NoOffloadError(
            f"with at most {plan.thread_count} iterations at once, its kernels would take about "
            f"{plan.seconds:.2g} s, and the CPU {host_seconds:.2g} s"
        )
    tree = plan.build_tree(
        TreeContext(search.dependences, scop.create_name_generator(), remarks, [])
    )
    check_schedule(scop, search.dependences, tree)
    contract_temporaries(scop, search.dependences, tree)
    return tree, "; ".join(remarks)
