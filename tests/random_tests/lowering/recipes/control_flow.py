"""Recipes for `scf`, `cf` and `func`."""

from itertools import product

from ..builder import RECIPES, is_numeric, recipe
from ..elements import I1, I8, I32, INDEX, require_condition
from ..literals import draw_lane
from ..program import Type, join
from ..semantics import compute_lane, get_kinds


def get_pure_recipes():
    """Return the recipes that turn scalars into scalars, without memory or regions."""
    return [entry for entry in RECIPES if entry.function.__module__.endswith(".elementwise")]


def list_types(values):
    return [value.type for value in values]


def format_typed(values):
    return f"{join(values)} : {join(list_types(values))}" if values else ""


def format_arguments(values):
    return join(f"{value}: {value.type}" for value in values)


def format_initializers(arguments, values):
    return join(f"{argument} = {value}" for argument, value in zip(arguments, values, strict=True))


def choose_carried_values(builder, subject):
    return [subject] + [builder.find_value(bool) or subject] * builder.flip_coin(0.3)


def _choose_integer(builder, default):
    integers = [e for e in builder.profile.elements if not e.is_float and e is not I1]
    return builder.choose([*integers, default])


def _draw_loop_range(builder, element, is_unsigned):
    """Return a range, whose last step often goes past the greatest value of `element`."""
    rng = builder.rng
    least = 0 if is_unsigned else -element.sign_bit
    greatest = least + element.mask
    step = rng.choice([1, 2, 3, draw_lane(rng, element)]) & element.sign_bit - 1
    require_condition(step)
    stop = rng.choice([greatest, greatest - rng.randrange(3), rng.randint(-2, 9)])
    start = stop - rng.choice([rng.randint(-1, 4 * step), step * rng.randrange(5)])
    counters = range(max(start, least), stop, step)
    require_condition(least <= stop <= greatest and counters.start <= greatest)
    # MLIR's own lowering lets the counter wrap.
    require_condition(
        not (builder.profile.is_portable and counters and counters[-1] + step > greatest)
    )
    return counters


@recipe(bool, weight=3)
def emit_for(builder, subject):
    element, is_unsigned = _choose_integer(builder, INDEX), builder.flip_coin(0.25)
    counters = _draw_loop_range(builder, element, is_unsigned)
    bounds = [
        builder.make_index(n, element) for n in (counters.start, counters.stop, counters.step)
    ]
    initial = choose_carried_values(builder, subject)
    if builder.flip_coin():
        initial.append(builder.make_index(0, INDEX))
    arguments = [(Type(element), counters.start & element.mask)]
    arguments += builder.describe_arguments(initial)

    def fill(counter, *carried):
        builder.emit_steps(builder.rng.randint(1, 3))
        results = [builder.get_result(value.type) for value in carried]
        if carried[-1].type == Type(INDEX):
            one = builder.make_constant(Type(INDEX), [1])
            text, operands = f"arith.addi {carried[-1]}, {one} : index", [carried[-1], one]
            results[-1] = builder.emit(
                text, operands, Type(INDEX), lambda a, b: a.item() + b.item() & INDEX.mask
            )
        return results

    body = builder.build_block(arguments, fill)

    def compute(state, *data):
        carried = data[3:]
        for counter in counters:
            carried = state.run_block(body, counter & element.mask, *carried)
        return carried

    counter, *carried = body.arguments
    header = (
        f"scf.for {'unsigned ' * is_unsigned}{counter} = {bounds[0]} to {bounds[1]} "
        f"step {bounds[2]} iter_args({format_initializers(carried, initial)}) "
        f"-> ({join(list_types(initial))}) : {element} {{"
    )
    parts = [header, body, f"  scf.yield {format_typed(body.yielded)}\n}}"]
    builder.emit_stateful(parts, [*bounds, *initial], list_types(initial), compute)


