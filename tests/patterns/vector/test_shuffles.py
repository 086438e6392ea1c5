"""`vd-simplify-shuffles` and `vd-shrink-loads` keep every lane that is not poison."""

import random

import numpy as np
import pytest
from oracles.shuffle_networks import (
    FAMILIES,
    STRUCTURED_NETWORKS,
    Network,
    Vector,
    build_structured_network,
    generate_family,
)
from shuffles import MAX_INSTRUCTION_RATIOS, compare_instruction_counts
from support.commands import require_tool
from support.symbolic_lanes import assert_refines, collect_output_lanes, evaluate_function
from xdsl.context import Context

from vdialects.patterns.cpus import get_machine_for_cpu
from vdialects.patterns.vector.shrink_loads import ShrinkLoadsPass
from vdialects.patterns.vector.simplify_shuffles import SimplifyShufflesPass
from vdialects.tools.frontend import load_module
from vdialects.tools.jit import compile_module

MACHINES = [
    get_machine_for_cpu("x86_64", "haswell"),
    get_machine_for_cpu("x86_64", "znver5"),
    get_machine_for_cpu("aarch64", "neoverse-v2"),
]
DIALECTS = ("vector", "llvm")
WIDTHS = (1, 2, 3, 4, 4, 8, 8, 16)


def run_and_check_passes(passes, text, machine):
    """Apply `passes` to `text`, assert that output lanes are refined, and return the function."""
    module = load_module(text)
    machine.write_attribute(module)
    function = module.body.block.first_op
    before = collect_output_lanes(function)
    for stage in passes:
        stage.apply(Context(), module)
    module.verify()
    assert_refines(before, collect_output_lanes(function), f"{text}\n{module}")
    return function


def count_ops(function, *substrings):
    return sum(any(substring in op.name for substring in substrings) for op in function.walk())


def draw_mask(rng, total, width):
    """Return a mask that mostly selects a few adjacent lanes, so that loads can shrink."""
    start = rng.randrange(total)
    lanes = range(start, min(total, start + rng.choice((2, 4, total))))
    return [rng.choice(lanes) if rng.random() < 0.9 else -1 for _ in range(width)]


def draw_scalar(rng, net, values):
    source = rng.choice(values)
    return net.extract(source, rng.randrange(source.width))


def add_multi_result_op(net, text, widths):
    results = [Vector(f"%m{len(net.lines)}_{i}", width) for i, width in enumerate(widths)]
    net.lines.append(f"{', '.join(result.name for result in results)} = {text}")
    return results


