"""Generators of access patterns: records, strides, windows, gathers and vector code."""

from ..syntax import Expr, If, Let, Store, convert_value, get_lane_count, is_float

_AVX512_CPUS = ("skylake-avx512", "znver5")
_VECTOR_STEPS = ["shuffle"] * 5 + "identity insert insert elements add splat store".split()


def generate_records(b):
    """Generate loads and stores of the fields of adjacent records, in any order, often in place."""
    field_count = b.choose([2, 2, 2, 2, 3, 3, 4])
    b.irregularity = 0.03
    b.type = b.choose(["f32", "f64", "f64", "i32", "i64", "i64", b.type])

    def make_records():
        if b.flip_coin(0.35):
            array = b.make_array()
            return lambda record, field: array(record * field_count + field)
        return b.make_array(2, row_length=field_count)

    if b.flip_coin(0.25):  # A filter that is one element longer than its stride.
        source = make_records()
        taps = [source(b.j + k // field_count, k % field_count) for k in range(field_count + 1)]
        return b.make_nest(b.store(b.make_array()(b.j), b.combine(*taps)))
    target = make_records()
    source = target if b.flip_coin(0.7) else make_records()
    stored_record = b.shift(b.j)
    fields = b.rng.sample(range(field_count), field_count - b.flip_coin(0.2))
    fields += b.rng.sample(fields, b.flip_coin(0.15))
    # Loads are joined if they cover consecutive elements, which may lie in two records.
    start = b.choose([-1, b.rng.randint(-field_count, field_count - 1)])
    offsets = [start + k if b.flip_coin(0.9) else b.rng.randint(-5, 5) for k in range(field_count)]
    offsets += [start + field_count] * b.flip_coin(0.3)
    inputs = [[] for _ in fields]
    readers = inputs
    if b.flip_coin(0.6):
        # The loop is vectorisable if what the next iteration reads is stored before any load.
        carried = {offset % field_count for offset in offsets if offset < 0}
        fields.sort(key=lambda field: field not in carried)
        readers = inputs[len(carried) :] or inputs
    for offset in offsets:
        record, field = divmod(offset, field_count)
        b.choose(readers).append(source(stored_record + record, field))
    body = []
    for field, loads in zip(fields, inputs, strict=True):
        value = b.combine(*loads, *[b.make_input(b.j)] * (not loads or b.flip_coin(0.3)))
        body.append(b.store(target(b.shift(stored_record, 0.05), field), value))
    return b.make_nest(*body)


def generate_strides(b):
    """Generate accesses with zero, negative, small, large and uneven strides, some masked."""
    b.type = b.choose(["f32", "f64", "i32", "i64"]) if b.flip_coin(0.8) else b.type
    arrays = [b.make_array() for _ in range(2)]

    def make_element(array):
        index = b.shift(b.j * b.choose([1, 1, -1, -1, 2, 2, -2, 3, 4, -4, 5, 9, 0]))
        if b.flip_coin(0.3):
            index += b.j.apply("floordivsi", b.choose([5, 7, 8]))
        return array(index)

    inputs = [make_element(b.choose([arrays[1]] * 3 + arrays)) for _ in range(b.choose([1, 2]))]
    store = b.store(make_element(arrays[0]), b.combine(*inputs, b.j))
    return b.make_nest(If(b.make_data_condition(b.j), (store,)) if b.flip_coin(0.2) else store)


def generate_transposes(b):
    """Generate nests in which each lane has its own row: transposes and row recurrences."""
    b.rows, b.irregularity = (), 0.02
    b.type = b.choose(["f64", "f64", "i64", "f32"])
    b.cpu_choices = ("nehalem", "neoverse-n1", "haswell")
    b.limit_columns(70)
    source, target = b.make_array(2), b.make_array(2)
    value = b.choose(
        [
            [source(b.j, b.i), b.make_constant(b.type)],
            [b.choose([source, target])(b.shift(b.j), b.i), target(b.i, b.j)],
            [target(b.i, b.j - 1), source(b.i, b.shift(b.j))],
        ]
    )
    store = b.store(target(b.i, b.j), b.combine(*value))
    return [b.make_loop(b.i, [b.make_loop(b.j, [store], outer=[b.i])])]


def generate_windows(b):
    """Generate overlapping loads along a row, which AVX-512 plans shift into place."""
    b.type = b.choose(["f32", "f64", "f64", "i32", "i64", "index"])
    b.cpu_choices = _AVX512_CPUS if b.flip_coin(0.8) else None
    source = b.make_array()
    offsets = b.rng.sample(range(-3, 4), b.choose([2, 3, 3, 4]))
    value = b.combine(*(source(b.j + offset) for offset in offsets))
    if b.flip_coin(0.2):
        return b.make_nest(b.store(source(b.j + b.choose([-40, -4, -3, 0, 4, 33])), value))
    return b.make_nest(b.store_output(value, b.shift(b.j)))


def generate_gathers(b):
    """Generate subscripts from data: gathers, scatters, histograms and runs of neighbours."""
    b.type = b.choose(["f32", "f64", "i32", "i64"]) if b.flip_coin(0.85) else b.type
    loaded = b.make_data_index(b.shift(b.j))
    index = b.make_variable(b.choose(["i32", "i32", "i32", "i64", "index"]))
    run_length, is_by_row = b.choose([1, 2, 2, 2, 3, 4]), b.flip_coin(0.25)
    table = b.make_array(2, row_length=run_length) if is_by_row else b.make_array()
    start = index + b.j if b.flip_coin(0.15) else index

    def make_element(offset):
        return table(start, offset) if is_by_row else table(start + offset)

    value = b.combine(*map(make_element, b.rng.sample(range(run_length), run_length)), b.j)
    store = b.choose(
        [
            *[b.store_output(value)] * 3,
            b.store(make_element(0), b.make_input(b.j)),
            b.store(make_element(0), value),
        ]
    )
    if b.flip_coin(0.2):
        store = If(b.make_data_condition(b.j), (store,))
    return b.make_nest(Let(index.attribute, convert_value(loaded, index.type)), store)


def generate_vector_code(b):
    """Generate vector loads, of which chains of shuffles, extracts and inserts use some lanes."""
    b.type = b.choose(["f32", "f64", "i8", "i16", "i32", "i64"])
    source, target = (b.declare_array(1, kind="dynamic") for _ in range(2))
    target = source if b.flip_coin(0.25) else target
    body, vectors = [], []

    def make_type(lane_count):
        return f"vector<{lane_count}x{b.type}>"

    def make_access(array, type):
        return Expr("load", type, (b.j * b.choose([1, 4]) + b.rng.randrange(4),), array)

    def define(value):
        vectors.append(b.make_variable(value.type))
        body.append(Let(vectors[-1].attribute, value))

    def extract_lane(vector):
        return Expr(
            "vector.extract", b.type, (vector,), b.rng.randrange(get_lane_count(vector.type))
        )

    def make_mask(lane_count, available):
        start = b.rng.randrange(available)
        patterns = [
            [b.rng.randrange(available) for _ in range(lane_count)],
            [(start + lane * b.choose([1, 1, 1, 2])) % available for lane in range(lane_count)],
            [(start - lane) % available for lane in range(lane_count)],
            [(lane + available // 2) % available for lane in range(lane_count)],
            [lane % available for lane in range(lane_count)],
            [start] * lane_count,
            b.rng.choices([start, *b.rng.choices(range(available), k=2)], k=lane_count),
        ]
        return tuple(b.choose(patterns))

    for _ in range(b.choose([1, 2])):
        define(make_access(source, make_type(b.choose([4, 4, 8, 8, 16, 6]))))
    for _ in range(b.rng.randint(1, 5)):
        first = b.choose([vectors[-1], b.choose(vectors)])
        second = b.choose([x for x in vectors if x.type == first.type])
        available = get_lane_count(first.type)
        lane_count = b.choose([available, available, 2, 3, 4, 8])
        match b.choose(_VECTOR_STEPS):
            case "shuffle":
                second = b.choose(vectors)
                mask = make_mask(
                    lane_count, available + get_lane_count(second.type) * b.flip_coin(0.7)
                )
                define(Expr("vector.shuffle", make_type(lane_count), (first, second), mask))
            case "identity":
                mask = tuple(range(start := b.choose([0, available]), start + available))
                define(Expr("vector.shuffle", first.type, (second, first), mask))
            case "insert":
                element = extract_lane(b.choose([first, *vectors]))
                lane = b.choose([element.attribute, b.rng.randrange(available)]) % available
                define(Expr("vector.insert", first.type, (element, first), lane))
            case "elements":
                lanes = tuple(extract_lane(b.choose([first, second])) for _ in range(lane_count))
                define(Expr("vector.from_elements", make_type(lane_count), lanes))
            case "add":
                define(first.apply("addf" if is_float(b.type) else "addi", second))
            case "splat":
                define(Expr("vector.broadcast", make_type(lane_count), (extract_lane(first),)))
            case "store":
                body.append(Store(make_access(target, first.type), first))
    if b.flip_coin(0.3):
        body.append(Store(b.load(target, b.j), extract_lane(vectors[-1])))
    else:
        body.append(Store(make_access(target, vectors[-1].type), vectors[-1]))
    return [b.make_loop(b.j, body, b.n)]
