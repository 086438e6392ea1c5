"""Proposes random operand types and properties for an op with a given result type.

A proposal need not be valid: the op's verifier rejects the invalid ones.
"""

from collections.abc import Callable, Sequence
from random import Random
from typing import Any, NamedTuple

from xdsl.dialects.builtin import (
    ArrayAttr,
    DenseArrayBase,
    IntegerAttr,
    IntegerType,
    VectorType,
    i1,
    i32,
    i64,
)
from xdsl.dialects.vector import CombiningKindAttr, CombiningKindFlag
from xdsl.ir import Attribute, Operation

from vdialects.amdgpu_lib.functions import FUNCTIONS_BY_OP_NAME
from vdialects.upstream.types import (
    get_element_bit_width,
    get_element_type,
    get_lane_count,
    is_float,
    match_vector,
    replace_element_type,
)

from ....patterns.engine.declarations import SEGMENT_SIZES, create_segment_sizes, has_segment_sizes
from ....patterns.engine.terms import PREDICATES, Term, Variadic
from ..evaluation import has_semantics
from ..reductions import REDUCTION_OPS
from .definitions import (
    ELEMENT_TYPES,
    InvalidInstanceError,
    choose_group_sizes,
    choose_value,
    fit_type,
    get_definition,
    get_inherent_definitions,
    is_optional,
)

VECTOR_WIDTHS = (2, 3, 4, 4, 8)
_OUT_OF_RANGE_PROBABILITY = 0.05


class ConstantIndex(NamedTuple):
    """An operand that must be the i64 constant `lane_index`."""

    lane_index: int


class Signature(NamedTuple):
    operands: Sequence[Attribute | ConstantIndex]
    properties: dict[str, Any]
    """The attributes too."""
    result_types: Sequence[Attribute] | None = None
    """None stands for one result of the requested type."""


def make_vector_type(type: Attribute, width: int) -> Attribute:
    return VectorType(get_element_type(type), [width])


def _require_vector_width(type: Attribute) -> int:
    if match_vector(type) is None:
        raise InvalidInstanceError
    return get_lane_count(type)


def _choose_source_width(type: Attribute, rng: Random) -> int:
    return (
        get_lane_count(type)
        if match_vector(type) and rng.random() < 0.7
        else rng.choice(VECTOR_WIDTHS)
    )


def _generate_mask(length: int, first_width: int, second_width: int, rng: Random) -> list[int]:
    """Return a random mask, biased towards forms that rules match, and often with poison lanes."""
    total_width, start = first_width + second_width, rng.choice((0, first_width))
    lane = rng.randrange(total_width)
    mask_functions: list[Callable[[int], int]] = [
        lambda k: start + k,
        lambda k: start + k,
        lambda k: start + length - 1 - k,
        lambda k: lane,
        lambda k: lane + k,
        lambda k: k + rng.choice((0, first_width)),
        lambda k: rng.randrange(first_width),
        lambda k: rng.randrange(total_width),
    ]
    mask_function, poison_probability = rng.choice(mask_functions), rng.choice((0, 0, 0.3))
    return [
        -1 if rng.random() < poison_probability else mask_function(k) % total_width
        for k in range(length)
    ]


def _propose_shuffle(name: str, type: Attribute, rng: Random) -> Signature:
    first_width, is_llvm = _choose_source_width(type, rng), name.startswith("llvm")
    is_deinterleave = rng.random() < 0.1
    first_width = 2 * get_lane_count(type) if is_deinterleave else first_width
    second_width = first_width if is_llvm or rng.random() < 0.7 else rng.choice(VECTOR_WIDTHS)
    mask = _generate_mask(_require_vector_width(type), first_width, second_width, rng)
    mask = list(range(0, first_width, 2)) if is_deinterleave else mask
    properties = {"mask": DenseArrayBase.from_list(i32 if is_llvm else i64, mask)}
    return Signature(
        [make_vector_type(type, first_width), make_vector_type(type, second_width)], properties
    )


