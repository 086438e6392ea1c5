"""The data flow of a statement, in which each result of an `scf.if` counts as a select."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from functools import cache

from xdsl.dialects import arith, scf
from xdsl.ir import Operation, OpResult, SSAValue

from vdialects import polly

from ...analysis.op_costs import get_op_cost
from ...analysis.user_ops import is_user_op

type Node = SSAValue | polly.StoreOp
type Choice = tuple[SSAValue, SSAValue, SSAValue]
"""A condition, and the values for true and for false."""


def get_op(node: Node) -> Operation:
    op = node if isinstance(node, Operation) else node.owner
    assert isinstance(op, Operation)
    return op


def get_guards(op: Operation) -> list[tuple[SSAValue, bool]]:
    """Return the condition of each `scf.if` around `op` with the side of `op`, outermost first."""
    if not isinstance(branch := op.parent_op(), scf.IfOp):
        return []
    return [*get_guards(branch), (branch.cond, op.parent_region() is branch.true_region)]


class StatementGraph:
    def __init__(self, statement: polly.StatementOp) -> None:
        self.statement = statement
        self.nodes: dict[Node, None] = {}
        """In program order."""
        self.accesses: list[polly.AccessOp] = []
        self._earlier_store_counts: dict[Operation, int] = {}
        store_counts = Counter[SSAValue]()
        for op in statement.body.walk(region_first=True):
            self.nodes |= dict.fromkeys([op] if isinstance(op, polly.StoreOp) else op.results)
            if isinstance(op, polly.AccessOp):
                self.accesses.append(op)
                self._earlier_store_counts[op] = store_counts[op.array]
                store_counts[op.array] += isinstance(op, polly.StoreOp)
        self.written_arrays = {array for array, count in store_counts.items() if count}
        self.get_inputs = cache(self._collect_inputs)
        self.get_number = cache(self._compute_number)
        self._numbers: dict[Hashable, int] = {}

    def find_op(self, value: SSAValue) -> Operation | None:
        """Return the op that defines `value`, if it is in the statement."""
        return get_op(value) if value in self.nodes else None

    def find_choice(self, value: SSAValue) -> Choice | None:
        if isinstance(op := self.find_op(value), arith.SelectOp):
            return op.cond, op.lhs, op.rhs
        if not isinstance(op, scf.IfOp) or not isinstance(value, OpResult):
            return None
        terminators = (region.block.last_op for region in op.regions)
        if_true, if_false = (end.operands[value.index] for end in terminators if end)
        return op.cond, if_true, if_false

    def _collect_inputs(self, node: Node) -> list[SSAValue]:
        """Return the nodes that `node` needs. Only an op that cannot be speculated needs guards."""
        op = get_op(node)
        inputs = list((isinstance(node, SSAValue) and self.find_choice(node)) or op.operands)
        if isinstance(op, polly.AccessOp) or get_op_cost(op).can_trap:
            inputs += (condition for condition, _ in get_guards(op))
        return [value for value in inputs if value in self.nodes]

    def _compute_number(self, value: SSAValue) -> int:
        """Number `value`. Values with one number are equal wherever both are defined."""
        key: Hashable = value
        # Attributes compare the two zeros as equal, and equal constants are already merged.
        op = self.find_op(value)
        if op and not isinstance(op, scf.IfOp | arith.ConstantOp) and not is_user_op(op):
            operands = map(self.get_number, op.operands)
            version = self._earlier_store_counts.get(op)
            key = (op.name, value.type, version, *op.properties.items(), *operands)
        return self._numbers.setdefault(key, len(self._numbers))

    def is_speculable_load(self, op: Operation) -> bool:
        """Return whether every instance loads the value of `op` anyway, outside all branches."""
        others = (x for x in self.accesses if isinstance(x, polly.LoadOp) and not get_guards(x))
        return (
            isinstance(op, polly.LoadOp)
            and not op.indirect
            and any(self.get_number(other.result) == self.get_number(op.result) for other in others)
        )

    def collect_users(self, roots: Iterable[Node]) -> set[Node]:
        """Return `roots` and all nodes that are computed from them."""
        users = set(roots)
        for node in self.nodes:
            if not users.isdisjoint(self.get_inputs(node)):
                users.add(node)
        return users

    def collect_slice(
        self, roots: Iterable[Node], can_include: Callable[[Node], bool] = lambda _: True
    ) -> set[Node]:
        """Return `roots` and the nodes that they need, as far as `can_include` accepts them."""
        needed = set(roots)
        for node in reversed(self.nodes):
            if node in needed:
                needed.update(filter(can_include, self.get_inputs(node)))
        return needed

    def sort_nodes(self, nodes: Collection[Node]) -> Iterator[Node]:
        return (node for node in self.nodes if node in nodes)