@recipe(bool)
def emit_while(builder, subject):
    trip_count, type = builder.rng.randrange(4), subject.type
    start, one, zero = (builder.make_index(number, I8) for number in (trip_count, 1, 0))
    arguments = builder.describe_arguments([subject])
    before, after = (builder.build_random_block(arguments, [type]) for _ in range(2))

    def compute(state, *data):
        carried = state.run_block(before, data[-1])
        for _ in range(trip_count):
            carried = state.run_block(before, *state.run_block(after, *carried))
        return [0, *carried]

    count, running, following = (builder.make_name(f"%{n}") for n in ("count", "running", "next"))
    parts = [
        f"scf.while ({count} = {start}, {before.arguments[0]} = {subject}) "
        f": (i8, {type}) -> (i8, {type}) {{",
        before,
        f"  {running} = arith.cmpi ne, {count}, {zero} : i8\n"
        f"  scf.condition({running}) {count}, {before.yielded[0]} : i8, {type}\n"
        f"}} do {{\n^bb0({count}: i8, {after.arguments[0]}: {type}):",
        after,
        f"  {following} = arith.subi {count}, {one} : i8\n"
        f"  scf.yield {following}, {after.yielded[0]} : i8, {type}\n}}",
    ]
    builder.emit_stateful(parts, [start, one, zero, subject], [Type(I8), type], compute)


def format_region(block, terminator="scf.yield"):
    return [" {", block, f"  {terminator} {format_typed(block.yielded)}\n}}"]


@recipe(bool, weight=2)
def emit_if(builder, subject):
    condition = builder.get_operand(Type(I1), 0.9)
    types = list_types(choose_carried_values(builder, subject)) * builder.flip_coin(0.8)
    blocks = [builder.build_random_block([], types) for _ in range(2 if types else 1)]
    parts = [f"scf.if {condition} -> ({join(types)})", *format_region(blocks[0])]
    parts += [" else", *format_region(blocks[1])] if types else []

    def compute(state, bit):
        return state.run_block(blocks[0 if bit.item() else 1]) if bit.item() or types else []

    builder.emit_stateful(parts, [condition], types, compute)


def _draw_cases(builder, element):
    """Return a flag, and a list of distinct cases that may include its value."""
    flag = builder.get_operand(Type(element))
    lanes = [draw_lane(builder.rng, element) for _ in range(builder.rng.randint(1, 2))]
    lane = builder.get_data(flag).item()
    lanes[-1] = builder.choose([lane, lane, lane ^ element.sign_bit, lanes[-1]])
    return flag, list(dict.fromkeys(lanes))


def _select_block(blocks, cases, flag):
    return blocks[cases.index(flag.item())] if flag.item() in cases else blocks[-1]


@recipe(is_numeric)
def emit_index_switch(builder, subject):
    flag, cases = _draw_cases(builder, INDEX)
    # MLIR's own lowering truncates to 32 bits.
    lanes = [builder.get_data(flag).item(), *cases]
    require_condition(
        not builder.profile.is_portable or (max(lanes) < 1 << 31 and len(builder.scopes) == 1)
    )
    blocks = [builder.build_random_block([], [subject.type]) for _ in range(len(cases) + 1)]
    parts = [f"scf.index_switch {flag} -> {subject.type}"]
    labels = [f"case {INDEX.to_signed(case)}" for case in cases] + ["default"]
    for label, block in zip(labels, blocks, strict=True):
        parts += [f"\n{label}", *format_region(block)]
    builder.emit_stateful(
        parts,
        [flag],
        [subject.type],
        lambda state, lane: state.run_block(_select_block(blocks, cases, lane)),
    )


@recipe(bool)
def emit_branches(builder, subject):
    type, passed = subject.type, format_typed([subject])
    if builder.flip_coin():
        flag, cases = builder.get_operand(Type(I1)), [1]
        branch = f"cf.cond_br {flag}, ^case0({passed}), ^case1({passed})"
    else:
        element = _choose_integer(builder, I32)
        require_condition(element is not INDEX and element.bit_width <= 64)
        flag, cases = _draw_cases(builder, element)
        edges = [f"{element.to_signed(case)}: ^case{k}({passed})" for k, case in enumerate(cases)]
        edges.insert(0, f"default: ^case{len(cases)}({passed})")
        branch = f"cf.switch {flag} : {element}, [{join(edges)}]"
    arguments = builder.describe_arguments([subject])
    blocks = [builder.build_random_block(arguments, [type]) for _ in range(len(cases) + 1)]
    parts = [f"scf.execute_region -> {type} {{\n  {branch}\n"]
    for index, block in enumerate(blocks):
        label = f"^case{index}({format_arguments(block.arguments)}):"
        parts += [label, block, f"  cf.br ^exit({format_typed(block.yielded)})\n"]
    result = builder.make_name("%result")
    parts.append(f"^exit({result}: {type}):\n  scf.yield {result} : {type}\n}}")
    builder.emit_stateful(
        parts,
        [flag, subject],
        [type],
        lambda state, lane, data: state.run_block(_select_block(blocks, cases, lane), data),
    )


