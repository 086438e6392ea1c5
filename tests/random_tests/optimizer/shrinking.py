"""Reduces a failing program to one from which no single part can be removed."""

from dataclasses import fields, replace

from .ranges import InvalidProgramError, compute_layout
from .syntax import DIVISIONS, SHIFTS, Call, Expr, For, If, Result, Statement, Store, constant


def _simplify_expr(expr):
    yield from (operand for operand in expr.operands if operand.type == expr.type)
    if expr.operands and not expr.type.startswith("vector"):
        yield constant(1, expr.type)
    # The second operand of these is what keeps them defined.
    count = 1 if expr.op in (*DIVISIONS, *SHIFTS, "mod") else len(expr.operands)
    for operands in _simplify_node(expr.operands[:count]):
        yield replace(expr, operands=operands + expr.operands[count:])


def _simplify_node(node):
    """Yield each way to remove one part of `node`, the larger parts first."""
    if isinstance(node, Expr):
        yield from _simplify_expr(node)
    elif isinstance(node, tuple):
        for index, part in enumerate(node):
            before, after = node[:index], node[index + 1 :]
            if isinstance(part, Statement | Result):
                yield before + after
            if isinstance(part, For | If | Call):
                yield before + part.body + after
        for index, part in enumerate(node):
            yield from (
                (*node[:index], simpler, *node[index + 1 :]) for simpler in _simplify_node(part)
            )
    elif isinstance(node, Statement | Result):
        for field in fields(node):
            for simpler in _simplify_node(getattr(node, field.name)):
                candidate = replace(node, **{field.name: simpler})
                if not isinstance(candidate, Store) or _has_same_array(candidate, node):
                    yield candidate


def _has_same_array(store, original):
    return store.target.attribute == original.target.attribute


def _is_valid(program):
    try:
        compute_layout(program)
    except InvalidProgramError:
        return False
    return True


def shrink_program(program, is_failing):
    while True:
        candidates = (replace(program, body=body) for body in _simplify_node(program.body))
        if (smaller := next(filter(is_failing, filter(_is_valid, candidates)), None)) is None:
            return program
        program = smaller
