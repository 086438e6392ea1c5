"""Translates the functions of the run-time library from Python to the LLVM dialect."""

import ast
import builtins
import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from xdsl.dialects import llvm
from xdsl.dialects.builtin import ArrayAttr, ModuleOp, StringAttr, i1, i8, i32, i64
from xdsl.ir import Attribute, Block, Operation, Region, SSAValue
from xdsl.rewriter import InsertPoint

from vdialects.upstream.llvm.memory import ATOMIC_RMW_KINDS, ORDERINGS, AtomicRMWOp

from ..builder import OpBuilder
from ..llvm_builder.declarations import declare_library_function
from ..llvm_builder.global_data import build_address, build_string_pointer
from ..llvm_builder.ops import build_constant, build_intrinsic_call
from ..llvm_builder.symbols import RUNTIME_PREFIX
from ..llvm_builder.types import POINTER
from .library import driver, language
from .library.language import EXTERNAL_SYMBOLS, FIELD_INDICES, WORD_BYTES, Global, Parameter

LIBRARY_PREFIX = f"{RUNTIME_PREFIX}gpu."

_C_TYPES: dict[object, Attribute] = {language.Pointer: POINTER, language.Int32: i32, int: i64}
_BINARY_OPS: dict[type[ast.operator], type[Operation]] = {
    ast.Add: llvm.AddOp,
    ast.Sub: llvm.SubOp,
    ast.Mult: llvm.MulOp,
    ast.FloorDiv: llvm.SDivOp,  # This and the remainder round towards zero, as in C.
    ast.Mod: llvm.SRemOp,
    ast.BitAnd: llvm.AndOp,
    ast.BitOr: llvm.OrOp,
}
_PREDICATES: dict[type[ast.cmpop], str] = {
    ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "slt", ast.LtE: "sle", ast.Gt: "sgt", ast.GtE: "sge",
}  # fmt: skip
_PREDICATE_NAMES = [flag.value for flag in llvm.ICmpPredicateFlag]


def get_symbol(function: Callable[..., object]) -> str:
    """Return the name that `function` has in a program."""
    return f"{LIBRARY_PREFIX}{function.__module__.rpartition('.')[2]}.{function.__name__}"


def returns_value(function: Callable[..., object]) -> bool:
    return function.__annotations__["return"] is not None


def add_variable(module: ModuleOp, name: str, word_count: int) -> None:
    """Add a global of `word_count` zeros to `module`."""
    type, build = (
        llvm.LLVMArrayType(word_count, i64),
        OpBuilder.at(InsertPoint.at_end(block := Block())),
    )
    build.op(llvm.ReturnOp, [build(llvm.ZeroOp, type=type)])
    module.body.block.add_op(
        llvm.GlobalOp(type, name, "internal", alignment=64, body=Region(block))
    )


def _find_key(keywords: Mapping[int, str], keyword: str) -> int:
    return next(key for key, value in keywords.items() if value == keyword)


@cache
def _parse_definitions(path: str) -> dict[str, ast.FunctionDef]:
    statements = ast.parse(Path(path).read_bytes()).body
    return {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}


class LibraryLinker:
    """Adds library functions to `module`. A `parameters` value is a number, or a symbol's name."""

    def __init__(
        self,
        module: ModuleOp,
        implementation: ModuleType,
        parameters: Mapping[Parameter, int | str],
    ) -> None:
        self.module, self.implementation, self.parameters = module, implementation, parameters
        self._symbols: set[str] = set()
        self._functions: dict[str, llvm.FuncOp] = {}

    def link_function(self, function: Callable[..., object]) -> str:
        """Define `function` and all that it calls, and return its symbol."""
        if function.__module__ == driver.__name__:
            function = getattr(self.implementation, function.__name__)
        if (symbol := get_symbol(function)) not in self._symbols:
            self._symbols.add(symbol)
            assert isinstance(function, FunctionType)
            self._functions[symbol] = _FunctionTranslator(self, function).translate_function()
            self.module.body.block.add_op(self._functions[symbol])
        return symbol

    def export_function(self, function: Callable[..., object]) -> None:
        self._functions[self.link_function(function)].linkage = llvm.LinkageAttr("external")

    def link_variable(self, variable: Global) -> str:
        if (symbol := LIBRARY_PREFIX + variable.name) not in self._symbols:
            self._symbols.add(symbol)
            add_variable(self.module, symbol, variable.word_count)
        return symbol