def _propose_extract(name: str, type: Attribute, rng: Random) -> Signature:
    if match_vector(type) is not None:
        raise InvalidInstanceError
    source = make_vector_type(type, rng.choice(VECTOR_WIDTHS))
    lane = rng.randrange(get_lane_count(source))
    if name.startswith("llvm"):
        lane += get_lane_count(source) * (rng.random() < _OUT_OF_RANGE_PROBABILITY)
        return Signature([source, ConstantIndex(lane)], {})
    return Signature([source], {"static_position": (lane,)})


def _propose_insert(name: str, type: Attribute, rng: Random) -> Signature:
    lane = rng.randrange(_require_vector_width(type))
    if name.startswith("llvm"):
        lane += get_lane_count(type) * (rng.random() < _OUT_OF_RANGE_PROBABILITY)
        return Signature([type, get_element_type(type), ConstantIndex(lane)], {})
    return Signature([get_element_type(type), type], {"static_position": (lane,)})


def _propose_slice(name: str, type: Attribute, rng: Random) -> Signature:
    def make_array(number: int) -> Attribute:
        return ArrayAttr([IntegerAttr(number, i64)])

    width = _require_vector_width(type)
    width_difference = rng.randrange(width)
    properties = {"offsets": make_array(rng.randint(0, width_difference)), "strides": make_array(1)}
    if "insert" in name:
        return Signature([make_vector_type(type, width - width_difference), type], properties)
    return Signature(
        [make_vector_type(type, width + width_difference)],
        {**properties, "sizes": make_array(width)},
    )


def _propose_bitcast(name: str, type: Attribute, rng: Random) -> Signature:
    double_integer = IntegerType(2 * get_element_bit_width(type))
    element = rng.choice((double_integer, rng.choice(ELEMENT_TYPES)))
    bit_count = get_element_bit_width(type) * get_lane_count(type)
    width = bit_count // get_element_bit_width(element)
    if match_vector(type) is None or not 0 < width <= max(VECTOR_WIDTHS):
        return Signature([replace_element_type(type, element)], {})
    return Signature([make_vector_type(element, width)], {})


def _propose_reduction(name: str, type: Attribute, rng: Random) -> Signature:
    if match_vector(type) is not None:
        raise InvalidInstanceError
    lanes = make_vector_type(type, rng.choice(VECTOR_WIDTHS[:-1]))
    if name.startswith("llvm"):
        if is_float(type) != name.endswith(("fadd", "fmul")):
            raise InvalidInstanceError
        return Signature([type, lanes] if is_float(type) else [lanes], {})
    kinds = "add mul maximumf minnumf" if is_float(type) else "add mul and xor minsi maxui"
    kind = CombiningKindAttr(CombiningKindFlag(rng.choice(kinds.split())))
    return Signature([lanes, type][: rng.randint(1, 2)], {"kind": kind})


def _propose_select(name: str, type: Attribute, rng: Random) -> Signature:
    return Signature([rng.choice((i1, replace_element_type(type, i1))), type, type], {})


def _propose_to_elements(name: str, type: Attribute, rng: Random) -> Signature:
    width = rng.choice(VECTOR_WIDTHS)
    return Signature([make_vector_type(type, width)], {}, [type] * width)


