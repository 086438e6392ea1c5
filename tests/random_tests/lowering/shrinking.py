"""Makes a failing program smaller, in place."""

from contextlib import suppress

from .builder import is_numeric
from .elements import UndefinedError


def _list_blocks(program):
    return [program.body, *(block for s in program.body.walk() for block in s.blocks)]


def _remove_statements(program, removed):
    """Remove the statements `removed`, and each that needs a result of a removed one."""
    undefined = set()

    def is_removed(statement):
        for block in statement.blocks:
            filter_block(block)
        yielded = [value for block in statement.blocks for value in block.yielded]
        if statement in removed or not undefined.isdisjoint([*statement.operands, *yielded]):
            undefined.update(statement.results)
            return True
        return False

    def filter_block(block):
        block.statements = [s for s in block.statements if not is_removed(s)]

    filter_block(program.body)


def _remove_dead_values(program):
    """Remove unused values. An op with a region stays, since its body may store."""
    while True:
        used = program.body.collect_used_values()
        dead = [
            statement
            for statement in program.body.walk()
            if statement.results and used.isdisjoint(statement.results) and not statement.blocks
        ]
        if not dead:
            return
        _remove_statements(program, dead)


def _replace_with_loads(program, statement, builder):
    data, statements = program.interpret().data, list(program.body.statements)
    index = statements.index(statement)
    statements[index : index + 1] = [builder.make_load(v, data[v]) for v in statement.results]
    program.body.statements = statements


def _store_operands_instead(program, statement, builder):
    _remove_statements(program, [statement])
    program.body.statements += map(builder.make_store, filter(is_numeric, statement.operands))


def shrink_program(program, builder, is_failing):
    """Keep each edit after which `is_failing()` holds. `builder` is the one that made `program`."""

    def try_edit(edit, *arguments):
        saved = {block: block.statements for block in _list_blocks(program)}
        text = program.format_text()
        with suppress(UndefinedError):
            edit(program, *arguments)
            _remove_dead_values(program)
            program.interpret()
            if program.format_text() != text and is_failing():
                return True
        for block, statements in saved.items():
            block.statements = statements
        return False

    def remove_by_halves(statements):
        if statements and not try_edit(_remove_statements, statements) and len(statements) > 1:
            remove_by_halves(statements[len(statements) // 2 :])
            remove_by_halves(statements[: len(statements) // 2])

    def remove_effects():
        remove_by_halves([s for s in program.body.walk() if s.blocks or not s.results])

    remove_effects()
    for statement in reversed(program.body.statements):
        is_computed = statement.operands and statement.results
        if is_computed and all(map(is_numeric, statement.results)):
            for edit in (_replace_with_loads, _store_operands_instead):
                if statement in program.body.statements:
                    try_edit(edit, statement, builder)
    remove_effects()
