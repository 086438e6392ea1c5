"""Prints a random program as a C front end would: with allocas and `scf.while` loops."""

import random
from dataclasses import replace

from .printer import Printer
from .syntax import Result, constant, get_bit_width, is_integer, variable


class _SpellingPrinter(Printer):
    def __init__(self, program, layout, name):
        super().__init__(program, layout, name)
        self.spelling_rng = random.Random(program.spelling_seed)
        self.choose = self.spelling_rng.choice

    def emit_alloca(self, type):
        """Return the address of a new scalar, in the entry block or at this point."""
        size, subscript = self.choose([("", None), ("", None), ("1x", 0), ("3x", 2)])
        lines = self.choose([self.prologue, self.lines]) if self.can_hoist else self.lines
        with self.override(lines=lines):
            name = self.define(f"memref.alloca() : memref<{size}{type}>")
        index = "" if subscript is None else self.emit_value(constant(subscript, "index"))
        return f"{name}[{index}] : memref<{size}{type}>"

    def emit_stores(self, values, addresses):
        names = [self.emit_value(value) for value in values]
        for name, address in zip(names, addresses, strict=True):
            self.emit(f"memref.store {name}, {address}")

    def emit_loads(self, addresses):
        return [self.define(f"memref.load {address}") for address in addresses]

    def emit_block(self, statements):
        """Emit `statements`. One that is a function emits its own text."""
        if statements and callable(statements[0]):
            return statements[0]()
        return super().emit_block(statements)

    def emit_branch(self, condition, taken, skipped):
        if not taken[1] or self.choose([True, False, False]):
            return super().emit_branch(condition, taken, skipped)
        addresses = [self.emit_alloca(value.type) for value in taken[1]]

        def make_branch(statements, values):
            return [lambda: (self.emit_block(statements), self.emit_stores(values, addresses))], []

        super().emit_branch(condition, make_branch(*taken), make_branch(*skipped))
        return self.emit_loads(addresses)

    def emit_loop(self, loop):
        emit_loop = self.choose([super().emit_loop, self.emit_while_loop])
        if not loop.results or self.choose([True, False, False]):
            return emit_loop(loop)
        carried = [variable(result.name, result.first.type) for result in loop.results]
        addresses = [self.emit_alloca(x.type) for x in carried]

        def load_carried():
            self.bind(dict(zip(carried, self.emit_loads(addresses), strict=True)))

        def emit_body():
            load_carried()
            self.emit_block(loop.body)
            self.emit_stores([result.second for result in loop.results], addresses)

        lower, upper = self.emit_bound(loop.lower, loop.upper)
        self.emit_stores([result.first for result in loop.results], addresses)
        emit_loop(replace(loop, lower=lower, upper=upper, body=(emit_body,), results=()))
        load_carried()

    def draw_exit_test(self, loop, lower, upper):
        """Return the counters of `loop` as results, and the condition under which it continues."""
        counter = variable(loop.counter, lower.type)
        counters = [Result(loop.counter, lower, counter + loop.step)]
        remaining = variable(f"{loop.counter}_remaining", lower.type)
        if is_integer(lower.type) and get_bit_width(lower.type) >= 32 and self.choose([0, 0, 1]):
            counters.append(Result(remaining.attribute, upper - lower, remaining - loop.step))
            return counters, self.choose([remaining.compare("sgt", 0), remaining.compare("sge", 1)])
        conditions = [
            counter.compare("slt", upper),
            upper.compare("sgt", counter),
            counter.compare("sle", upper - 1),
        ]
        if loop.step == 1:
            conditions.append(counter.compare("ne", upper.apply("maxsi", lower)))
        return counters, self.choose(conditions)

    def emit_while_loop(self, loop):
        """Emit `loop` as a `while`, or as a `do`-`while` under a test that it is not empty."""
        lower, upper = self.emit_bound(loop.lower, loop.upper)
        counters, condition = self.draw_exit_test(loop, lower, upper)
        results = [*loop.results, *counters]
        carried = [variable(result.name, result.first.type) for result in results]
        types = ", ".join(x.type for x in carried)
        initial = [self.emit_value(result.first) for result in results]

        def emit_body(names):
            self.bind(dict(zip(carried, names, strict=True)))
            self.emit_block(loop.body)
            return [self.emit_value(result.second) for result in results]

        def emit_while(is_do_while):
            before, after = ([f"%v{next(self.serial)}" for _ in carried] for _ in range(2))
            bindings = ", ".join(map("{} = {}".format, before, initial, strict=True))
            name = self.define(f"scf.while ({bindings}) : ({types}) -> ({types}) {{", len(carried))
            with self.enter_region():
                names = emit_body(before) if is_do_while else before
                self.bind(dict(zip(carried, names, strict=True)))
                test = self.emit_value(condition)
                self.emit(f"scf.condition({test}) {', '.join(names)} : {types}")
            arguments = ", ".join(f"{n}: {x.type}" for n, x in zip(after, carried, strict=True))
            self.emit(f"}} do {{ ^bb0({arguments}):")
            with self.enter_region():
                names = after if is_do_while else emit_body(after)
                self.emit(f"scf.yield {', '.join(names)} : {types}")
            self.emit("}")
            return [f"{name}#{k}" for k in range(len(carried))]

        if self.choose([True, True, False]):
            names = emit_while(is_do_while=False)
        else:
            is_entered = self.emit_value(lower.compare("slt", upper))
            names = self.emit_header(f"scf.if {is_entered}", [x.type for x in carried])
            with self.enter_region():
                self.emit(f"scf.yield {', '.join(emit_while(is_do_while=True))} : {types}")
            self.emit(f"}} else {{ scf.yield {', '.join(initial)} : {types} }}")
        self.bind(dict(zip(carried[: len(loop.results)], names, strict=False)))


def format_program(program, layout, name):
    """Return a module with the public function `name`."""
    printer = Printer if program.spelling_seed is None else _SpellingPrinter
    return printer(program, layout, name).format_module()