def draw_vector_op(rng, net, a, partner, values):
    """Add one of the ops that only the `vector` dialect has, and return its results."""
    type, width = net.format_type(a), a.width
    match rng.randrange(7):
        case 0:
            size = rng.randint(1, width)
            attributes = (
                f"offsets = [{rng.randint(0, width - size)}], sizes = [{size}], strides = [1]"
            )
            return [
                net.add_op(
                    f"vector.extract_strided_slice {a.name} {{{attributes}}} : {type} to {{}}", size
                )
            ]
        case 1:
            part = rng.choice([value for value in values if value.width <= width])
            attributes = f"offsets = [{rng.randint(0, width - part.width)}], strides = [1]"
            operands = (
                f"{part.name}, {a.name} {{{attributes}}} : {net.format_type(part)} into {type}"
            )
            return [net.add_op(f"vector.insert_strided_slice {operands}", width)]
        case 2 if width <= 8:
            return [
                net.add_op(
                    f"vector.interleave {a.name}, {partner.name} : {type} -> {{}}", 2 * width
                )
            ]
        case 3 if width % 2 == 0:
            half = net.format_type(Vector("", width // 2))
            return add_multi_result_op(
                net, f"vector.deinterleave {a.name} : {type} -> {half}", [width // 2] * 2
            )
        case 4:
            scalars = add_multi_result_op(net, f"vector.to_elements {a.name} : {type}", [0] * width)
            names = ", ".join(scalar.name for scalar in rng.choices(scalars, k=4))
            return [net.add_op(f"vector.from_elements {names} : {{}}", 4)]
    scalar = draw_scalar(rng, net, values)
    return [net.add_op(f"vector.broadcast {scalar.name} : {net.element} to {{}}", width)]


def draw_op(rng, net, values, allows_undef):
    a = rng.choice(values[-3:])
    width = a.width
    partner = rng.choice([value for value in values if value.width == width])
    match rng.randrange(10):
        case 0:
            return [net.insert(draw_scalar(rng, net, values), a, rng.randrange(width))]
        case 1:
            return [net.build_arithmetic(rng.choice(("add", "mul")), a, partner)]
        case 2:
            point = "." * net.element.startswith("f")
            dense = f"dense<[{', '.join(f'{rng.randrange(99)}{point}' for _ in range(width))}]>"
            constant = (
                f"llvm.mlir.constant({dense} : {{}})" if net.is_llvm else f"arith.constant {dense}"
            )
            fillers = [constant, "llvm.mlir.poison", *["llvm.mlir.undef"] * allows_undef]
            return [net.add_op(rng.choice(fillers) + " : {}", width)]
        case 3 | 4:
            order = rng.sample(range(width), width)
            total = net.build_arithmetic("add", net.permute(a, order), net.permute(partner, order))
            inverse = [order.index(lane) if rng.random() < 0.9 else -1 for lane in range(width)]
            return [total, net.permute(total, inverse)][rng.random() < 0.8 :]
        case 5 | 6 | 7 if not net.is_llvm:
            return draw_vector_op(rng, net, a, partner, values)
        case 8:
            # A splat that only the next shuffle uses, beside its own source.
            lane = rng.randrange(width)
            lanes = [lane, rng.randrange(width), width + lane // 2 * 2]
            splat = net.shuffle(a, a, [lane] * width)
            return [net.shuffle(splat, a, rng.choices(lanes, k=width))]
    b = partner if net.is_llvm else rng.choice(values)
    return [net.shuffle(a, b, draw_mask(rng, width + b.width, rng.choice((width, *WIDTHS))))]


def draw_network(rng, dialect, allows_undef=True, max_op_count=12, widths=WIDTHS):
    element = rng.choice(("f32", "f64", "i8", "i16"))
    net = Network(element, rng.choices(widths, k=rng.randint(1, 3)), dialect)
    values = list(net.inputs)
    for _ in range(rng.randint(1, max_op_count)):
        values += draw_op(rng, net, values, allows_undef)
    net.results = [values[-1], *rng.choices(values[len(net.inputs) :], k=rng.randrange(3))]
    return net


def format_array_function(net, name="f"):
    """Return `net` as `@name(%in, %out)`, whose vectors are consecutive in the two arrays."""
    array = f"memref<?x{net.element}>"

    def emit_accesses(memory, vectors, text):
        start = 0
        for number, vector in enumerate(vectors):
            yield f"{memory}_{number} = arith.constant {start} : index"
            address = f"{memory}[{memory}_{number}] : {array}, {net.format_type(vector)}"
            yield text.format(vector.name, address)
            start += vector.width

    lines = [
        *emit_accesses("%in", net.inputs, "{} = vector.load {}"),
        *net.lines,
        *emit_accesses("%out", net.results, "vector.store {}, {}"),
    ]
    body = "\n".join(lines)
    return f"func.func @{name}(%in: {array}, %out: {array}) {{\n{body}\nreturn\n}}\n"


def format_pointer_function(net):
    """Return `net` as a function on pointers, without the benchmark's loop."""
    lines = net.format_memory_function("f").splitlines()
    loop_markers = ("%zero", "%one", "^", "%next")
    return "\n".join(
        line for line in lines if not any(substring in line for substring in loop_markers)
    )


@pytest.mark.parametrize("dialect", DIALECTS)
def test_random_networks_keep_their_lanes(dialect):
    rng, before, after = random.Random(dialect), 0, 0
    for _ in range(120):
        net = draw_network(rng, dialect)
        function = run_and_check_passes(
            [SimplifyShufflesPass()], net.format_register_function("f"), rng.choice(MACHINES)
        )
        before += sum("shuffle" in line for line in net.lines)
        after += count_ops(function, "shuffle")
    assert after < before / 2


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("form", [format_array_function, format_pointer_function])
def test_random_loads_keep_their_lanes_and_stay_in_bounds(dialect, form):
    rng, narrowed_count = random.Random(dialect + form.__name__), 0
    for _ in range(60):
        net = draw_network(rng, dialect, max_op_count=3, widths=(8, 16))
        function = run_and_check_passes([ShrinkLoadsPass()], form(net), rng.choice(MACHINES))
        lanes_by_value = evaluate_function(function)
        loads = [op for op in function.walk() if "load" in op.name]
        read = [offset for op in loads for offset in lanes_by_value[op.results[0]]]
        assert all(
            0 <= offset < net.bit_width // 8 * sum(v.width for v in net.inputs)
            for *_, offset in read
        )
        widths = {vector.width for vector in net.inputs}
        narrowed_count += any(len(lanes_by_value[op.results[0]]) not in widths for op in loads)
    assert narrowed_count > 10


@pytest.mark.parametrize(
    "splat",
    [
        "%splat = vector.shuffle %wide, %wide [1, 1, 1, 1] : vector<8xf32>, vector<8xf32>",
        "%splat = vector.shuffle %wide, %other [1, 1, 1, 1] : vector<8xf32>, vector<8xf32>",
    ],
)
def test_shrunk_load_keeps_every_lane_of_splat(splat):
    """The last shuffle asks for lane 0 of the splat, and its new form reads lanes 2 and 3."""
    program = compile_module(f"""func.func @f(%A: memref<8xf32>, %B: memref<8xf32>, %c: i1) {{
      %start = arith.constant 0 : index
      %wide = vector.load %A[%start] : memref<8xf32>, vector<8xf32>
      %other = vector.load %B[%start] : memref<8xf32>, vector<8xf32>
      {splat}
      scf.if %c {{
        %mixed = vector.shuffle %splat, %wide [4, 6, 0, 0] : vector<4xf32>, vector<8xf32>
        vector.store %mixed, %B[%start] : memref<8xf32>, vector<4xf32>
      }}
      return
    }}""")
    program.f(np.arange(10, 18, dtype="f4"), B := np.zeros(8, "f4"), True)
    assert B[:4].tolist() == [10, 12, 11, 11]


def test_native_code_agrees_before_and_after():
    rng = random.Random(0)
    nets = [draw_network(rng, dialect, allows_undef=False) for dialect in DIALECTS * 12]
    nets += [build_structured_network(name) for name in STRUCTURED_NETWORKS]
    module = load_module("".join(format_array_function(net, f"f{i}") for i, net in enumerate(nets)))
    unoptimized = compile_module(module, optimize=False)
    defined = [
        [lane is not None for lane in collect_output_lanes(function)] for function in module.ops
    ]
    for stage in (SimplifyShufflesPass(), ShrinkLoadsPass()):
        stage.apply(Context(), module)
    simplified = compile_module(module, optimize=False)
    for number, (net, mask) in enumerate(zip(nets, defined, strict=True)):
        dtype = net.element.replace("f", "float").replace("i", "int")
        source = (np.random.default_rng(number).random(64) * 100).astype(dtype)
        results = np.zeros((2, len(mask)), dtype)
        for program, result in zip((unoptimized, simplified), results, strict=True):
            program[f"f{number}"](source, result)
        assert results[0, mask].tobytes() == results[1, mask].tobytes(), format_array_function(net)


@pytest.mark.parametrize("dialect", DIALECTS)
@pytest.mark.parametrize("name", STRUCTURED_NETWORKS)
def test_structured_networks_reach_minimum_op_count(name, dialect):
    text = build_structured_network(name, dialect).format_register_function("f")
    for machine in MACHINES:
        function = run_and_check_passes([SimplifyShufflesPass()], text, machine)
        assert count_ops(function, "shuffle", "insert") == STRUCTURED_NETWORKS[name][-1]


@pytest.mark.parametrize("machine", MACHINES, ids=lambda machine: machine.cpu)
def test_butterfly_transpose_is_unchanged(machine):
    module = load_module(
        build_structured_network("butterfly transpose").format_register_function("f")
    )
    machine.write_attribute(module)
    before = str(module)
    SimplifyShufflesPass().apply(Context(), module)
    assert str(module) == before


@pytest.mark.parametrize("name", FAMILIES)
def test_benchmarks_networks_keep_their_lanes(name):
    for net, machine in zip(generate_family(name, 12, seed=1), MACHINES * 4, strict=True):
        run_and_check_passes([SimplifyShufflesPass()], net.format_register_function("f"), machine)


def test_inserts_need_fewer_instructions_than_with_llvm():
    require_tool("opt-22")
    require_tool("llc-22")
    name = "inserts, 3-4 sources"
    for cpu, ((_, llvm_counts), (_, vdialects_counts)) in compare_instruction_counts(
        generate_family(name, 30, seed=0)
    ).items():
        assert vdialects_counts.sum() <= MAX_INSTRUCTION_RATIOS[name][cpu] * llvm_counts.sum(), cpu
