"""The inputs of `shuffles.py`: networks of shuffles, inserts and arithmetic, as MLIR text."""

import random
from dataclasses import dataclass

SHAPES = ((4, "f32"), (8, "f32"), (16, "f32"), (8, "i16"), (16, "i8"), (32, "i8"))


@dataclass(frozen=True)
class Vector:
    name: str
    width: int


class Network:
    """A straight-line sequence of ops, in the `vector` or the `llvm` dialect.

    `shuffle`, `permute`, `extract` and `insert` each append that op, and return its result.
    """

    def __init__(self, element, widths, dialect="vector"):
        self.element = element
        self.is_llvm = dialect == "llvm"
        self.inputs = [Vector(f"%in{index}", width) for index, width in enumerate(widths)]
        self.lines = []
        self.results = []

    @property
    def bit_width(self):
        return int(self.element[1:])

    def format_type(self, vector):
        return f"vector<{vector.width}x{self.element}>"

    def add_op(self, text, width=0):
        """Append the op `text`, in which `{}` is the result type, and return its result."""
        value = Vector(f"%v{len(self.lines)}", width)
        self.lines.append(f"{value.name} = {text.replace('{}', self.format_type(value))}")
        return value

    def build_poison(self, width):
        return self.add_op("llvm.mlir.poison : {}" if self.is_llvm else "ub.poison : {}", width)

    def shuffle(self, a, b, mask):
        text = f"{a.name}, {b.name} {list(mask)} : {self.format_type(a)}"
        if self.is_llvm:
            return self.add_op(f"llvm.shufflevector {text}", len(mask))
        return self.add_op(f"vector.shuffle {text}, {self.format_type(b)}", len(mask))

    def permute(self, a, mask):
        return self.shuffle(a, a, mask)

    def _build_index(self, lane):
        return f"[{self.add_op(f'llvm.mlir.constant({lane} : i32) : i32').name} : i32]"

    def extract(self, a, lane):
        if self.is_llvm:
            return self.add_op(
                f"llvm.extractelement {a.name}{self._build_index(lane)} : {self.format_type(a)}"
            )
        return self.add_op(
            f"vector.extract {a.name}[{lane}] : {self.element} from {self.format_type(a)}"
        )

    def insert(self, scalar, base, lane):
        operands = f"{scalar.name}, {base.name}"
        if self.is_llvm:
            return self.add_op(
                f"llvm.insertelement {operands}{self._build_index(lane)} : {{}}", base.width
            )
        return self.add_op(
            f"vector.insert {operands}[{lane}] : {self.element} into {{}}", base.width
        )

    def build_arithmetic(self, name, a, b):
        is_float = self.element.startswith("f")
        op = f"llvm.{'f' * is_float}{name}" if self.is_llvm else f"arith.{name}{'if'[is_float]}"
        return self.add_op(f"{op} {a.name}, {b.name} : {{}}", a.width)

    def _format_function(self, name, arguments, lines, returns=""):
        body = "\n  ".join(lines)
        return f"llvm.func @{name}({', '.join(arguments)}){returns} {{\n  {body}\n}}\n"

    def _format_accesses(self, pointer, vectors, template):
        """Yield an access in `template` for each of `vectors`, contiguous from `pointer`."""
        offset = 0
        for index, vector in enumerate(vectors):
            address = f"{pointer}_{index}"
            yield (
                f"{address} = llvm.getelementptr {pointer}[{offset}] "
                f": (!llvm.ptr) -> !llvm.ptr, {self.element}"
            )
            yield template.format(
                vector.name, address, "{alignment = 1 : i64}", self.format_type(vector)
            )
            offset += vector.width

    def _format_stores(self):
        return self._format_accesses(
            "%out", self.results, "llvm.store {0}, {1} {2} : {3}, !llvm.ptr"
        )

    def format_register_function(self, name):
        """Return a function with vector arguments. It returns one result, or stores several."""
        arguments = [f"{vector.name}: {self.format_type(vector)}" for vector in self.inputs]
        if len(self.results) > 1:
            lines = [*self.lines, *self._format_stores(), "llvm.return"]
            return self._format_function(name, [*arguments, "%out: !llvm.ptr"], lines)
        type = self.format_type(self.results[0])
        lines = [*self.lines, f"llvm.return {self.results[0].name} : {type}"]
        return self._format_function(name, arguments, lines, f" -> {type}")

    def format_memory_function(self, name):
        """Return `name(source, destination, count)`: load, compute and store, `count` times."""
        lines = [
            "%zero = llvm.mlir.constant(0 : i64) : i64",
            "%one = llvm.mlir.constant(1 : i64) : i64",
            "llvm.br ^loop(%zero : i64)",
            "^loop(%i: i64):",
            *self._format_accesses(
                "%in", self.inputs, "{0} = llvm.load {1} {2} : !llvm.ptr -> {3}"
            ),
            *self.lines,
            *self._format_stores(),
            "%next = llvm.add %i, %one : i64",
            '%more = llvm.icmp "slt" %next, %count : i64',
            "llvm.cond_br %more, ^loop(%next : i64), ^done",
            "^done:",
            "llvm.return",
        ]
        return self._format_function(
            name, ["%in: !llvm.ptr", "%out: !llvm.ptr", "%count: i64"], lines
        )


