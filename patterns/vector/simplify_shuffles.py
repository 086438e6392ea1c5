"""Implements the pass `vd-simplify-shuffles`.

shuffle(shuffle(a, b, [1, 0, 5, 4]), _, [1, 0, 3, 2])  ->  shuffle(a, b, [0, 1, 4, 5])
"""

from dataclasses import dataclass
from functools import cache
from typing import cast
from weakref import WeakSet

from xdsl.context import Context
from xdsl.dialects import llvm, vector
from xdsl.dialects.builtin import ModuleOp
from xdsl.ir import Operation, SSAValue

from vdialects.upstream.llvm.ops import ExtractElementOp, FreezeOp
from vdialects.upstream.types import get_element_bit_width
from vdialects.upstream.vector import layout
from vdialects.upstream.vector import ops as more_vector

from ..builder import OpBuilder
from ..engine import Op, Rule, RulePass, RuleSet, python, rule, satisfies, single_use, variables
from ..machine import Machine
from ..values import get_constant_integer
from .arithmetic.bitcasts import BITCAST_RULES
from .arithmetic.constant_operands import CONSTANT_OPERAND_RULES
from .arithmetic.reductions import REDUCTION_RULES
from .arithmetic.sinking import SINKING_RULES
from .costs import POISON, Mask
from .elementwise import is_elementwise
from .moves import find_move, get_constant_lane_bytes, get_vector_width, has_fixed_width, is_undef
from .networks import Network, NetworkSearch, has_llvm_op
from .planner import Planner, is_identity_mask
from .plans import PlanEmitter, plan_poison, replace_by_plans
from .tracer import Tracer, collect_source_moves, has_required_lanes

_EXTRACTS = (vector.ExtractOp, ExtractElementOp)
_VECTOR_MOVES = (
    vector.ShuffleOp,
    vector.InsertOp,
    llvm.ShuffleVectorOp,
    llvm.InsertElementOp,
    more_vector.FromElementsOp,
    layout.ExtractStridedSliceOp,
    layout.InsertStridedSliceOp,
    layout.InterleaveOp,
)
_MOVES = (*_VECTOR_MOVES, layout.DeinterleaveOp, more_vector.ToElementsOp)

a, b, index, mask, position = variables("a b index mask position")
shuffle = Op(vector.ShuffleOp, "mask")
shufflevector = Op(llvm.ShuffleVectorOp, "mask")
extract = Op(vector.ExtractOp, "static_position")
insert = Op(vector.InsertOp, "static_position")
_SHUFFLES = shuffle(a, b, mask), shufflevector(a, b, mask)
_LANE_EXTRACTS = extract(a, position), Op(ExtractElementOp)(a, b)


def is_identity_of_first(a: SSAValue, mask: Mask) -> bool:
    return has_fixed_width(a.type) and is_identity_mask(mask, get_vector_width(a.type))


def is_identity_of_second(a: SSAValue, b: SSAValue, mask: Mask) -> bool:
    return has_fixed_width(a.type) and is_identity_mask(
        mask, get_vector_width(b.type), get_vector_width(a.type)
    )


def is_defined_lane(a: SSAValue, mask: Mask, position: Mask) -> bool:
    is_lane = has_fixed_width(a.type) and len(position) == 1 and 0 <= position[0] < len(mask)
    return is_lane and mask[position[0]] != POISON


@rule(*_SHUFFLES, when=satisfies("{1} selects {0}", is_identity_of_first, a, mask))
def drop_identity_of_first(a: SSAValue):
    """Poison lanes of `mask` may hold any value, so `a` is a valid replacement."""
    return a


@rule(
    *_SHUFFLES, when=satisfies("{2} selects {1}, and skips {0}", is_identity_of_second, a, b, mask)
)
def drop_identity_of_second(b: SSAValue):
    """Poison lanes of `mask` may hold any value, so `b` is a valid replacement."""
    return b


