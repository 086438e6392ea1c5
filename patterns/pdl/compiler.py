"""Compiles the match of each `pdl.pattern` to a term, and its rewrite to a list of steps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

from xdsl.context import Context
from xdsl.dialects import arith, pdl
from xdsl.dialects.builtin import FloatAttr, IntegerAttr, ModuleOp, UnregisteredOp
from xdsl.ir import Attribute, Operation, SSAValue
from xdsl.pattern_rewriter import PatternRewriter
from xdsl.utils.exceptions import ParseError

from vdialects.errors import InputError, UnsupportedError, format_location, format_single_line
from vdialects.upstream.parser import VdParser
from vdialects.upstream.verifier import verify_module

from ..builder import OpBuilder
from ..engine import Rule, RuleError, RuleSet, Term, Variable, const
from ..engine.declarations import get_result_count
from ..engine.emit import create_builder_before
from ..engine.terms import Constant, Exact
from ..engine.validation import RESERVED_NAMES, find_pattern_errors
from .rewrites import Rewrite, find_op_class, get_constant

_LEAF_OPS = (pdl.OperandOp, pdl.AttributeOp, pdl.TypeOp, pdl.ResultOp)
_SUPPORTED_OPS = (*_LEAF_OPS, pdl.OperationOp, pdl.RewriteOp, pdl.ReplaceOp, pdl.EraseOp)
_MAX_MATCHED_OPS = 41


@dataclass(frozen=True, eq=False)
class PDLRule(Rule):
    """A compiled `pdl.pattern`. Its function returns the captures, which the rewrite then uses."""

    source_name: str
    """The name of the file that holds the pattern."""
    rewrite: Rewrite
    """The steps of the pattern's `pdl.rewrite`."""
    generalized: Rule | None
    """The rule for the prover, which ignores the widths of attributes and so matches no less."""

    @property
    def module(self) -> str:
        """The name of the file that holds the pattern."""
        return self.source_name

    def replace_root(
        self,
        matched: Sequence[Operation],
        result: Any,
        rewriter: PatternRewriter,
        build: OpBuilder | None,
    ) -> None:
        """Run the pattern's `pdl.rewrite` on the `matched` ops, with the captures `result`."""
        build = build or create_builder_before(matched[0], rewriter)
        try:
            self.rewrite.run_steps(matched, result, rewriter, build)
        except (ValueError, IndexError) as error:
            cause = format_single_line(error)
            raise RuleError.from_op(matched[0], f"rule {self.name} failed: {cause}") from None


class _UnsupportedPatternError(Exception):
    pass


class _TermCompiler:
    """Converts the ops that define a pattern's root to a term."""

    def __init__(self, ctx: Context, is_exact: bool) -> None:
        self.ctx, self.is_exact = ctx, is_exact
        self.variables: dict[SSAValue, Variable] = {}
        self.terms: dict[SSAValue, Term] = {}
        self.results: dict[tuple[SSAValue, int], Variable] = {}
        self.op_indices: dict[SSAValue, int] = {}
        """The index of each `pdl.operation` among the matched ops."""
        self.op_count = 0
        self.names = set[str](RESERVED_NAMES)

    def _create_variable(self, value: SSAValue) -> Variable:
        name = value.name_hint or "v"
        while name in self.names:
            name = f"{name}{len(self.names)}"
        self.names.add(name)
        return Variable(name)

    def _get_variable(self, value: SSAValue) -> Variable:
        if value not in self.variables:
            self.variables[value] = self._create_variable(value)
        return self.variables[value]

    def _compile_leaf(self, value: SSAValue | None) -> Any:
        """Return the constant or the variable for a `pdl.type` or a `pdl.attribute`."""
        if value is None:
            return None
        constant = get_constant(value)
        return self._get_variable(value) if constant is None else constant

    def compile_op(self, value: SSAValue) -> Term:
        if value in self.terms:  # Another result of the op: the matcher visits the op again.
            self.op_count += len(list(self.terms[value].walk_terms()))
        else:
            self.op_indices[value] = self.op_count
            self.op_count += 1
        if self.op_count > _MAX_MATCHED_OPS:
            raise _UnsupportedPatternError(f"it matches more than {_MAX_MATCHED_OPS} ops")
        if value not in self.terms:
            self.terms[value] = self._create_term(cast(pdl.OperationOp, value.owner))
        return self.terms[value]

    def _create_term(self, op: pdl.OperationOp) -> Term:
        cls = find_op_class(op, self.ctx)
        if issubclass(cls, UnregisteredOp):
            raise _UnsupportedPatternError(f"it matches {op.opName}, which is not registered")
        operands = tuple(map(self._compile_operand, op.operand_values))
        properties: dict[str, Any] = {}
        for name, value in zip(op.attributeValueNames, op.attribute_values, strict=True):
            leaf, type = self._compile_leaf(value), cast(pdl.AttributeOp, value.owner).value_type
            properties[name.data] = Exact(leaf, self._compile_leaf(type)) if self.is_exact else leaf
        types: Any = tuple(map(self._compile_leaf, op.type_values))
        if get_result_count(cls) == len(types) <= 1:
            types = types[0] if types else None
        return Term(cls, operands, properties, types, commutative=False)

    def _compile_operand(self, value: SSAValue) -> Any:
        if isinstance(op := value.owner, pdl.OperandOp):
            return self._get_variable(value).of_type(self._compile_leaf(op.value_type))
        assert isinstance(op, pdl.ResultOp)
        if not self.is_exact and (constant := self._compile_constant(op)) is not None:
            return constant
        key = (op.parent_, op.index.value.data)
        if key in self.results:
            return self.results[key]
        self.results[key] = self._create_variable(value)
        return self.compile_op(op.parent_).result(key[1]).named(self.results[key])

    def _compile_constant(self, result: pdl.ResultOp) -> Constant | None:
        """Return the pattern for any constant with the number of a matched `arith.constant`."""
        op = cast(pdl.OperationOp, result.parent_.owner)
        if (
            find_op_class(op, self.ctx).name != arith.ConstantOp.name
            or [name.data for name in op.attributeValueNames] not in ([], ["value"])
            or len(op.type_values) != 1
            or not all(isinstance(use.operation, pdl.ResultOp) for use in op.op.uses)
        ):
            return None
        number = self._compile_leaf([*op.attribute_values, op.op][0])
        type = self._compile_leaf(op.type_values[0])
        if isinstance(number, Variable):
            return const(number, type)
        is_scalar = isinstance(number, IntegerAttr | FloatAttr)
        return const(number.value.data, type) if is_scalar else None