def make_zip_mask(width, block, half, group=1):
    """Return the mask that interleaves runs of `group` lanes from one `half` of each `block`."""
    return [
        start + half * block // 2 + run + operand * width + lane
        for start in range(0, width, block)
        for run in range(0, block // 2, group)
        for operand in (0, 1)
        for lane in range(group)
    ]


def _make_random_mask(rng, width, bit_width):
    return [rng.randrange(2 * width) for _ in range(width)]


def _make_native_mask(rng, width, bit_width):
    """Return a random mask that a single x86 or NEON instruction implements."""
    block_lane_count, lanes = 128 // bit_width, range(width)
    shift, xor_mask = (
        rng.randrange(1, block_lane_count),
        rng.choice((1, block_lane_count // 2, block_lane_count - 1, width - 1)),
    )
    masks = (
        make_zip_mask(width, block_lane_count, rng.randrange(2)),
        [i + width * rng.randrange(2) for i in lanes],
        [
            i
            + shift
            + (width - block_lane_count) * (i % block_lane_count + shift >= block_lane_count)
            for i in lanes
        ],
        [i ^ xor_mask for i in lanes],
        [rng.randrange(width)] * width,
    )
    return rng.choice(masks)


def _build_chain(rng, step):
    width, element = rng.choice(SHAPES)
    network = Network(element, [width] * rng.randint(1, 4))
    value = network.inputs[0]
    for _ in range(rng.randint(2, 6)):
        other = rng.choice(network.inputs) if rng.random() < 0.5 else value
        value = step(rng, network, value, other)
    network.results = [value]
    return network


def _make_shuffle_step(make_mask):
    return lambda rng, network, a, b: network.shuffle(
        a, b, make_mask(rng, a.width, network.bit_width)
    )


def _build_mixed_step(rng, network, a, b):
    width = a.width
    match rng.randrange(3):
        case 0:
            half = network.permute(a, rng.sample(range(width), width // 2))
            return network.shuffle(half, b, [rng.randrange(width * 3 // 2) for _ in range(width)])
        case 1:
            return network.insert(network.extract(b, rng.randrange(width)), a, rng.randrange(width))
        case _:
            mask = _make_random_mask(rng, width, network.bit_width)
            return network.shuffle(a, b, [-1 if rng.random() < 0.15 else lane for lane in mask])


def _build_insert_chain(rng, source_count):
    width, element = rng.choice(SHAPES)
    network = Network(element, [width] * source_count)
    # Every source contributes at least one lane. The base is poison, or the first source.
    has_base = rng.random() < 0.5
    source_vectors = network.inputs[1:] if has_base and source_count > 1 else network.inputs
    insert_count = rng.randint(max(len(source_vectors), width // 2), width - has_base)
    lane_sources = source_vectors + rng.choices(
        source_vectors, k=insert_count - len(source_vectors)
    )
    value = network.inputs[0] if has_base else network.build_poison(width)
    for lane, source in zip(rng.sample(range(width), insert_count), lane_sources, strict=True):
        value = network.insert(network.extract(source, rng.randrange(width)), value, lane)
    network.results = [value]
    return network


FAMILIES = {
    "chains, random masks": lambda rng: _build_chain(rng, _make_shuffle_step(_make_random_mask)),
    "chains, native masks": lambda rng: _build_chain(rng, _make_shuffle_step(_make_native_mask)),
    "chains, mixed": lambda rng: _build_chain(rng, _build_mixed_step),
    "inserts, 1-2 sources": lambda rng: _build_insert_chain(rng, rng.randint(1, 2)),
    "inserts, 3-4 sources": lambda rng: _build_insert_chain(rng, rng.randint(3, 4)),
}


def generate_family(name, count, seed):
    rng = random.Random(f"{name} {seed}")
    return [FAMILIES[name](rng) for _ in range(count)]


REVERSE_MASK = range(7, -1, -1)
PERMUTATION_MASK = (3, 6, 0, 5, 7, 1, 4, 2)


def _build_reverse_add_reverse(network):
    a, b = (network.permute(x, REVERSE_MASK) for x in network.inputs)
    return [network.permute(network.build_arithmetic("add", a, b), REVERSE_MASK)]


def _build_permute_mul_add_unpermute(network):
    a, b, c = (network.permute(x, PERMUTATION_MASK) for x in network.inputs)
    total = network.build_arithmetic("add", network.build_arithmetic("mul", a, b), c)
    return [network.permute(total, [PERMUTATION_MASK.index(lane) for lane in range(8)])]


def _gather_lanes(network, vectors, lanes):
    """Select `lanes` from the concatenation of two or three `vectors`."""
    value = network.shuffle(*vectors[:2], [lane if lane < 16 else -1 for lane in lanes])
    if len(vectors) == 2:
        return value
    return network.shuffle(value, vectors[2], [i if j < 16 else j - 8 for i, j in enumerate(lanes)])


def _deinterleave_vectors(network, vectors):
    factor = len(vectors)
    return [
        _gather_lanes(network, vectors, range(field, 8 * factor, factor)) for field in range(factor)
    ]


def _interleave_vectors(network, vectors):
    factor = len(vectors)
    lanes = [i % factor * 8 + i // factor for i in range(8 * factor)]
    return [
        _gather_lanes(network, vectors, lanes[start : start + 8])
        for start in range(0, 8 * factor, 8)
    ]


def _build_deinterleave_add_interleave(network):
    half = len(network.inputs) // 2
    fields = zip(
        *(
            _deinterleave_vectors(network, x)
            for x in (network.inputs[:half], network.inputs[half:])
        ),
        strict=True,
    )
    return _interleave_vectors(network, [network.build_arithmetic("add", a, b) for a, b in fields])


def _build_butterfly_transpose(network, rows):
    """Transpose the 8x8 matrix `rows` with the standard AVX sequence of 24 shuffles."""
    for block, group, pairs in (
        (4, 1, ((0, 1), (2, 3), (4, 5), (6, 7))),
        (4, 2, ((0, 2), (1, 3), (4, 6), (5, 7))),
        (8, 4, ((0, 4), (1, 5), (2, 6), (3, 7))),
    ):
        masks = [make_zip_mask(8, block, half, group) for half in (0, 1)]
        rows = [network.shuffle(rows[i], rows[j], mask) for i, j in pairs for mask in masks]
    return rows[::2] + rows[1::2]


def _build_transpose_square_transpose(network):
    return _build_butterfly_transpose(
        network,
        [
            network.build_arithmetic("mul", x, x)
            for x in _build_butterfly_transpose(network, network.inputs)
        ],
    )


def _build_transpose_by_inserts(network):
    columns = [network.build_poison(8)] * 8
    for row, source in enumerate(network.inputs):
        columns = [
            network.insert(network.extract(source, j), c, row) for j, c in enumerate(columns)
        ]
    return columns


# The element type, the input count, the network's builder, and the minimum shuffle count.
STRUCTURED_NETWORKS = {
    "reverse, add, reverse": ("f32", 2, _build_reverse_add_reverse, 0),
    "permute, mul, add, unpermute": ("f32", 3, _build_permute_mul_add_unpermute, 0),
    "interleave, deinterleave": (
        "f32",
        2,
        lambda n: _deinterleave_vectors(n, _interleave_vectors(n, n.inputs)),
        0,
    ),
    "deinterleave, add, interleave": ("f32", 4, _build_deinterleave_add_interleave, 0),
    "the same, three-way": ("f32", 6, _build_deinterleave_add_interleave, 0),
    "8x8 transpose, twice": (
        "f32",
        8,
        lambda n: _build_butterfly_transpose(n, _build_butterfly_transpose(n, n.inputs)),
        0,
    ),
    "transpose, square, transpose": ("f32", 8, _build_transpose_square_transpose, 0),
    "8x8 i16 transpose as inserts": ("i16", 8, _build_transpose_by_inserts, 24),
    "butterfly transpose": ("f32", 8, lambda n: _build_butterfly_transpose(n, n.inputs), 24),
}


def build_structured_network(name, dialect="vector"):
    element, input_count, build, _ = STRUCTURED_NETWORKS[name]
    network = Network(element, [8] * input_count, dialect)
    network.results = build(network)
    return network