@rule(
    extract(shuffle(a, b, mask), position),
    when=satisfies(
        "{1}[{2}] is not poison, for a fixed-width {0}", is_defined_lane, a, mask, position
    ),
)
def extract_through_shuffle(a: SSAValue, b: SSAValue, mask: Mask, position: Mask):
    """The lane is lane `mask[position]` of the concatenated operands, and is not poison."""
    source_index, width = mask[position[0]], get_vector_width(a.type)
    return (
        extract(a, (source_index,)) if source_index < width else extract(b, (source_index - width,))
    )


@rule(insert(extract(a, position), a, position))
def drop_reinsert(a: SSAValue):
    """Inserting a lane at the index that it was extracted from does not change `a`."""
    return a


@rule(*_EXTRACTS)
def forward_extract(root: Operation, build: OpBuilder):
    """The extracted lane is an inserted scalar, or a lane of a source of the preceding move."""
    move = find_move(root.results[0])
    source_move = move and find_move(move.sources[0])
    if move is None or source_move is None or source_move.lane_type != move.lane_type:
        return None
    planner = Planner(move.lane_type, Machine.from_op(root), has_llvm_op(root.results))
    plan = planner.plan_scalar(source_move.get_origins_of(move.mask)[0])
    return PlanEmitter(planner.as_llvm).emit_plan(plan, build)


def is_constant_or_undef(a: SSAValue) -> bool:
    return is_undef(a) or get_constant_lane_bytes(a) is not None


@rule(*_LANE_EXTRACTS, when=satisfies("{} is a constant or undef", is_constant_or_undef, a))
def fold_constant_extract(root: Operation, build: OpBuilder):
    """A lane of a constant is a constant, and a lane of undef is undef."""
    if (move := find_move(root.results[0])) is None:
        return None
    planner = Planner(move.lane_type, Machine.from_op(root), has_llvm_op(root.results))
    return PlanEmitter(planner.as_llvm).emit_plan(
        planner.plan_scalar(move.get_lane_origins()[0]), build
    )


def is_out_of_range(a: SSAValue, index: SSAValue) -> bool:
    """Return whether the unsigned `index` is a constant beyond the lanes of `a`."""
    number = get_constant_integer(index)
    return (
        number is not None
        and has_fixed_width(a.type)
        and number % (1 << get_element_bit_width(index.type)) >= get_vector_width(a.type)
    )


@rule(
    Op(ExtractElementOp)(a, index),
    Op(llvm.InsertElementOp)(a, b, index),
    when=satisfies("{} has no lane {}", is_out_of_range, a, index),
)
def fold_out_of_range_index():
    """LLVM defines the whole result as poison."""
    return Op(llvm.PoisonOp)()


@python
def is_end_of_chain(root: Operation) -> bool:
    """Return False for an insert that feeds another, so that each chain is analysed only once."""
    user = root.results[0].get_user_of_unique_use()
    if user is None or user.name != root.name or user.parent is not root.parent:
        return True
    return "insert" not in root.name or find_move(user.results[0]) is None


@rule(*_VECTOR_MOVES, when=is_end_of_chain)
def reuse_equal_vector(root: Operation):
    """An earlier vector has the same value in every lane that is not poison."""
    value, read_move = root.results[0], cache(find_move)
    if (move := read_move(value)) is None:
        return None
    tracer = Tracer(set(collect_source_moves([value], read_move)), read_move)
    required_lanes = tracer.trace_lanes(value, move.lane_type)
    # The deepest candidate leaves the most ops dead.
    candidates = [v for v in reversed(tracer.ranks) if v is not value and v.type == value.type]
    for candidate in cast("list[SSAValue]", candidates):
        if has_required_lanes(tracer.trace_lanes(candidate, move.lane_type), required_lanes):
            return candidate
    return None


