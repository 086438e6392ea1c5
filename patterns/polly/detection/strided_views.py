"""Creates the views through which a scop sees more of an array's strides than its type gives."""

from collections.abc import Mapping, Sequence
from math import prod

from xdsl.dialects import arith, memref
from xdsl.dialects.builtin import DYNAMIC_INDEX, MemRefType, StridedLayoutAttr, UnitAttr
from xdsl.ir import SSAValue

from vdialects import polly
from vdialects.upstream.types import get_memref_type

from ...builder import OpBuilder
from ...isl.sets import Set
from ...normalize.nests import get_dimension_size
from ..scop.indices import IndexEmitter, cast_to_index, freeze_index
from .delinearization import Delinearization
from .nest import Nest


def create_strided_view(
    array: SSAValue, shape: Delinearization, parameters: Mapping[str, SSAValue], build: OpBuilder
) -> SSAValue:
    """Return a view with the strides of `shape`, which wrap as in the source.

    Each size is the length of a flat `array`. No bounds check reads the sizes.
    """
    source, strides = get_memref_type(array), shape.strides
    names = dict.fromkeys(name for stride in strides for factor in stride for name in factor.names)
    bindings = {name: freeze_index(cast_to_index(parameters[name], build), build) for name in names}
    emitter = IndexEmitter(build, bindings, may_wrap=True)
    products = [
        emitter.reduce_values(arith.MuliOp, map(emitter, factors))
        if any(factor.terms for factor in factors)
        else prod(factor.constant for factor in factors)
        for factors in strides
    ]
    length = get_dimension_size(array, 0, build) if source.get_num_dims() else 1
    length = build.constant(length) if isinstance(length, int) else length
    layout = StridedLayoutAttr([stride if isinstance(stride, int) else None for stride in products])
    type = MemRefType(
        source.element_type, [DYNAMIC_INDEX] * len(products), layout, source.memory_space
    )
    view = memref.ReinterpretCastOp.from_dynamic(
        array, [0], [length] * len(products), products, type
    )
    if shape.is_narrow:
        view.attributes[polly.NARROW_ATTR] = UnitAttr()
    view.result.name_hint = array.name_hint
    return build.insert(view).results[0]


def assume_unit_stride(nest: Nest, array: SSAValue, build: OpBuilder) -> SSAValue:
    """Return a view that assumes a dynamic last stride to be 1, which permits vector accesses."""
    type = get_memref_type(array)
    *outer, last = type.get_strides() or [1]
    if last is not None:
        return array
    build.insert(metadata := memref.ExtractStridedMetaDataOp(array))
    name = nest.analysis.add_parameter(metadata.strides[-1], "stride")
    nest.violations |= Set.from_text(f"{name} != 1")

    def merge_static(
        constants: Sequence[int | None], values: Sequence[SSAValue]
    ) -> list[SSAValue | int]:
        pairs = zip(constants, values, strict=True)
        return [value if k is None or k == DYNAMIC_INDEX else k for k, value in pairs]

    layout = StridedLayoutAttr([*outer, 1], type.get_offset())
    view = memref.ReinterpretCastOp.from_dynamic(
        array,
        merge_static([type.get_offset()], [metadata.offset]),
        merge_static(type.get_shape(), metadata.sizes),
        merge_static([*outer, 1], metadata.strides),
        MemRefType(type.element_type, type.shape, layout, type.memory_space),
    )
    view.result.name_hint = array.name_hint
    return build.insert(view).results[0]
