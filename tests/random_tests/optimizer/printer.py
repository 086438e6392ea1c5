"""Prints a random program as MLIR."""

import random
import re
import subprocess
from contextlib import contextmanager
from itertools import count

import numpy as np

from .early_exits import emit_exiting_loop
from .syntax import (
    Allocate,
    Call,
    Expr,
    For,
    Helper,
    If,
    Let,
    Store,
    collect_arrays,
    collect_leaves,
    constant,
    convert_value,
    get_bit_width,
    get_lane_count,
    is_float,
    select,
    variable,
    walk_nodes,
)

_CASTS = "index_cast index_castui extsi extui trunci extf truncf sitofp uitofp fptosi".split()
_CONVERSIONS = (*(f"arith.{name}" for name in _CASTS), "vector.broadcast", "vector.bitcast")
_NON_LLVM = re.compile(r"index|memref|\.call ")
_AFFINE_OPERATORS = {"addi": "+", "subi": "-"}
_AFFINE_SCALINGS = {"muli": "*", "floordivsi": "floordiv", "ceildivsi": "ceildiv", "mod": "mod"}
_AFFINE_CONSTRAINTS = {
    "sge": "{} - {} >= 0",
    "sgt": "{} - {} - 1 >= 0",
    "sle": "{1} - {0} >= 0",
    "slt": "{1} - {0} - 1 >= 0",
    "eq": "{} - {} == 0",
}


def collect_arguments(program):
    """Return the parameters and then the arrays that the program's function takes."""
    parameters = collect_leaves(program.body, "parameter")
    return (
        [x for x in parameters if x.attribute not in program.constant_parameters],
        [a for a in collect_arrays(program.body) if not (a.is_local or a.base)],
    )


def _format_constant(value, type):
    if type == "i1":
        return "arith.constant " + ("true" if value else "false")
    if is_float(type):
        byte_count = get_bit_width(type) // 8
        with np.errstate(over="ignore"):
            rounded = np.array(value, f"f{byte_count}")
        is_short = float(rounded) in np.arange(-8, 8, 0.5)
        value = float(rounded) if is_short else hex(rounded.view(f"u{byte_count}"))
    return f"arith.constant {value} : {type}"


def _lower_function(text, is_llvm):
    """Return the function `text` with blocks and branches, in the `llvm` dialect if `is_llvm`."""
    passes = ["--convert-scf-to-cf", *["--convert-to-llvm"] * is_llvm]
    command = ["mlir-opt-22", "--mlir-disable-threading", *passes]
    return "\n".join(subprocess.check_output(command, input=text, text=True).split("\n")[1:-3])


def _flatten(expr, op):
    return [x for part in expr.operands for x in _flatten(part, op)] if expr.op == op else [expr]


