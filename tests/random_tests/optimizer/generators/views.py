"""Generators of views that share a buffer, and of nests that are already tiled."""

from dataclasses import replace

from ..syntax import Array, For, If, Result, variable


def _declare_view_and_base(b):
    """Return a view and its base, and the length of a row in whichever has two axes."""
    op = b.choose(["collapse_shape", "expand_shape"] * 3 + ["reinterpret_cast"] * 2 + ["other"] * 3)
    op = b.choose(["subview", "cast", "transpose"]) if op == "other" else op
    length = b.choose([1, 1, 3, 8, 16]) if op.endswith("_shape") else 8
    base = Array(b.make_name("A"), b.type, 1 if op in ("expand_shape", "reinterpret_cast") else 2)
    view = Array(b.make_name("V"), b.type, 2, "view", base=base, view_op=op)
    match op:
        case "collapse_shape":
            base = replace(base, row_length=length if b.flip_coin(0.85) else None)
            view = replace(view, rank=1, base=base)
        case "expand_shape":
            view = replace(view, row_length=length)
        case "reinterpret_cast":
            steps = (b.choose([1, 4, 8, 9]), 1)[: b.choose([1, 2])]
            view = replace(view, rank=len(steps), offsets=(b.choose([0, 1, 8]),), steps=steps)
        case "cast":
            view = replace(view, offsets=(0, 0), steps=(1, 1))
        case "subview":
            view = b.declare_view(base)
    return view, base, length


def generate_views(b):
    """Generate nests that read and write one buffer, both directly and through a view."""
    b.rows = ()
    view, base, length = _declare_view_and_base(b)

    def access(array):
        row = b.shift(b.i, 0.2)
        return b.load(array, *([row, b.j] if array.rank == 2 else [row * length + b.j]))

    def make_nest(source, target):
        store = b.store(access(target), b.combine(access(source), b.make_input(b.j)))
        return b.make_loop(b.i, [b.make_loop(b.j, [store], length)])

    pairs = [(view, base), (base, view), (view, view), (base, base)]
    return [make_nest(*b.choose(pairs[:3])), *[make_nest(*b.choose(pairs))] * b.flip_coin(0.4)]


def _make_tiled_loop(b, counter, upper):
    """Return the tile loops' constructor, the point loop's, and the value of the counter.

    The form with a remainder loop keeps both loops together.
    """
    size, step = b.choose([2, 4, 8, 16]), b.choose([1] * 7 + [2])
    zero, tile = b.make_index(0), b.make_variable(b.index_type)
    form = b.choose(
        ["bounds", "bounds", "offset", "offset", "full", "guard", "remainder", "levels"]
    )
    span = b.make_index(size * step)

    def make_loop(name, lower, upper, step):
        return lambda body: [For(name.attribute, lower, upper, tuple(body), step)]

    tile_loop = make_loop(tile, zero, upper, size * step)
    full_loop = make_loop(counter, tile, tile + span, step)
    if form == "remainder":
        end = upper.apply("floordivsi", span) * span
        main_loop = make_loop(tile, zero, end, size * step)
        remainder_loop = make_loop(counter, end, upper, step)
        return list, lambda body: main_loop(full_loop(body)) + remainder_loop(body), counter
    if form == "full":
        return tile_loop, full_loop, counter
    if form == "offset":
        point_loop = make_loop(counter, zero, span.apply("minsi", upper - tile), step)
        return tile_loop, point_loop, tile + counter
    if form == "guard":
        point_loop, guard = (
            make_loop(counter, zero, span, step),
            (tile + counter).compare("slt", upper),
        )
        return tile_loop, lambda body: point_loop([If(guard, tuple(body))]), tile + counter
    point_loop = make_loop(counter, tile, (tile + span).apply("minsi", upper), step)
    if form == "bounds":
        return tile_loop, point_loop, counter
    outer = b.make_variable(b.index_type)
    outer_loop = make_loop(outer, zero, upper, 2 * size * step)
    inner_loop = make_loop(tile, outer, (outer + span * 2).apply("minsi", upper), size * step)
    return lambda body: outer_loop(inner_loop(body)), point_loop, counter


def generate_tiles(b):
    """Generate tiled nests in each usual form, some of which only their tiling makes correct."""
    b.rows, b.irregularity = (), 0.02
    b.limit_columns(70)
    (tile_rows, make_rows, i), (tile_columns, make_columns, j) = (
        _make_tiled_loop(b, *loop) for loop in ((b.i, b.n), (b.j, b.m))
    )
    target = b.make_array(2)
    match b.choose(["stencil", "stencil", "projection", "scalar", "sum"]):
        case "stencil":
            neighbour = target(i + b.choose([-1, -1, 1, 0]), j + b.choose([-1, 0, 1, 1]))
            body = [b.store(target(i, j), b.combine(neighbour, b.make_input(i, j)))]
        case "projection":
            element = target(*b.choose([(0, j), (i, 0), (0, i + j), (0, 0)]))
            body = [b.store(element, b.combine(element, b.make_input(i, j)))]
        case "scalar":
            previous = b.load(b.declare_array(0))
            value = b.combine(previous, b.make_input(i, j))
            body = [b.store(target(i, j), value), b.store(previous, b.make_input(j))]
        case _:
            total = variable("total", b.type)
            result = Result("total", target(i, j), b.combine(total, b.make_input(b.k, j)))
            body = [b.make_loop(b.k, [], b.make_size(1, 4), results=[result])]
            body.append(b.store(target(i, j), total))
    return tile_rows(tile_columns(make_rows(make_columns(body))))