def _check_pattern(pattern: pdl.PatternOp, rewrite: pdl.RewriteOp) -> SSAValue:
    """Return the root of `pattern`, or raise an error if it uses what cannot be compiled."""
    for op in pattern.body.walk():
        if not isinstance(op, _SUPPORTED_OPS):
            raise _UnsupportedPatternError(f"{op.name} is not supported")
        if isinstance(op, pdl.OperationOp) and op.opName is None:
            raise _UnsupportedPatternError("a pdl.operation has no op name")
    if rewrite.root is None or rewrite.name_ is not None:
        raise _UnsupportedPatternError("its pdl.rewrite needs a root and a body")
    if not any(isinstance(op, pdl.ReplaceOp | pdl.EraseOp) for op in rewrite.body.walk()):
        raise _UnsupportedPatternError("it replaces and erases no op, so it would fire forever")
    return rewrite.root


def _compile_pattern(
    pattern: pdl.PatternOp, ctx: Context, name: str, source_name: str, is_exact: bool = True
) -> PDLRule:
    rewrite_op = cast(pdl.RewriteOp, pattern.body.block.last_op)
    compiler = _TermCompiler(ctx, is_exact)
    term = compiler.compile_op(_check_pattern(pattern, rewrite_op))
    generalized = None
    if is_exact:
        ops = (op for op in pattern.body.ops if isinstance(op, pdl.OperationOp))
        if any(op.op not in compiler.op_indices for op in ops):
            raise _UnsupportedPatternError("it matches an op that the root does not depend on")
        if error_message := next(find_pattern_errors(term), None):
            raise _UnsupportedPatternError(error_message)
        with suppress(LookupError):  # The rewrite needs the type of an attribute.
            generalized = _compile_pattern(pattern, ctx, name, source_name, is_exact=False)
    rewrite = Rewrite(rewrite_op, ctx, compiler.variables, compiler.op_indices)
    parameters = tuple(compiler.variables[value].name for value in rewrite.captured_values)
    reason = f"the pdl.pattern at {format_location(pattern)}"
    # As under `apply-pdl`, patterns are tried in their order, whatever their benefit.
    return PDLRule(
        name, reason, (term,), None, _get_captures, parameters, 0, source_name, rewrite, generalized
    )


def _get_captures(*captures: Attribute | SSAValue) -> tuple[Attribute | SSAValue, ...]:
    return captures


def compile_pdl(module: Operation, ctx: Context, source_name: str = "pdl") -> RuleSet:
    """Return a rule for each `pdl.pattern` in `module`, whose op names `ctx` resolves.

    A rule has its pattern's symbol name, or else `pattern_<n>`, counted from 1. Raises
    `UnsupportedError` for a pattern that cannot be compiled.
    """
    rules: list[Rule] = []
    for pattern in (op for op in module.walk() if isinstance(op, pdl.PatternOp)):
        name = pattern.sym_name.data if pattern.sym_name else f"pattern_{len(rules) + 1}"
        try:
            rules.append(_compile_pattern(pattern, ctx, name, source_name))
        except (_UnsupportedPatternError, LookupError) as error:
            raise UnsupportedError.from_op(pattern, f"cannot compile {name}: {error}") from None
    return RuleSet(rules)


def load_pdl_file(path: str | Path, ctx: Context) -> RuleSet:
    """Parse and verify the PDL file at `path` with the dialects of `ctx`, and compile it."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
        module: ModuleOp = VdParser(ctx, text, str(path)).parse_module()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeError as error:
        raise InputError(f"{path}: {error}") from None
    except ParseError as error:
        raise InputError(f"{error.span.get_location()}: {format_single_line(error.msg)}") from None
    verify_module(module)
    return compile_pdl(module, ctx, str(path))
