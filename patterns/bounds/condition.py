"""Expresses the in-bounds condition on a function's sizes in a picklable, fast form."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from vdialects.errors import format_location

from .. import isl
from ..isl import PARAMETER
from .access_ranges import Access, AccessRangeAnalysis, Size
from .arithmetic import parse_set, reset_isl_context

_MAX_DIVISIONS = 4
_MAX_COMPARED_OVERRUNS = 4
_ISL_AST_FUNCTIONS: dict[str, Callable[[int, int], int]] = {"floord": lambda a, b: a // b}


def list_involved_parameters(points: isl.Set) -> list[str]:
    """Return the names of the parameters that the constraints of `points` involve."""
    indices = [k for k in range(points.dim(PARAMETER)) if points.involves_dims(PARAMETER, k, 1)]
    return [points.get_dim_name(PARAMETER, index) for index in indices]


def fix_parameters(points: isl.Set, values: Mapping[str, int]) -> isl.Set:
    """Return the subset of `points` in which the parameters have the given `values`."""
    equations = " and ".join(f"{name} = {value}" for name, value in values.items())
    text = f"[{', '.join(values)}] -> {{ : {equations} }}"
    return points.intersect_params(parse_set(text))


def project_onto_parameter(points: isl.Set, name: str) -> isl.Set:
    """Return the values of parameter `name` in `points`, as a one-dimensional set."""
    line = parse_set(f"[{name}] -> {{ [{name}] }}")
    return line.intersect_params(points).project_out_all_params()


def _select_extreme_accesses(accesses: Sequence[Access]) -> list[Access]:
    """Keep the lowest and highest of `accesses` that differ by a constant, as in a stencil."""
    extremes: dict[object, tuple[tuple[int, int], tuple[int, int]]] = {}
    for index, access in enumerate(accesses):
        reset_isl_context()
        variable_part, offset = access.subscript, 0
        if (
            variable_part.isa_aff()
            and (constant := variable_part.as_aff().get_constant_val()).is_int()
        ):
            variable_part, offset = variable_part.add_constant_val(constant.neg()), int(constant)
        key = id(access.domain), id(access.extent), variable_part.to_str()
        minimum, maximum = extremes.get(key, ((offset, index),) * 2)
        extremes[key] = min(minimum, (offset, index)), max(maximum, (offset, index))
    kept = {index for pair in extremes.values() for _, index in pair}
    return [accesses[index] for index in sorted(kept)]


def _count_divisions(points: isl.Set) -> int:
    return max((part.dim(isl.DIV) for part in isl.list_basic_sets(points)), default=0)


def find_overruns(analysis: AccessRangeAnalysis) -> Iterator[tuple[Access, isl.Set, isl.Set]]:
    """Yield each access that can be out of bounds, with the iterations and sizes for which it is.

    An access is skipped if a recent one fails for all of its sizes, or if it exceeds isl's limits.
    """
    reported_sizes: dict[tuple[str, int], list[isl.Set]] = {}
    for access in _select_extreme_accesses(analysis.accesses):
        reset_isl_context()
        earlier = reported_sizes.setdefault((access.array.name, access.axis), [])
        with suppress(isl.Error):
            below = access.subscript.lt_set(analysis.make_constant(0))
            outside = below.union(access.subscript.ge_set(access.extent))
            if _count_divisions(access.domain) + _count_divisions(outside) <= _MAX_DIVISIONS:
                iterations = access.domain.intersect(outside)
                sizes = analysis.project_out_counters(iterations)
                if not sizes.is_empty() and not any(
                    map(sizes.is_subset, earlier[-_MAX_COMPARED_OVERRUNS:])
                ):
                    earlier.append(sizes.coalesce())
                    yield access, iterations, earlier[-1]
                continue
        if access.array.argument_index is not None:
            analysis.non_affine_arguments.add(access.array.argument_index)
    reset_isl_context()


def _format_python_condition(sizes: isl.Set) -> str:
    """Return a Python test for `sizes`. isl emits `/` only where C and Python agree on it."""
    sizes = sizes.compute_divs().coalesce()
    build = isl.AstBuild.from_context(isl.Set.universe(sizes.get_space()))
    text = build.expr_from_set(sizes).to_C_str()
    return text.replace("&&", "and").replace("||", "or").replace("/", "//")


@dataclass(frozen=True)
class Overrun:
    """An out-of-bounds access, and the sizes for which it occurs."""

    failing_op: str
    array_axis: str
    condition: str
    """A Python expression in `size_names` that is true if the access is out of bounds."""
    size_names: tuple[str, ...]
    witnesses: str
    """An isl set over the sizes, an out-of-bounds `subscript` and its `extent`."""

    def find_witness(self, values: Mapping[str, int]) -> tuple[int, int]:
        """Return the extreme out-of-bounds subscript for the size `values`, and the extent."""
        witnesses = isl.Set.read_from_str(reset_isl_context(), self.witnesses)
        witnesses = fix_parameters(witnesses, values)
        subscripts = project_onto_parameter(witnesses, "subscript")
        minimum = int(subscripts.dim_min_val(0))
        subscript = minimum if minimum < 0 else int(subscripts.dim_max_val(0))
        extents = project_onto_parameter(
            fix_parameters(witnesses, {"subscript": subscript}), "extent"
        )
        return subscript, int(extents.dim_min_val(0))


@dataclass(frozen=True)
class Bounds:
    """Conditions on a call's sizes. A call that violates one has an out-of-bounds access."""

    sizes: tuple[Size, ...] = ()
    """The sizes that the conditions depend on, in argument order."""
    overruns: tuple[Overrun, ...] = ()
    products: tuple[tuple[str, str], ...] = ()
    """Further parameters of the conditions, each with a Python expression in the earlier ones."""

    @staticmethod
    def from_analysis(analysis: AccessRangeAnalysis) -> Bounds:
        overruns: list[Overrun] = []
        for access, iterations, sizes in find_overruns(analysis):
            with suppress(isl.Error):
                for name, value in (("subscript", access.subscript), ("extent", access.extent)):
                    iterations = iterations.intersect(analysis.get_parameter(name).eq_set(value))
                witnesses = analysis.project_out_counters(iterations)
                names = tuple(analysis.products.collect_inputs(list_involved_parameters(witnesses)))
                failing_op = f"{access.op.name} at {format_location(access.op)}"
                array_axis = f"axis {access.axis} of {access.array.name}"
                overruns.append(
                    Overrun(
                        failing_op,
                        array_axis,
                        _format_python_condition(sizes),
                        names,
                        witnesses.to_str(),
                    )
                )
        used_names = {name for overrun in overruns for name in overrun.size_names}
        return Bounds(
            tuple(size for name, size in analysis.sizes.items() if name in used_names),
            tuple(overruns),
            tuple(pair for pair in analysis.products.expressions.items() if pair[0] in used_names),
        )

    def _compile_expression(self, expression: str) -> Callable[..., Any]:
        """Return a function of the values of `sizes` that evaluates `expression`."""
        names = ", ".join(size.name for size in self.sizes)
        bindings = "".join(f"({name} := {product}), " for name, product in self.products)
        body = f"({bindings}{expression})[-1]" if bindings else expression
        return eval(f"lambda {names}: {body}", dict(_ISL_AST_FUNCTIONS))

    def compile_overrun_test(self, only: Overrun | None = None) -> Callable[..., object]:
        """Return a function of the values of `sizes` that is true if an access is out of bounds."""
        conditions = [f"({overrun.condition})" for overrun in ([only] if only else self.overruns)]
        return self._compile_expression(" or ".join(conditions) or "False")

    def describe_overrun(self, values: Sequence[int], labels: Sequence[str]) -> str | None:
        """Describe the overrun for `values` of `sizes`, if any. `labels` name the arguments."""
        overrun = next((o for o in self.overruns if self.compile_overrun_test(o)(*values)), None)
        if overrun is None:
            return None
        size_values = {
            size: value
            for size, value in zip(self.sizes, values, strict=True)
            if size.name in overrun.size_names
        }
        detail = f"go outside {overrun.array_axis}"
        with suppress(isl.Error):
            subscript, extent = overrun.find_witness(
                {name: self._compile_expression(name)(*values) for name in overrun.size_names}
            )
            detail = f"reach index {subscript} on {overrun.array_axis}, which has size {extent}"
        settings = [
            labels[argument] + ("" if axis is None else f".shape[{axis}]") + f" = {value}"
            for (argument, axis), value in size_values.items()
        ]
        prefix = f"with {', '.join(settings)}, " if settings else ""
        return f"{prefix}the {overrun.failing_op} would {detail}"
