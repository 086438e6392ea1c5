"""Every loop has a remark, a scalar statement has its cause, and the advice works."""

import re

import pytest
from random_tests.targets import force_schedules
from support.commands import ROOT
from xdsl.context import Context

from vdialects.patterns.pipelines import OptimizePass, detect_scops
from vdialects.patterns.polly.plans import enumerate_plans
from vdialects.patterns.remarks import remarks_of
from vdialects.tools.frontend import load_module
from vdialects.tools.host import SetTargetPass

COMPARES_WITH_FLOOR = True
HEADER = """!V = memref<?xf32>
func.func private @opaque()
func.func @f(%n: index, %m: index, %A: !V, %B: !V, %I: memref<?xindex>, %M: memref<?x?xf32>) {
%c0 = arith.constant 0 : index %c1 = arith.constant 1 : index %one = arith.constant 1.0 : f32
"""
FIRST_LINE = 5


def load_body(body):
    module = load_module(f"{HEADER}{body}\nfunc.return }}", "k")
    SetTargetPass(cpu="znver3").apply(Context(), module)
    return module


def collect_remarks(body, fast_math=False):
    OptimizePass(fast_math).apply(Context(), module := load_body(body))
    return remarks_of(module)


def fill(array, counter="%i"):
    return f"memref.store %one, {array}[{counter}] : !V"


def count_to(bound, body, counter="%i"):
    return f"scf.for {counter} = %c0 to {bound} step %c1 {{\n{body}\n}}"


DATA_DEPENDENT_WHILE = """scf.while (%k = %c0) : (index) -> index {
%more = arith.cmpi ne, %k, %n : index
scf.condition(%more) %k : index
} do { ^body(%k: index):
BODY
%next = memref.load %I[%k] : memref<?xindex>
scf.yield %next : index }"""
WHILE = "%last = " + DATA_DEPENDENT_WHILE
CALL = "func.call @opaque() : () -> ()"
ROW = "memref.store %one, %M[%i, %j] : memref<?x?xf32>"
# Each entry has a body, and the start of the remark of each of its loops, in order.
LOOPS = {
    "merged nests": (
        f"{count_to('%n', fill('%A'))}\n{count_to('%n', fill('%B'))}",
        ["", "shares the plan of the nest at k:5:1"],
    ),
    "inner loop": (count_to("%n", count_to("%m", ROW, "%j")), ["", "shares the plan"]),
    "unrolled loop": (
        f"affine.for %i = 0 to %n {{\naffine.for %j = 0 to 3 {{\n{ROW} }} }}",
        ["", "shares the plan"],
    ),
    "declined nest": (
        count_to("%n", f"{CALL}\n{count_to('%m', ROW, '%j')}\n{WHILE.replace('BODY', CALL)}"),
        ["left to LLVM: func.call at k:6:1", "", "left to LLVM: the trip count"],
    ),
    "loops in a while": (
        WHILE.replace(
            "BODY",
            count_to("%m", fill("%A"))
            + "\n%end = "
            + re.sub(r"%(k|more|next)\b", r"%\1.inner", DATA_DEPENDENT_WHILE).replace("BODY", CALL),
        ),
        ["left to LLVM: the trip count", "", "left to LLVM: the trip count"],
    ),
    "while in a nest": (
        count_to(
            "%m", WHILE.replace("BODY", "") + "\nmemref.store %last, %I[%i] : memref<?xindex>"
        ),
        ["", "shares the plan"],
    ),
    "counted while": (
        WHILE.replace("BODY", fill("%A", "%k"))
        .replace("memref.load %I[%k] : memref<?xindex>", "arith.addi %k, %c1 : index")
        .replace("cmpi ne", "cmpi slt"),
        ["S0 vectorised|left to LLVM: its loops take"],
    ),
    "search": (
        """%found = scf.while (%k = %c0) : (index) -> index {
        %x = memref.load %A[%k] : !V
        %more = arith.cmpf one, %x, %one : f32
        %next = arith.addi %k, %c1 : index
        %inside = arith.cmpi slt, %next, %n : index
        %both = arith.andi %more, %inside : i1
        scf.condition(%both) %next : index
        } do { ^body(%k: index): scf.yield %k : index }
        memref.store %found, %I[%c0] : memref<?xindex>""",
        ["search vectorised"],
    ),
    "dead loop": (count_to("%n", ""), ["removed"]),
    "closed form": (
        "%sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {\n"
        "%t = arith.addi %s, %m : index scf.yield %t : index }\n"
        "memref.store %sum, %I[%c0] : memref<?xindex>",
        ["removed"],
    ),
    "parallel": (
        f"scf.parallel (%i, %j) = (%c0, %c0) to (%n, %m) step (%c1, %c1) {{\n{ROW}\nscf.reduce }}",
        [""],
    ),
    "linalg": (
        "linalg.fill ins(%one : f32) outs(%A : !V)\nlinalg.add ins(%A, %A : !V, !V) outs(%B : !V)",
        ["", ""],
    ),
    "branches": (
        f"""cf.br ^outer(%c0 : index)
        ^outer(%i: index): %more = arith.cmpi slt, %i, %n : index
        cf.cond_br %more, ^inner(%c0 : index), ^exit
        ^inner(%j: index): {ROW} %j1 = arith.addi %j, %c1 : index
        %again = arith.cmpi slt, %j1, %m : index
        llvm.cond_br %again, ^inner(%j1 : index), ^latch // loop
        ^latch: %i1 = arith.addi %i, %c1 : index
        cf.br ^outer(%i1 : index) // loop
        ^exit:""",
        ["left to LLVM: this loop is written as branches"] * 2,
    ),
}
LOOP_LINE = re.compile(r"(scf|affine)\.(for|while|parallel)|linalg\.|// loop")


