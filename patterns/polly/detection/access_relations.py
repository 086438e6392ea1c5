"""Chooses the array and the subscripts that stand for each load and store of a nest.

A scop's run-time check rejects a written array that overlaps another or itself. Views that are
known to overlap therefore become one array, with dependences between their accesses:

    %F = collapse_shape %A : 8x64 into 512;  F[64 * i + j] = A[i, j]    ==>    V[i, j] = V[i, j]
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, product

from xdsl.dialects import memref
from xdsl.dialects.builtin import NoneAttr
from xdsl.ir import Operation, SSAValue

from vdialects import polly
from vdialects.upstream.types import get_allocation_size, get_memref_type

from ...aliases import find_view_root
from ...analysis.layouts import find_byte_shift, find_overlap, has_interleaved_axes
from ...builder import OpBuilder
from ...isl.linear import Linear, number
from ...isl.sets import Set, Subscripts
from ...normalize.nests import get_dimension_size
from .delinearization import Accesses, Delinearization, delinearize_array, find_constant_shape
from .nest import Nest, NotScopError, Scope, get_array, get_subscripts
from .strided_views import assume_unit_stride, create_strided_view
from .updates import AccessRelations


def _collect_accesses(roots: Iterable[Operation]) -> Iterator[Operation]:
    ops = (op for root in roots for op in root.walk())
    return (op for op in ops if isinstance(op, memref.LoadOp | memref.StoreOp))


def _has_store(accesses: Iterable[Operation]) -> bool:
    return any(isinstance(op, memref.StoreOp) for op in accesses)


def can_views_conflict(nests: Sequence[Operation], other: Operation) -> bool:
    """Return whether `nests` and `other` may share written memory through different views."""
    before, after = (
        {(get_array(op), _has_store([op])) for op in _collect_accesses(ops)}
        for ops in (nests, [other])
    )
    return any(
        first is not second
        and (is_first_written or is_second_written)
        and find_view_root(first) is find_view_root(second)
        and find_overlap(first, second) is not False
        for (first, is_first_written), (second, is_second_written) in product(before, after)
    )


def _read_subscripts(nest: Nest, op: Operation, scope: Scope) -> Subscripts:
    subscripts = tuple(map(nest.analysis.read_expression, get_subscripts(op)))
    nest.record_assumptions(scope)
    return subscripts


def _overlaps_itself(nest: Nest, array: SSAValue, accesses: Accesses) -> bool:
    type = get_memref_type(array)
    if isinstance(type.layout, NoneAttr) or not _has_store(accesses):
        return False
    varying = {
        axis
        for op, scope in accesses.items()
        for axis, subscript in enumerate(_read_subscripts(nest, op, scope))
        if subscript is None or subscript.has_variable(*scope.iterators)
    }
    return 0 in (type.get_strides() or ()) or has_interleaved_axes(array, varying)


def _has_known_overlap(nest: Nest, views: Mapping[SSAValue, Accesses]) -> bool:
    return any(_overlaps_itself(nest, *view) for view in views.items()) or any(
        _has_store([*views[first], *views[second]]) and find_overlap(first, second)
        for first, second in combinations(views, 2)
    )


def _flatten_access(
    nest: Nest, op: Operation, scope: Scope, base: SSAValue, sizes: Sequence[Linear | None]
) -> tuple[Linear, Scope] | None:
    """Return the element of `base` that `op` accesses, and the scope in which that is assumed."""
    array, subscripts = get_array(op), _read_subscripts(nest, op, scope)
    type = get_memref_type(array)
    offset, shift = type.get_offset(), find_byte_shift(array)
    if offset is None or shift is None or type.element_type != get_memref_type(base).element_type:
        return None
    distance = shift - (find_byte_shift(base) or 0)
    element_count, misalignment = divmod(distance, get_allocation_size(type.element_type))
    if misalignment:
        return None
    index, bounds = number(offset + element_count), list[str]()
    for x, size, stride in zip(subscripts, sizes, type.get_strides() or (), strict=True):
        if x is None or stride is None:
            return None
        index += x * stride
        if not isinstance(array.owner, memref.ReinterpretCastOp):
            bounds.append(f"0 <= {x} < {size}")
    nest.analysis.assumptions.extend(bounds)
    nest.record_assumptions(scope)
    return index, replace(scope, domain=scope.domain & Set.from_constraints(bounds))


def _merge_views(
    nest: Nest, views: Mapping[SSAValue, Accesses], prelude: OpBuilder
) -> tuple[SSAValue, Delinearization]:
    """Return one of `views`, and a shape over its memory that serves the accesses to all."""
    base = min(views, key=lambda array: find_byte_shift(array) or 0)
    indices, scopes = dict[Operation, Linear](), dict[Operation, Scope]()
    for array, accesses in views.items():
        axes, read = range(get_memref_type(array).get_num_dims()), nest.analysis.read_expression
        dims = (get_dimension_size(array, axis, prelude) for axis in axes)
        sizes = [number(n) if isinstance(n, int) else read(n) for n in dims]
        for op, scope in accesses.items():
            if (flat := _flatten_access(nest, op, scope, base, sizes)) is None:
                raise NotScopError(op, "uses a view that overlaps a written one, or itself")
            indices[op], scopes[op] = flat
    return base, find_constant_shape(indices, scopes)


def compute_access_relations(nest: Nest, prelude: OpBuilder) -> AccessRelations:
    """Return the relation of each access in `nest`. New views are built with `prelude`."""
    buffers: dict[SSAValue, dict[SSAValue, dict[Operation, Scope]]] = {}
    for block, scope in nest.scopes.items():
        for op in _collect_accesses(root for root in block.ops if not nest.is_control(root)):
            views = buffers.setdefault(find_view_root(array := get_array(op)), {})
            views.setdefault(array, {})[op] = scope
    relations: AccessRelations = {}

    def add_shape(array: SSAValue, shape: Delinearization) -> None:
        view = create_strided_view(array, shape, nest.analysis.parameters, prelude)
        relations.update((op, (view, subscripts)) for op, subscripts in shape.subscripts.items())

    for views in buffers.values():
        if _has_known_overlap(nest, views):
            add_shape(*_merge_views(nest, views, prelude))
            continue
        for array, accesses in views.items():
            is_local = isinstance(array.owner, polly.ArrayOp)
            if not is_local and (shape := delinearize_array(nest, array, accesses)):
                add_shape(array, shape)
                continue
            view = assume_unit_stride(nest, array, prelude)
            for op, scope in accesses.items():
                relations[op] = view, _read_subscripts(nest, op, scope)
    return relations
