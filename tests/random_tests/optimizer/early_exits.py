"""Prints a loop with an early exit as an `scf.while`, in each form that front ends give it."""

from .syntax import Result, constant, select, variable


def _emit_while(printer, carried, emit_test, emit_step):
    """Emit a loop, and bind `carried`. `emit_test` returns a condition and the next values."""
    variables = [variable(x.name, x.first.type) for x in carried]
    types = ", ".join(x.type for x in variables)
    before, after = ([f"%v{next(printer.serial)}" for _ in carried] for _ in range(2))
    pairs = zip(before, carried, strict=True)
    bindings = ", ".join(f"{name} = {printer.emit_value(x.first)}" for name, x in pairs)
    name = printer.define(f"scf.while ({bindings}) : ({types}) -> ({types}) {{", len(carried))
    with printer.enter_region():
        printer.bind(dict(zip(variables, before, strict=True)))
        condition, *values = map(printer.emit_value, emit_test(variables))
        printer.emit(f"scf.condition({condition}) {', '.join(values)} : {types}")
    arguments = ", ".join(f"{n}: {x.type}" for n, x in zip(after, variables, strict=True))
    printer.emit(f"}} do {{ ^bb0({arguments}):")
    with printer.enter_region():
        printer.bind(dict(zip(variables, after, strict=True)))
        values = list(map(printer.emit_value, emit_step(variables)))
        printer.emit(f"scf.yield {', '.join(values)} : {types}")
    printer.emit("}")
    printer.bind({x: f"{name}#{k}" if len(carried) > 1 else name for k, x in enumerate(variables)})


def emit_exiting_loop(printer, loop):
    """Emit `loop`, whose counter keeps its last value after it."""
    lower, upper = printer.emit_bound(loop.lower, loop.upper)
    counter, exit, false = variable(loop.counter, lower.type), loop.exit, constant(0, "i1")
    if exit.is_descending:
        first, following = upper - 1, counter - 1
        tests = [counter.compare("sge", lower), (lower - 1).compare("slt", counter)]
    else:
        first, following = lower, counter + 1
        tests = [counter.compare("slt", upper), counter.compare("ne", upper.apply("maxsi", lower))]
    in_range, stays = tests[exit.variant % 2], exit.condition.apply("xori", 1)
    choice = ("select", "if")[exit.variant // 2 % 2]
    carried = [*loop.results, Result(loop.counter, first, following)]

    def emit_body(_):
        printer.emit_block(loop.body)
        return [x.second for x in carried]

    def emit_test(values):
        return [select(in_range, stays, false, "if"), *values]

    if exit.form == "flag":
        flag = variable(f"{loop.counter}_flag", ("i1", "i1", "i32")[exit.variant % 3])
        is_running = flag.compare("eq", 0) if flag.type != "i1" else flag
        stopped = constant(int(flag.type != "i1"), flag.type)
        carried[-1] = Result(
            loop.counter, first, select(exit.condition, counter, following, choice)
        )
        update = select(exit.condition, stopped, flag, choice)
        carried.append(
            Result(flag.attribute, constant(1 - abs(stopped.attribute), flag.type), update)
        )

        def emit_test(values):
            both = is_running.apply("andi", in_range)
            return [
                both if exit.variant % 5 else select(is_running, in_range, false, "if"),
                *values,
            ]

    elif exit.form == "first region":

        def emit_test(values):
            (goes_on,) = printer.emit_bound(select(in_range, stays, false, "if"))
            pairs = zip(carried, values, strict=True)
            return [goes_on, *(select(goes_on, x.second, value, "if") for x, value in pairs)]

        emit_body = list

    _emit_while(printer, carried, emit_test, emit_body)