@pytest.mark.parametrize("name", LOOPS)
def test_each_loop_has_a_remark_at_its_line(name):
    body, patterns = LOOPS[name]
    lines = [k for k, text in enumerate(body.splitlines(), FIRST_LINE) if LOOP_LINE.search(text)]
    remarks = {}
    for remark in collect_remarks(body):
        _, line, _, text = remark.split(":", 3)
        remarks.setdefault(int(line), text.strip())
    assert sorted(remarks) == lines
    for line, pattern in zip(lines, patterns, strict=True):
        assert re.match(
            pattern or "S0 |scheduled without|left to LLVM: its loops take", remarks[line]
        ), remarks


def test_remarks_use_the_locations_of_a_front_end():
    inner = count_to("%m", ROW, "%j") + ' loc(fused["a: b.py":8:2, "c.py":1:1])'
    dead = count_to("%n", "") + ' loc(callsite("d.py":3:4 at "c.py":1:1))'
    remarks = collect_remarks(f'{count_to("%n", inner)} loc("name"("a: b.py":7:1))\n{dead}')
    assert remarks[0].startswith("a: b.py:7:1: ")
    assert remarks[1] == "a: b.py:8:2: shares the plan of the nest at a: b.py:7:1"
    assert remarks[2].startswith("d.py:3:4: removed") and len(remarks) == 3


def test_each_loop_of_a_kernel_has_a_remark():
    path = ROOT / "benchmarks/kernels/trisolv.mlir"
    OptimizePass().apply(Context(), module := load_module(path))
    lines = {k for k, text in enumerate(path.read_text().splitlines(), 1) if ".for " in text}
    assert {int(re.search(r":(\d+):\d+: ", text)[1]) for text in remarks_of(module)} == lines
    assert "removed" not in " ".join(remarks_of(module))


def find_cause(body):
    (remark,) = (text for text in collect_remarks(body) if " scalar: " in text)
    return remark


RECURRENCE = """affine.for %i = 1 to %n {
%x = affine.load %A[%i - 1] : !V
%y = arith.mulf %x, %x : f32
affine.store %y, %A[%i] : !V }"""


def test_cause_names_array_accesses_and_distance_and_outer_loop_lifts_it():
    assert find_cause(RECURRENCE) == (
        "k:5:1: the schedule keeps S0 scalar: the read of %A[i - 1] at k:6:1 depends on the write "
        "of %A[i] at k:8:1, at distance 1 along i; an outer loop over independent recurrences "
        "would supply lanes"
    )
    rows = RECURRENCE.replace("%A[", "%M[%row, ").replace("!V", "memref<?x?xf32>")
    remarks = " ".join(collect_remarks(f"affine.for %row = 0 to %m {{\n{rows} }}"))
    assert "vectorised row" in remarks and " scalar: " not in remarks


def test_cause_of_a_cycle_through_two_arrays_is_its_backward_dependence():
    body = """affine.for %i = 1 to %n {
    %x = affine.load %B[%i - 1] : !V
    %y = arith.mulf %x, %x : f32
    affine.store %y, %A[%i] : !V
    %z = affine.load %A[%i - 1] : !V
    affine.store %z, %B[%i] : !V }"""
    expected = "the read of %B[i - 1] at k:6:5 depends on the write of %B[i] at k:10:5"
    assert f"{expected}, at distance 1 along i" in find_cause(body)