_PROPOSERS: dict[str, Callable[[str, Attribute, Random], Signature]] = {
    **dict.fromkeys(REDUCTION_OPS, _propose_reduction),
    "arith.select": _propose_select,
    "llvm.bitcast": _propose_bitcast,
    "llvm.extractelement": _propose_extract,
    "llvm.insertelement": _propose_insert,
    "llvm.select": _propose_select,
    "llvm.shufflevector": _propose_shuffle,
    "scf.if": lambda name, type, rng: Signature([i1], {}),
    "vector.bitcast": _propose_bitcast,
    "vector.broadcast": lambda name, type, rng: Signature([get_element_type(type)], {}),
    "vector.deinterleave": lambda _, type, __: Signature(
        [make_vector_type(type, 2 * _require_vector_width(type))], {}, [type] * 2
    ),
    "vector.extract": _propose_extract,
    "vector.extract_strided_slice": _propose_slice,
    "vector.from_elements": lambda _, type, __: Signature(
        [get_element_type(type)] * _require_vector_width(type), {}
    ),
    "vector.insert": _propose_insert,
    "vector.insert_strided_slice": _propose_slice,
    "vector.interleave": lambda _, type, __: Signature(
        [make_vector_type(type, _require_vector_width(type) // 2 or 1)] * 2, {}
    ),
    "vector.shuffle": _propose_shuffle,
    "vector.to_elements": _propose_to_elements,
}


def _propose_generic_op(
    cls: type[Operation], term: Term | None, type: Attribute, rng: Random
) -> Signature:
    """Return a signature that fits the definition of `cls`.

    The optional parts of an op that has semantics in the prover keep their defaults, because the
    checker varies their flags itself.
    """
    definition, is_builtin = get_definition(cls), has_semantics(cls.name)
    selected = term.result_index if term else 0
    results = [result for _, result in definition.results]
    results += results[-1:] * (selected + 1 - len(results))
    if not is_builtin and results and not results[selected].constr.verifies([type]):
        raise InvalidInstanceError
    operand_definitions = [operand for _, operand in definition.operands]
    sizes = _choose_operand_counts(operand_definitions, term, rng)
    other_type = replace_element_type(type, rng.choice((*ELEMENT_TYPES, i32, i1)))
    types = [type] * len(sizes)
    if sizes:
        other_index = rng.choice((0, len(sizes) - 1))
        mixed = [other_type if k == other_index else type for k in range(len(sizes))]
        types = rng.choice((types, types, [other_type] * len(sizes), mixed))
    operands = [
        operand_type
        for operand, proposed, size in zip(operand_definitions, types, sizes, strict=True)
        if size
        for operand_type in [
            proposed if is_builtin else fit_type(operand.constr, proposed, size, rng)
        ]
        * size
    ]
    properties: dict[str, Any] = {}
    for name, inherent in get_inherent_definitions(cls).items():
        is_required = inherent.default_value is None and not is_optional(inherent)
        is_named = term is not None and name in term.properties
        if is_required or (not is_builtin and (is_named or rng.random() < 0.6)):
            properties[name] = choose_value(inherent, type, rng)
    if has_segment_sizes(cls):
        properties[SEGMENT_SIZES] = create_segment_sizes(cls, len(operands), sizes)
    result_types = [
        type if index == selected else fit_type(result.constr, type, 1, rng)
        for index, result in enumerate(results)
    ]
    return Signature(operands, properties, result_types)


def _choose_operand_counts(definitions: Sequence[Any], term: Term | None, rng: Random) -> list[int]:
    """Return the number of operands for each of `definitions`, as far as `term` leaves it open."""

    def count_operands(parts: Sequence[Any]) -> int:
        return sum(rng.randrange(4) if isinstance(part, Variadic) else 1 for part in parts)

    if term is not None and term.group_sizes is not None:
        return list(map(count_operands, term.groups))
    return choose_group_sizes(definitions, term and count_operands(term.operands), rng)


def propose_signature(
    cls: type[Operation], term: Term | None, type: Attribute, root_type: Attribute, rng: Random
) -> Signature:
    """Return a random signature for an op of `cls`, which is to match `term` if that is given."""
    if cls.name in _PROPOSERS:
        return _PROPOSERS[cls.name](cls.name, type, rng)
    if cls.name in PREDICATES:
        operand_type = replace_element_type(
            type, rng.choice((get_element_type(root_type), rng.choice(ELEMENT_TYPES)))
        )
        predicate = rng.randrange(len(PREDICATES[cls.name]))
        return Signature([operand_type] * 2, {"predicate": predicate})
    if (function := FUNCTIONS_BY_OP_NAME.get(cls.name)) is not None:
        operands = [
            replace_element_type(type, i32) if kind == "i" else type for kind in function.operands
        ]
        return Signature(operands, {}, [type] * len(function.results))
    return _propose_generic_op(cls, term, type, rng)