@recipe(is_numeric, weight=0.5)
def emit_alloca_scope(builder, subject):
    require_condition(
        not builder.profile.is_portable
    )  # MLIR cannot lower one that contains a loop.
    body = builder.build_random_block([], [subject.type])
    parts = [f"memref.alloca_scope -> {subject.type}"]
    parts += format_region(body, "memref.alloca_scope.return")
    builder.emit_stateful(parts, [], [subject.type], lambda state: state.run_block(body))


@recipe(is_numeric, weight=0.3)
def emit_assert(builder, subject):
    condition = builder.make_input(Type(I1), [1])
    text = f'cf.assert {condition}, "must hold"'
    builder.emit_stateful(text, [condition], [], lambda _, bit: require_condition(bit.item()))


@recipe(bool, weight=2)
def emit_call(builder, subject):
    operands, symbol = choose_carried_values(builder, subject), builder.make_symbol()

    def fill(*_):
        builder.emit_steps(builder.rng.randint(1, 3))
        return list(filter(is_numeric, builder.scopes[-1].values))[-builder.rng.randint(1, 2) :]

    body = builder.build_block(builder.describe_arguments(operands), fill, is_function=True)
    types = list_types(body.yielded)
    header = f"func.func private {symbol}({format_arguments(body.arguments)}) -> ({join(types)})"
    header += " attributes {no_inline}" * builder.flip_coin(0.7)
    builder.emit_stateful(
        f"func.call {symbol}({join(operands)}) : ({join(list_types(operands))}) -> ({join(types)})",
        operands,
        types,
        lambda state, *data: state.run_block(body, *data),
        declaration=[header, *format_region(body, "func.return"), "\n"],
    )


def build_parallel_body(builder, type):
    """Return the ranges of a parallel loop, and a body that yields a value of `type`."""
    rng = builder.rng
    starts = [rng.randint(-3, 3) for _ in range(rng.randint(1, 2))]
    ranges = [range(k, k + rng.randint(1, 5), rng.randint(1, 2)) for k in starts]
    arguments = [(Type(INDEX), start & INDEX.mask) for start in starts]
    return ranges, builder.build_random_block(
        arguments, [type], get_pure_recipes(), stores_unused=False
    )


def run_parallel_body(state, ranges, body):
    for point in product(*ranges):
        yield state.run_block(body, *(counter & INDEX.mask for counter in point))[0].item()


@recipe(lambda value: value.shape is None)
def emit_parallel(builder, subject):
    type, element = subject.type, subject.element
    name = builder.choose([n for n in get_kinds(element).values() if not n.endswith("numf")])
    ranges, body = build_parallel_body(builder, type)
    bounds = [
        [builder.make_index(getattr(counters, field)) for counters in ranges]
        for field in ("start", "stop", "step")
    ]

    def compute(state, initial, *_):
        total = initial.item()
        for term in run_parallel_body(state, ranges, body):
            total = compute_lane(name, element, total, term)
        return [total]

    left, right, total = (builder.make_name(f"%{n}") for n in ("left", "right", "total"))
    parts = [
        "scf.parallel ({}) = ({}) to ({}) step ({})".format(*map(join, [body.arguments, *bounds])),
        f" init ({subject}) -> {type} {{",
        body,
        f"  scf.reduce({format_typed(body.yielded)}) {{\n  ^bb0({left}: {type}, {right}: {type}):\n"
        f"    {total} = {name} {left}, {right} : {type}\n"
        f"    scf.reduce.return {total} : {type}\n  }}\n}}",
    ]
    builder.emit_stateful(parts, [subject, *(x for row in bounds for x in row)], [type], compute)