def test_cause_of_a_reduction_is_the_element_that_some_lanes_share():
    body = """affine.for %i = 0 to %n {
    %x = affine.load %A[%i] : !V %s = affine.load %B[%i floordiv 8] : !V
    %t = arith.addf %s, %x fastmath<reassoc> : f32
    affine.store %t, %B[%i floordiv 8] : !V }"""
    assert re.search(r"write of %B\[.*\] at k:8:5, at distance 1 or more along i", find_cause(body))


def test_cause_of_an_indirect_update_has_no_distance_and_no_advice():
    body = """%k = memref.load %I[%i] : memref<?xindex>
    %x = memref.load %A[%k] : !V
    %y = arith.addf %x, %one : f32
    memref.store %y, %A[%k] : !V"""
    cause = find_cause(count_to("%n", body))
    assert "%A[_] at k:7:5 depends on the write of %A[_] at k:9:5" in cause
    assert cause.endswith("at a distance that depends on data along i")


DIVISION = """affine.for %i = 0 to %n {
%x = affine.load %I[%i] : memref<?xindex>
%y = arith.divsi %m, %x : index
affine.store %y, %I[%i] : memref<?xindex> }"""


def test_cause_without_a_dependence_is_two_costs():
    cause = find_cause(DIVISION)
    scalar, vector = re.search(
        r"about (\S+) cycles, and (\S+) with \d+ lanes along i", cause
    ).groups()
    assert float(scalar) <= float(vector) and "depends" not in cause


def make_accumulation(steps):
    return f"""%total = affine.for %i = 0 to %n iter_args(%s = %one) -> f32 {{
    %x = affine.load %A[%i] : !V
    {steps}
    affine.yield %t : f32 }}
    affine.store %total, %B[0] : !V"""


REDUCTIONS = {
    "sum": make_accumulation("%t = arith.addf %x, %s : f32"),
    "difference": make_accumulation("%t = arith.subf %s, %x : f32"),
    "product": make_accumulation("%t = arith.mulf %s, %x : f32"),
    "two terms": make_accumulation("%u = arith.addf %s, %x : f32 %t = arith.addf %u, %x : f32"),
    "expensive term": make_accumulation("%u = math.sqrt %x : f32 %t = arith.addf %s, %u : f32"),
    "conditional sum": make_accumulation(
        "%p = arith.cmpf ogt, %x, %one : f32 %t = scf.if %p -> f32 { "
        "%u = arith.addf %s, %x : f32 scf.yield %u : f32 } else { scf.yield %s : f32 }"
    ),
    "in memory": """affine.for %i = 0 to %n {
    %x = affine.load %A[%i] : !V %s = affine.load %B[0] : !V
    %t = arith.addf %s, %x : f32 affine.store %t, %B[0] : !V }""",
}


@pytest.mark.parametrize("name", REDUCTIONS)
def test_fast_math_is_advised_for_a_float_reduction_and_lifts_it(name):
    cause = find_cause(REDUCTIONS[name])
    assert re.search(r"of (%s|%B\[0\]) at k:\d+:\d+, at distance 1 along i", cause)
    kind = "product" if name == "product" else "sum"
    assert cause.endswith(f"fast_math (--fast-math) would allow this {kind} to be reordered")
    with force_schedules():
        remarks = " ".join(collect_remarks(REDUCTIONS[name], fast_math=True))
    assert " scalar: " not in remarks and "vectorised i" in remarks


@pytest.mark.parametrize(
    "steps",
    [
        "%t = arith.subf %x, %s : f32",
        "%u = arith.mulf %s, %x : f32 %t = arith.addf %u, %x : f32",
        "%t = arith.addf %s, %x : f32 affine.store %t, %A[%i] : !V",
    ],
)
def test_fast_math_is_not_advised_where_it_lifts_nothing(steps):
    assert "fast_math" not in find_cause(body := make_accumulation(steps))
    assert " scalar: " in " ".join(collect_remarks(body, fast_math=True))


def test_tuning_is_advised_for_the_floor_and_times_a_schedule():
    assert collect_remarks(DIVISION)[0].endswith("tuning (--tune) would time both")
    detect_scops(module := load_body(DIVISION), fast_math=False)
    (plans,) = enumerate_plans(module)
    assert any(plan.is_floor for plan in plans) and any(plan.choice for plan in plans)