def _replace_network(root: Operation, network: Network, build: OpBuilder):
    """Replace `network` by cheaper plans and return the new results of `root`, or return None."""
    move = find_move(root.results[0])
    if (
        move is None
        or (plans := NetworkSearch(network, move.lane_type).find_cheaper_plans()) is None
    ):
        return None
    replacements, as_llvm = (
        dict(zip(network.results, plans, strict=True)),
        has_llvm_op(network.results),
    )
    new_values = replace_by_plans(replacements, as_llvm, build, keep=root)
    # Any other result of the root is used only by moves that become dead.
    poison_emitter = PlanEmitter(as_llvm)
    return [
        new_values.get(old) or poison_emitter.emit_plan(plan_poison(old.type), build)
        for old in root.results
    ]


@rule(*_MOVES, when=is_end_of_chain)
def merge_moves(root: Operation, build: OpBuilder):
    """The same lanes are read directly from their sources, if that has a lower estimated cost."""
    used_results = [result for result in root.results if result.first_use is not None]
    return (
        _replace_network(root, Network(used_results, used_results), build) if used_results else None
    )


@rule(*_LANE_EXTRACTS, when=single_use(a) & satisfies("{} is elementwise", is_elementwise, a))
def scalarize_extract(root: Operation, build: OpBuilder):
    """One lane of an elementwise op is the op on that lane, which may need no moves."""
    return _replace_network(root, Network(list(root.results), list(root.results)), build)


def create_network_rule() -> Rule:
    """Return a `rebuild_network` rule with its own visited set, to search each network once."""
    searched: WeakSet[Operation] = WeakSet()

    @rule(*_MOVES)
    def rebuild_network(root: Operation, build: OpBuilder):
        """Results that share moves get the same lanes from new moves of a lower total cost."""
        if root in searched or (move := find_move(root.results[0])) is None:
            return None
        network = Network.from_value(root.results[0], move.lane_type)
        searched.update(member.op for member in network.members)
        return _replace_network(root, network, build) if len(network.results) > 1 else None

    return rebuild_network


LOCAL_RULES = RuleSet.of_module(globals())


def is_identity_except_undef(a: SSAValue, b: SSAValue, mask: Mask) -> bool:
    if not is_undef(b) or not has_fixed_width(a.type):
        return False
    width = get_vector_width(a.type)
    return is_identity_mask([lane if lane < width else POISON for lane in mask], width)


@rule(
    shufflevector(a, b, mask),
    when=satisfies(
        "{2} selects {0}, or lanes of the undef {1}", is_identity_except_undef, a, b, mask
    ),
)
def freeze_blend_with_undef(a: SSAValue):
    """An undef lane may hold any value except poison, so it may be that lane of `a`, frozen."""
    return Op(FreezeOp)(a)


_ARITHMETIC_RULES = CONSTANT_OPERAND_RULES + SINKING_RULES + BITCAST_RULES + REDUCTION_RULES
_MIXED_RULES = LOCAL_RULES + _ARITHMETIC_RULES
# The other rules cannot see through a freeze, so it comes last.
_FINAL_RULES = RuleSet([freeze_blend_with_undef])
RULES = _MIXED_RULES + _FINAL_RULES + RuleSet([create_network_rule()])


@dataclass(frozen=True)
class SimplifyShufflesPass(RulePass):
    """Remove and merge lane moves. Rules lower the cost or shorten a chain, so this terminates."""

    name = "vd-simplify-shuffles"

    def apply(self, ctx: Context, op: ModuleOp) -> None:
        self.apply_rules(LOCAL_RULES, op, all_rules=RULES)
        counts = self.apply_rules(RuleSet([create_network_rule()]), op, all_rules=RULES)
        names = {inner.name for inner in op.walk()}
        # The arithmetic rules each match a shuffle. Run earlier, they would break up networks.
        has_shuffle = vector.ShuffleOp.name in names or llvm.ShuffleVectorOp.name in names
        if has_shuffle and not counts:
            counts = self.apply_rules(_ARITHMETIC_RULES, op, all_rules=RULES)
        if counts:
            self.apply_rules(_MIXED_RULES if has_shuffle else LOCAL_RULES, op, all_rules=RULES)
        if llvm.ShuffleVectorOp.name in names:
            self.apply_rules(_FINAL_RULES, op, all_rules=RULES)