class _FunctionTranslator:
    """A variable that is assigned once is an SSA value, and any other a stack slot."""

    def __init__(self, linker: LibraryLinker, function: FunctionType) -> None:
        self.linker, self.function = linker, function
        self.node = _parse_definitions(inspect.getfile(function))[function.__name__]
        names = [argument.arg for argument in self.node.args.args]
        self.entry = Block(arg_types=[i64] * len(names))
        self.region = Region(self.entry)
        self.build_entry = self.build = OpBuilder.at(InsertPoint.at_end(self.entry))
        self.constants: dict[int, SSAValue] = {}
        self.values: dict[str, SSAValue] = {}
        self.loops: list[tuple[Block, Block]] = []
        """The targets of `continue` and `break` in each enclosing loop."""
        stored = (n for n in ast.walk(self.node) if isinstance(n, ast.Name))
        self.assignment_counts = Counter(
            names + [n.id for n in stored if isinstance(n.ctx, ast.Store)]
        )
        self.slots = {
            name: self._allocate_slot(1)
            for name, count in self.assignment_counts.items()
            if count > 1
        }
        for name, argument in zip(names, self.entry.args, strict=True):
            self._assign_value(ast.Name(name), argument)

    def translate_function(self) -> llvm.FuncOp:
        has_result = returns_value(self.function)
        self._enter_block(first := Block())
        self._translate_statements(self.node.body)
        self.build.op(llvm.UnreachableOp if has_result else llvm.ReturnOp)
        self.build_entry.insert(llvm.BrOp(first))
        type = llvm.LLVMFunctionType(self.entry.arg_types, i64 if has_result else None)
        linkage = llvm.LinkageAttr("internal")
        function = llvm.FuncOp(get_symbol(self.function), type, linkage, body=self.region)
        function.passthrough = ArrayAttr(map(StringAttr, ("noinline", "optsize")))
        return function

    def _get_constant(self, number: int) -> SSAValue:
        if number not in self.constants:
            self.constants[number] = build_constant(number, self.build_entry)
        return self.constants[number]

    def _allocate_slot(self, word_count: int) -> SSAValue:
        count = self._get_constant(word_count)
        return self.build_entry(llvm.AllocaOp, count, type=POINTER, elem_type=i64)

    def _enter_block(self, block: Block) -> None:
        self.region.add_block(block)
        self.build = self.build.into(block)

    def _jump_and_enter(self, target: Block, following: Block, *operands: SSAValue) -> None:
        self.build.insert(llvm.BrOp(target, *operands))
        self._enter_block(following)

    def _compare_words(self, predicate: str, lhs: SSAValue, rhs: SSAValue) -> SSAValue:
        return self.build(
            llvm.ICmpOp, lhs, rhs, type=i1, predicate=_PREDICATE_NAMES.index(predicate)
        )

    def _convert_value(self, value: SSAValue, type: Attribute) -> SSAValue:
        """Convert a word to the C type `type`, or a value of a C type to a word."""
        if value.type == type:
            return value
        casts = (llvm.IntToPtrOp, llvm.TruncOp) if type != i64 else (llvm.PtrToIntOp, llvm.SExtOp)
        return self.build(casts[POINTER not in (type, value.type)], value, type=type)

    def _translate_statements(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            self._translate_statement(statement)

    def _translate_statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case ast.Expr(call):
                self._translate_expression(call)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(expressions)):
                values = list(map(self._translate_expression, expressions))
                for target, value in zip(targets, values, strict=True):
                    self._assign_value(target, value)
            case ast.Assign([target], expression):
                self._assign_value(target, self._translate_expression(expression))
            case ast.AugAssign(target, operator, expression):
                value = self._translate_expression(ast.BinOp(target, operator, expression))
                self._assign_value(target, value)
            case ast.Return(expression):
                operands = [self._translate_expression(expression)] if expression else []
                self.build.op(llvm.ReturnOp, operands)
                self._enter_block(Block())
            case ast.Break() | ast.Continue():
                self._jump_and_enter(self.loops[-1][isinstance(statement, ast.Break)], Block())
            case ast.If(test, then_statements, else_statements):
                then_block, end = Block(), Block()
                else_block = Block() if else_statements else end
                self._translate_branch(test, then_block, else_block)
                self._enter_block(then_block)
                self._translate_statements(then_statements)
                self._jump_and_enter(end, else_block)
                if else_statements:
                    self._translate_statements(else_statements)
                    self._jump_and_enter(end, end)
            case ast.While(test, statements, []):
                header, body, end = Block(), Block(), Block()
                self._jump_and_enter(header, header)
                self._translate_branch(test, body, end)
                self._enter_block(body)
                self._translate_loop_body(statements, header, end)
                self._jump_and_enter(header, end)
            case ast.For(target, ast.Call(ast.Name("range"), [stop]), statements, []):
                header, body, latch, end = Block(arg_types=[i64]), Block(), Block(), Block()
                limit, index = self._translate_expression(stop), header.args[0]
                self._jump_and_enter(header, header, self._get_constant(0))
                is_inside = self._compare_words("slt", index, limit)
                self.build.insert(llvm.CondBrOp(is_inside, body, (), end, ()))
                self._enter_block(body)
                self._assign_value(target, index)
                self._translate_loop_body(statements, latch, end)
                self._jump_and_enter(latch, latch)
                self._jump_and_enter(
                    header, end, self.build(llvm.AddOp, index, self._get_constant(1))
                )
            case _:
                raise NotImplementedError(ast.unparse(statement))

    def _translate_loop_body(
        self, statements: Sequence[ast.stmt], latch: Block, end: Block
    ) -> None:
        self.loops.append((latch, end))
        self._translate_statements(statements)
        self.loops.pop()

    def _translate_branch(self, test: ast.expr, if_true: Block, if_false: Block) -> None:
        match test:
            case ast.UnaryOp(ast.Not(), operand):
                self._translate_branch(operand, if_false, if_true)
            case ast.BoolOp(operator, [*leading, last]):
                for operand in leading:
                    following, is_and = Block(), isinstance(operator, ast.And)
                    self._translate_branch(
                        operand, *((following, if_false) if is_and else (if_true, following))
                    )
                    self._enter_block(following)
                self._translate_branch(last, if_true, if_false)
            case _:
                condition = self._translate_condition(test)
                self.build.insert(llvm.CondBrOp(condition, if_true, (), if_false, ()))

    def _translate_condition(self, test: ast.expr) -> SSAValue:
        match test:
            case ast.Compare(left, [operator], [right]):
                operands = self._translate_expression(left), self._translate_expression(right)
                return self._compare_words(_PREDICATES[type(operator)], *operands)
            case ast.UnaryOp(ast.Not(), operand):
                return self._compare_words(
                    "eq", self._translate_expression(operand), self._get_constant(0)
                )
            case _:
                return self._compare_words(
                    "ne", self._translate_expression(test), self._get_constant(0)
                )

    def _translate_address(self, node: ast.expr) -> SSAValue:
        """Return the pointer to a field of a record, or to an element of an array."""
        assert isinstance(node, ast.Attribute | ast.Subscript), ast.unparse(node)
        index = (
            ast.Constant(FIELD_INDICES[node.attr])
            if isinstance(node, ast.Attribute)
            else node.slice
        )
        offset = ast.BinOp(index, ast.Mult(), ast.Constant(WORD_BYTES))
        address = (
            node.value
            if self._evaluate_statically(offset) == 0
            else ast.BinOp(node.value, ast.Add(), offset)
        )
        return self._convert_value(self._translate_expression(address), POINTER)

    def _assign_value(self, target: ast.expr, value: SSAValue) -> None:
        if not isinstance(target, ast.Name):
            self.build.op(llvm.StoreOp, [value, self._translate_address(target)])
        elif target.id in self.slots:
            self.build.op(llvm.StoreOp, [value, self.slots[target.id]])
        else:
            self.values[target.id] = value

    def _evaluate_statically(self, node: ast.expr) -> Any:
        """Return the Python value of `node`, or None if it depends on the running program."""
        match node:
            case ast.Constant(value):
                return value
            case ast.Name(name) if name not in self.assignment_counts:
                return self.function.__globals__.get(name, getattr(builtins, name, None))
            case ast.Attribute(owner, name) if (
                value := self._evaluate_statically(owner)
            ) is not None:
                return getattr(value, name)
            case ast.BinOp(left, ast.Mult(), right):
                factors = self._evaluate_statically(left), self._evaluate_statically(right)
                return None if None in factors else factors[0] * factors[1]
            case _:
                return None

    def _translate_expression(self, node: ast.expr) -> SSAValue:
        if isinstance(static := self._evaluate_statically(node), int):
            return self._get_constant(static)
        if isinstance(static, str):
            return self._convert_value(
                build_string_pointer(static, self.linker.module, self.build), i64
            )
        match node:
            case ast.Name(name) if name in self.slots:
                return self.build(llvm.LoadOp, self.slots[name], type=i64)
            case ast.Name(name):
                return self.values[name]
            case ast.Attribute() | ast.Subscript():
                return self.build(llvm.LoadOp, self._translate_address(node), type=i64)
            case ast.NamedExpr(target, expression):
                self._assign_value(target, value := self._translate_expression(expression))
                return value
            case ast.BinOp(left, operator, right):
                operands = self._translate_expression(left), self._translate_expression(right)
                return self.build(_BINARY_OPS[type(operator)], *operands)
            case ast.UnaryOp(ast.USub(), operand):
                return self.build(
                    llvm.SubOp, self._get_constant(0), self._translate_expression(operand)
                )
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return self.build(llvm.ZExtOp, self._translate_condition(node), type=i64)
            case ast.BoolOp(operator, [*leading, last]):
                end = Block(arg_types=[i64])
                for operand in leading:
                    value, following = self._translate_expression(operand), Block()
                    predicate = "eq" if isinstance(operator, ast.And) else "ne"
                    is_final = self._compare_words(predicate, value, self._get_constant(0))
                    self.build.insert(llvm.CondBrOp(is_final, end, [value], following, ()))
                    self._enter_block(following)
                self._jump_and_enter(end, end, self._translate_expression(last))
                return end.args[0]
            case ast.IfExp(test, if_true, if_false):
                then_block, else_block, end = Block(), Block(), Block(arg_types=[i64])
                self._translate_branch(test, then_block, else_block)
                self._enter_block(then_block)
                self._jump_and_enter(end, else_block, self._translate_expression(if_true))
                self._jump_and_enter(end, end, self._translate_expression(if_false))
                return end.args[0]
            case ast.Call(callee, arguments, []):
                return self._translate_call(self._evaluate_statically(callee), arguments)
            case _:
                raise NotImplementedError(ast.unparse(node))

    def _translate_symbol(self, symbol: Any) -> SSAValue:
        if isinstance(symbol, Parameter):
            value = self.linker.parameters[symbol]
        elif isinstance(symbol, Global):
            value = self.linker.link_variable(symbol)
        else:
            value = self.linker.link_function(symbol)
        if isinstance(value, int):
            return self._get_constant(value)
        return self._convert_value(build_address(value, self.build), i64)

    def _translate_call(self, callee: Any, arguments: Sequence[ast.expr]) -> SSAValue:
        """Return the result of the call, or 0 if it has none."""
        if callee is language.get_value:
            return self._translate_symbol(self._evaluate_statically(arguments[0]))
        if callee is language.allocate_words:
            slot = self._allocate_slot(count := self._evaluate_statically(arguments[0]))
            zeros = self.build(llvm.ZeroOp, type=llvm.LLVMArrayType(count, i64))
            self.build.op(llvm.StoreOp, [zeros, slot])
            return self._convert_value(slot, i64)
        operands = list(map(self._translate_expression, arguments))
        build = self.build
        if isinstance(callee, type):  # A cast.
            return operands[0]
        if callee is abs:
            operands.append(build(llvm.SubOp, self._get_constant(0), *operands))
        if callee in (min, max, abs):
            return build_intrinsic_call("smin" if callee is min else "smax", operands, i64, build)[
                0
            ]
        if callee is language.load_byte:
            byte = build(llvm.LoadOp, self._convert_value(operands[0], POINTER), type=i8)
            return build(llvm.ZExtOp, byte, type=i64)
        if callee is language.increment_atomically:
            pointer, kind = (
                self._convert_value(operands[0], POINTER),
                _find_key(ATOMIC_RMW_KINDS, "add"),
            )
            one, ordering = self._get_constant(1), _find_key(ORDERINGS, "monotonic")
            return build(AtomicRMWOp, pointer, one, type=i64, bin_op=kind, ordering=ordering)
        if (symbol := EXTERNAL_SYMBOLS.get(callee)) is None:
            symbol, result_type = (
                self.linker.link_function(callee),
                i64 if returns_value(callee) else None,
            )
        else:
            *types, result_type = map(_C_TYPES.get, callee.__annotations__.values())
            operands = [
                self._convert_value(x, t or i64) for x, t in zip(operands, types, strict=True)
            ]
            if not symbol.startswith(RUNTIME_PREFIX):
                signature = llvm.LLVMFunctionType([x.type for x in operands], result_type)
                symbol = declare_library_function(symbol, signature, self.linker.module).sym_name
        results = build.insert(llvm.CallOp(symbol, *operands, return_type=result_type)).results
        return self._convert_value(results[0], i64) if results else self._get_constant(0)