class Printer:
    def __init__(self, program, layout, name):
        self.program, self.layout, self.name = program, layout, name
        self.serial = count()
        self.helpers = []
        self.prologue, self.lines, self.depth = [], [], 1
        self.values = {}
        """The SSA name of each variable and each pure expression that is in scope."""
        self.hoisted = {}
        self.dimensions = [] if program.uses_affine else None
        """The counters of the enclosing `affine.for` loops. None where `affine` is not used."""
        self.can_hoist = True
        self.rng = random.Random(0)
        self.exact = {x for x in walk_nodes(program.body) if isinstance(x, Expr)} - layout.wrapping
        """The expressions that are known not to overflow."""

    def emit(self, text):
        self.lines.append("  " * self.depth + text)

    def define(self, text, result_count=1):
        name = f"%v{next(self.serial)}"
        self.emit(f"{name}{f':{result_count}' * (result_count > 1)} = {text}")
        return name

    @contextmanager
    def override(self, **attributes):
        saved = {name: getattr(self, name) for name in attributes}
        vars(self).update(attributes)
        yield
        vars(self).update(saved)

    def enter_region(self):
        return self.override(values=dict(self.values), depth=self.depth + 1)

    def format_type(self, array):
        shape = self.layout.shapes[0][array]
        sizes = [n if array.kind == "static" or array.is_local else "?" for n in shape]
        if array.row_length and array.kind != "strided":
            sizes[-1] = shape[-1]
        strides = ["?"] * array.rank
        if array.steps:
            strides[-1] = str(array.steps[-1])
        layout = f", strided<[{', '.join(strides)}], offset: ?>"
        if array.view_op == "reinterpret_cast":
            layout = f", strided<{list(array.steps)}, offset: {array.offsets[0]}>"
        elif array.view_op == "transpose":
            layout = ", strided<[1, ?]>"
        layout *= array.kind in ("strided", "view") and not array.view_op.endswith("_shape")
        return f"memref<{''.join(f'{n}x' for n in sizes)}{array.element_type}{layout}>"

    def format_affine(self, expr):
        """Return `expr` in the syntax of an affine map, or None."""
        if self.dimensions is None or expr.type != "index" or expr in self.layout.wrapping:
            return None
        if expr.op == "constant":
            return f"({expr.attribute})" if abs(expr.attribute) < 1 << 20 else None
        if expr.op == "parameter" or (expr.op == "variable" and expr.attribute in self.dimensions):
            return expr.attribute
        operator = _AFFINE_OPERATORS.get(expr.op)
        if expr.op in _AFFINE_SCALINGS and expr.operands[1].op == "constant":
            is_valid = expr.op == "muli" or expr.operands[1].attribute > 0
            operator = _AFFINE_SCALINGS[expr.op] if is_valid else None
        parts = [self.format_affine(operand) for operand in expr.operands] if operator else [None]
        return None if None in parts else f"({parts[0]} {operator} {parts[1]})"

    def format_map(self, exprs, template=None):
        """Return `exprs` as an applied affine map, or set if there is a `template`; or None."""
        parts = [self.format_affine(expr) for expr in exprs]
        if None in parts:
            return None
        groups = [collect_leaves(tuple(exprs), op) for op in ("variable", "parameter")]
        header = "({})[{}]".format(*(", ".join(x.attribute for x in group) for group in groups))
        operands = "({})[{}]".format(*(", ".join(map(self.emit_value, group)) for group in groups))
        if template:
            return f"affine_set<{header} : ({template.format(*parts)})>{operands}"
        return f"affine_map<{header} -> ({', '.join(parts)})>{operands}"

    def emit_address(self, access):
        """Return the dialect, and the text from the array on, of a load or a store."""
        array, is_vector = access.attribute, get_lane_count(access.type) > 1
        subscripts = [
            convert_value(subscript, "index") + shift
            for subscript, shift in zip(access.operands, self.layout.shifts[array], strict=True)
        ]
        maps = [self.format_map([subscript]) for subscript in subscripts]
        indices = [
            self.define(f"affine.apply {map}") if map else self.emit_value(subscript)
            for map, subscript in zip(maps, subscripts, strict=True)
        ]
        is_affine = self.dimensions is not None and all(maps)
        text = f"%{array.name}[{', '.join(indices)}] : {self.format_type(array)}"
        if is_vector:
            return "vector", f"{text}, {access.type}"
        return "affine" if is_affine else "memref", text

    def emit_value(self, expr):
        if expr.op == "parameter":
            return f"%{expr.attribute}"
        if (known := self.values.get(expr)) is not None:
            return known
        ops = {x.op for x in walk_nodes(expr) if isinstance(x, Expr)}
        is_hoisted = expr.op == "constant" or self.program.hoists_invariants
        if is_hoisted and self.can_hoist and ops.isdisjoint(("variable", "load")):
            with self.override(lines=self.prologue, values=self.hoisted, depth=1):
                if expr not in self.hoisted:
                    with self.override(can_hoist=False):
                        self.hoisted[expr] = self.emit_op(expr)
            return self.hoisted[expr]
        name = self.emit_op(expr)
        if "load" not in ops:
            self.values[expr] = name
        return name

    def emit_bound(self, *exprs):
        """Emit `exprs` once, and return variables that stand for them."""
        variables = [variable(f"t{next(self.serial)}", expr.type) for expr in exprs]
        self.values.update(zip(variables, map(self.emit_value, exprs), strict=True))
        return variables

    def emit_op(self, expr):
        match expr.op:
            case "constant":
                return self.define(_format_constant(expr.attribute, expr.type))
            case "load":
                return self.define("{}.load {}".format(*self.emit_address(expr)))
            case "if":
                condition, if_true, if_false = expr.operands
                return self.emit_branch(condition, ((), [if_true]), ((), [if_false]))[0]
            case "call":
                helper = expr.attribute or Helper()
                name = self.emit_call(helper.body, expr.operands, helper.form)
                if len(expr.operands) == 1:
                    return name
                op = "addf" if is_float(expr.type) else "addi"
                return self.define(f"arith.{op} {name}#0, {name}#1 : {expr.type}")
            case "mod":
                (remainder,) = self.emit_bound(Expr("remsi", expr.type, expr.operands))
                is_negative = remainder.compare("slt", 0)
                return self.emit_op(select(is_negative, remainder + expr.operands[1], remainder))
            case "guarded_division":
                dividend, divisor = self.emit_bound(*expr.operands)
                quotient = dividend.apply(expr.attribute, divisor)
                return self.emit_op(select(divisor.compare("sgt", 0), quotient, dividend, "if"))
            case "guarded_fptosi":
                (value,) = self.emit_bound(*expr.operands)
                fits = Expr("math.absf", value.type, (value,)).compare("olt", 30000)
                return self.emit_op(Expr("fptosi", expr.type, (select(fits, value, 0),)))
        op = expr.op if "." in expr.op else f"arith.{expr.op}"
        names = [self.emit_value(operand) for operand in expr.operands]
        operands, type = ", ".join(names), expr.operands[0].type
        if op in _CONVERSIONS:
            return self.define(f"{op} {operands} : {type} to {expr.type}")
        match op:
            case "arith.cmpi" | "arith.cmpf":
                return self.define(f"{op} {expr.attribute}, {operands} : {type}")
            case "arith.mului_extended" | "arith.mulsi_extended" | "arith.addui_extended":
                text = f"{op} {operands} : {type}" + ", i1" * ("add" in op)
                if text not in self.values:
                    self.values[text] = self.define(text, 2)
                return f"{self.values[text]}#{expr.attribute}"
            case "vector.shuffle":
                mask = list(expr.attribute)
                return self.define(f"{op} {operands} {mask} : {type}, {expr.operands[1].type}")
            case "vector.extract":
                return self.define(f"{op} {operands}[{expr.attribute}] : {expr.type} from {type}")
            case "vector.insert":
                return self.define(f"{op} {operands}[{expr.attribute}] : {type} into {expr.type}")
            case "vector.reduction":
                return self.define(f"{op} <{expr.attribute}>, {operands} : {type} into {expr.type}")
        return self.define(f"{op} {operands}{self.format_flags(expr)} : {expr.type}")

    def format_flags(self, expr):
        if expr.attribute:
            return f" fastmath<{expr.attribute}>"
        is_exact = expr.op in ("addi", "subi", "muli") and expr in self.exact
        return " overflow<nsw>" * (is_exact and self.rng.random() < self.program.nsw_probability)

    def emit_region(self, statements, yielded, terminator):
        with self.enter_region():
            self.emit_block(statements)
            if yielded:
                names = ", ".join(map(self.emit_value, yielded))
                self.emit(f"{terminator} {names} : {', '.join(x.type for x in yielded)}")

    def emit_header(self, header, types):
        """Start an op with regions, and return the names of its results."""
        if not types:
            self.emit(f"{header} {{")
            return []
        name = self.define(f"{header} -> ({', '.join(types)}) {{", len(types))
        return [name] if len(types) == 1 else [f"{name}#{k}" for k in range(len(types))]

    def emit_branch(self, condition, taken, skipped):
        """Emit a conditional. `taken` and `skipped` each hold statements and yielded values."""
        template = condition.op == "cmpi" and _AFFINE_CONSTRAINTS.get(condition.attribute)
        constraint = template and self.format_map(condition.operands, template)
        dialect = "affine" if constraint else "scf"
        header = f"{dialect}.if {constraint or self.emit_value(condition)}"
        results = self.emit_header(header, [value.type for value in taken[1]])
        self.emit_region(*taken, f"{dialect}.yield")
        if any(skipped):
            self.emit("} else {")
            self.emit_region(*skipped, f"{dialect}.yield")
        self.emit("}")
        return results

    def emit_loop(self, loop):
        name, type = loop.counter, loop.lower.type
        start = self.format_map(_flatten(loop.lower, "maxsi"))
        stop = self.format_map(_flatten(loop.upper, "minsi"))
        if is_affine := start and stop:
            header = f"affine.for %{name} = max {start} to min {stop} step {loop.step}"
        else:
            bounds = map(self.emit_value, (loop.lower, loop.upper, constant(loop.step, type)))
            header = "scf.for %{} = {} to {} step {}".format(name, *bounds)
        carried = {variable(r.name, r.first.type): f"%v{next(self.serial)}" for r in loop.results}
        if carried:
            pairs = zip(carried.values(), loop.results, strict=True)
            bindings = (f"{argument} = {self.emit_value(r.first)}" for argument, r in pairs)
            header += f" iter_args({', '.join(bindings)})"
        results = self.emit_header(header, [x.type for x in carried])
        if type != "index":
            self.lines[-1] = f"{self.lines[-1][:-1]}: {type} {{"
        with self.override(
            values=dict(self.values),
            dimensions=[*self.dimensions, name] if is_affine else self.dimensions,
        ):
            self.bind({variable(name, type): f"%{name}", **carried})
            terminator = "affine.yield" if is_affine else "scf.yield"
            self.emit_region(loop.body, [r.second for r in loop.results], terminator)
        self.emit("}")
        self.bind(dict(zip(carried, results, strict=True)))

    def bind(self, variables):
        """Give `variables` new values, and forget the expressions that used the old ones."""
        if not variables.keys().isdisjoint(self.values):
            self.values = {
                expr: name
                for expr, name in self.values.items()
                if variables.keys().isdisjoint(collect_leaves(expr, "variable"))
            }
        self.values.update(variables)

    def emit_call(self, statements, yielded, form="private"):
        """Move `statements` and `yielded` to a function in one of `HELPER_FORMS`, and call it."""
        code = (statements, yielded)
        free = [x for x in collect_leaves(code, "variable") if x in self.values]
        formal = {x: f"%v{next(self.serial)}" for x in free}
        local = [node.array for node in walk_nodes(code) if isinstance(node, Allocate)]
        shared = [(f"%{x.attribute}", x.type) for x in collect_leaves(code, "parameter")]
        shared += [
            (f"%{array.name}", self.format_type(array))
            for array in collect_arrays(code)
            if array not in local
        ]
        name, results = f"@{self.name}_{next(self.serial)}", ", ".join(x.type for x in yielded)
        arguments = [*((formal[x], x.type) for x in free), *shared]
        with self.override(lines=[], values=formal, depth=0, dimensions=None, can_hoist=False):
            signature = ", ".join(map(": ".join, arguments))
            header = (
                f"func.func{' private' * (form != 'public')} {name}({signature}) -> ({results})"
            )
            self.emit(f"{header}{' attributes {no_inline}' * ('no_inline' in form)} {{")
            self.emit_region(statements, yielded, "return")
            text = "\n".join([*self.lines, *["  return"] * (not yielded), "}"])
        is_llvm = form.startswith("llvm") and len(yielded) == 1 and not _NON_LLVM.search(text)
        if ".call " not in text and (is_llvm or form == "blocks"):
            text = _lower_function(text, is_llvm)
            if is_llvm and "no_inline" in form:  # MLIR's conversion drops it.
                text = text.replace("attributes {", "attributes {no_inline, ")
        self.helpers.append(text)
        operands = ", ".join([*(self.values[x] for x in free), *(name for name, _ in shared)])
        types = ", ".join(type for _, type in arguments)
        text = f"{'llvm' if is_llvm else 'func'}.call {name}({operands}) : ({types}) -> ({results})"
        return self.define(text, len(yielded)) if yielded else self.emit(text)

    def emit_allocation(self, array):
        self.emit(f"%{array.name} = memref.{array.kind}() : {self.format_type(array)}")
        shape, one = self.layout.shapes[0][array], self.emit_value(constant(1, array.element_type))
        counters = [f"%fill{axis}" for axis in range(array.rank)]
        loops = "".join(map("affine.for {} = 0 to {} {{ ".format, counters, shape, strict=True))
        address = f"%{array.name}[{', '.join(counters)}] : {self.format_type(array)}"
        self.emit(f"{loops}memref.store {one}, {address}{' }' * array.rank}")

    def emit_block(self, statements):
        for statement in statements:
            match statement:
                case Store(target, value):
                    name = self.emit_value(value)
                    dialect, address = self.emit_address(target)
                    self.emit(f"{dialect}.store {name}, {address}")
                case Let(name, value):
                    self.bind({variable(name, value.type): self.emit_value(value)})
                case Allocate(array):
                    self.emit_allocation(array)
                case Call(body):
                    self.emit_call(body, ())
                case For() if statement.exit:
                    emit_exiting_loop(self, statement)
                case For():
                    self.emit_loop(statement)
                case If(condition, body, else_body, results):
                    taken = body, [result.first for result in results]
                    skipped = else_body, [result.second for result in results]
                    variables = [variable(result.name, result.first.type) for result in results]
                    names = self.emit_branch(condition, taken, skipped)
                    self.bind(dict(zip(variables, names, strict=True)))
        for array in (s.array for s in statements if isinstance(s, Allocate)):
            if array.kind == "alloc":
                self.emit(f"memref.dealloc %{array.name} : {self.format_type(array)}")

    def emit_size(self, array, axis):
        size = variable(f"t{next(self.serial)}", "index")
        operands = f"%{array.name}, {self.emit_value(constant(axis, 'index'))}"
        self.values[size] = self.define(f"memref.dim {operands} : {self.format_type(array)}")
        return size

    def emit_view_operands(self, view):
        """Return the text between the source of `view` and its types."""
        match view.view_op:
            case "subview":
                offsets = [self.emit_value(constant(offset, "index")) for offset in view.offsets]
                sizes = [
                    self.emit_value((self.emit_size(view.base, k) - x).apply("ceildivsi", step))
                    for k, (x, step) in enumerate(zip(view.offsets, view.steps, strict=True))
                ]
                return f"[{', '.join(offsets)}] [{', '.join(sizes)}] {list(view.steps)}"
            case "reinterpret_cast":
                sizes = ", ".join([self.emit_value(self.emit_size(view.base, 0))] * view.rank)
                return f" to offset: {[*view.offsets]}, sizes: [{sizes}], strides: {[*view.steps]}"
            case "expand_shape":
                length = self.layout.shapes[0][view][1]
                row_count = self.emit_value(self.emit_size(view.base, 0).apply("divsi", length))
                return f" [[0, 1]] output_shape [{row_count}, {length}]"
        return {"collapse_shape": " [[0, 1]]", "transpose": " (i, j) -> (j, i)"}.get(
            view.view_op, ""
        )

    def emit_view(self, view):
        keyword = "into" if view.view_op.endswith("_shape") else "to"
        types = f"{self.format_type(view.base)} {keyword} {self.format_type(view)}"
        operands = f"%{view.base.name}{self.emit_view_operands(view)}"
        self.emit(f"%{view.name} = memref.{view.view_op} {operands} : {types}")

    def format_module(self):
        program = self.program
        parameters, arrays = collect_arguments(program)
        for x in collect_leaves(program.body, "parameter"):
            if x not in parameters:
                value = _format_constant(program.calls[0][x.attribute], x.type)
                self.prologue.append(f"  %{x.attribute} = {value}")
        for view in (array for array in collect_arrays(program.body) if array.base):
            self.emit_view(view)
        self.emit_block(program.body)
        arguments = [f"%{x.attribute}: {x.type}" for x in parameters]
        arguments += [f"%{array.name}: {self.format_type(array)}" for array in arrays]
        header = f"func.func @{self.name}({', '.join(arguments)})"
        header += " attributes {llvm.emit_c_interface} {"
        return "\n".join([*self.helpers, header, *self.prologue, *self.lines, "  return", "}", ""])
