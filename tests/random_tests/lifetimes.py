"""Random programs about lifetimes and symbols, each with a Python model of what it must do.

A program's main function runs a few steps. Each step is MLIR text that updates `%total`, and a
function that does the same to the model. `@f(%n, %failing_step)` fails inside that step.
"""

import ctypes
import gc
import random
import subprocess
from collections import Counter
from dataclasses import dataclass, field

from support.heap_usage import get_allocated_bytes

from vdialects.errors import RunError
from vdialects.tools.commands import build
from vdialects.tools.commands.c_header import assign_c_names
from vdialects.tools.jit import compile_module

NAMES = [
    *"exp sqrt main malloc free aligned_alloc memcpy memset memmove strlen abort write".split(),
    *"pthread_getspecific _setjmp vd_fail vd.fail vd.require vd.heap vd.key vd.part0 vd".split(),
    *"llvm llvm.trap llvm.memcpy .text .bss .Ltmp0 _GLOBAL_OFFSET_TABLE_ __divti3".split(),
    *"_mlir_ciface_main _mlir_ciface_f f exp.local a@b a%40b 0 plain größe".split(),
    *["", "a b", "a\0b", "\1x", 'a"b', "a\\b", "a\nb"],
]
CALLEE_SOURCE = "long widen_register(int x) { return x; }"
"""It takes an `int`, so it sees how a narrower argument was extended."""
NARROW_TYPES = {
    "i1": (1, False),
    "i8": (8, True),
    "i16": (16, True),
    "i8 {llvm.signext}": (8, True),
    "i8 {llvm.zeroext}": (8, False),
    "i16 {llvm.zeroext}": (16, False),
}
_ARRAY_BYTES = 256 << 10
_BIG = f"memref<{_ARRAY_BYTES // 8}xi64>"
_STEPS = ("table", "carried", "scope", "heap", "state", "narrow")


def quote_symbol(name):
    return '@"' + "".join(f"\\{byte:02X}" for byte in name.encode()) + '"'


@dataclass
class State:
    n: int
    held: int | None = None
    """The first element of the array that the global holds."""


@dataclass
class Program:
    name: str = ""
    text: str = ""
    models: list = field(default_factory=list)
    features: Counter = field(default_factory=Counter)

    def run_model(self, state, failing_step):
        """Return the total, or None if the call fails."""
        total = 0
        for index, model in enumerate(self.models):
            value = model(state)
            if index == failing_step:
                return None
            total = 3 * total + value
        return total


class Generator:
    """Each step defines `%value`, and contains `FAIL` where the call may fail."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.names = iter(self.random.sample(NAMES, len(NAMES)))
        self.symbols, self.program = [], Program()
        self.state = None
        self.narrow_type = self.random.choice(list(NARROW_TYPES))

    def define_function(self, signature, body):
        name, visibility = quote_symbol(next(self.names)), self.random.choice(["", "private"])
        attributes = self.random.choice(["", "attributes {no_inline}"])
        self.symbols.append(f"func.func {visibility} {name}{signature} {attributes} {{\n{body}\n}}")
        return name

    def emit_alias(self, source, type):
        """Return ops that define `%alias` as `source`, by one of several routes."""
        route = self.random.choice(["call", "cast", "if", "region", "select"])
        self.program.features[route] += 1
        if route == "call":
            name = self.define_function(f"(%a: {type}) -> {type}", f"return %a : {type}")
            return f"%alias = func.call {name}({source}) : ({type}) -> {type}"
        body = f"{{ scf.yield {source} : {type} }}"
        return {
            "cast": f"%alias = memref.cast {source} : {type} to {type}",
            "if": f"%alias = scf.if %is_odd -> {type} {body} else {body}",
            "region": f"%alias = scf.execute_region -> {type} {body}",
            "select": f"%alias = arith.select %is_odd, {source}, {source} : {type}",
        }[route]

    def make_cell(self):
        """Return a type, and ops that make `%alias` an alloca of it that holds `%n + %i`."""
        size = self.random.choice(["1", "5", "20000", "?"])
        type = f"memref<{size}xi64>"
        return type, (
            f"""%cell = memref.alloca({"%c1" * (size == "?")}) : {type}
            %counter = arith.index_cast %i : index to i64
            %content = arith.addi %n, %counter : i64
            memref.store %content, %cell[%c0] : {type}
            {self.emit_alias("%cell", type)}"""
        )

    def make_table_step(self):
        (type, cell), size = self.make_cell(), self.random.randint(2, 4)
        table, chosen = f"memref<{size}x{type}>", self.random.randrange(size)
        store = f"memref.store %alias, %table[%i] : {table}"
        if self.random.random() < 0.5:
            signature = f"(%alias: {type}, %table: {table}, %i: index)"
            name = self.define_function(signature, f"{store}\nreturn")
            store = f"func.call {name}(%alias, %table, %i) : ({type}, {table}, index) -> ()"
        text = f"""%table = memref.alloca() : {table}
        affine.for %i = 0 to {size} {{ {cell}\n{store} }}
        FAIL
        %chosen = affine.load %table[{chosen}] : {table}
        %value = memref.load %chosen[%c0] : {type}"""
        return text, lambda state: state.n + chosen

    def make_carried_step(self):
        """Each iteration reads the array of the one before, after it has written its own."""
        (type, cell), size = self.make_cell(), self.random.randint(2, 4)
        text = f"""%start = memref.alloca({"%c1" * ("?" in type)}) : {type}
        memref.store %zero, %start[%c0] : {type}
        %last, %value = affine.for %i = 0 to {size}
            iter_args(%previous = %start, %sum = %zero) -> ({type}, i64) {{
          {cell}
          %old = memref.load %previous[%c0] : {type}
          %next = arith.addi %sum, %old : i64
          affine.yield %alias, %next : {type}, i64
        }}
        FAIL"""
        return text, lambda state: sum(state.n + i for i in range(size - 1))

    def make_scope_step(self):
        """If the scope freed nothing, the heap would grow by more than the limit in the callee."""
        text = f"""%value = affine.for %i = 0 to 40 iter_args(%sum = %zero) -> i64 {{
          %term = memref.alloca_scope -> i64 {{
            %cell = memref.alloca() : {_BIG}
            %table = memref.alloca() : memref<{_BIG}>
            memref.store %n, %cell[%c0] : {_BIG}
            {self.emit_alias("%cell", _BIG)}
            memref.store %alias, %table[] : memref<{_BIG}>
            func.call @record_heap_usage() : () -> ()
            FAIL
            %loaded = memref.load %table[] : memref<{_BIG}>
            %element = memref.load %loaded[%c0] : {_BIG}
            memref.alloca_scope.return %element : i64
          }}
          %next = arith.addi %sum, %term : i64
          affine.yield %next : i64
        }}"""
        return text, lambda state: 40 * state.n

    def make_heap_step(self):
        free = f"memref.dealloc %alias : {_BIG}"
        if self.random.random() < 0.5:
            name = self.define_function(f"(%alias: {_BIG})", f"{free}\nreturn")
            free = f"func.call {name}(%alias) : ({_BIG}) -> ()"
        text = f"""%array = memref.alloc() : {_BIG}
        memref.store %n, %array[%c0] : {_BIG}
        {self.emit_alias("%array", _BIG)}
        FAIL
        %value = memref.load %alias[%c0] : {_BIG}
        {free}"""
        return text, lambda state: state.n

    def make_state_step(self):
        """Replace the array that a global holds, and give the first element of the old one."""
        if self.state is None:
            self.state = [quote_symbol(next(self.names)) for _ in range(2)]
            self.symbols += [
                f"memref.global {self.state[0]} : memref<{_BIG}> = uninitialized",
                f"memref.global {self.state[1]} : memref<i1> = dense<false>",
            ]
        text = f"""%state = memref.get_global {self.state[0]} : memref<{_BIG}>
        %flag = memref.get_global {self.state[1]} : memref<i1>
        %is_set = memref.load %flag[] : memref<i1>
        %value = scf.if %is_set -> i64 {{
          %old = memref.load %state[] : memref<{_BIG}>
          %element = memref.load %old[%c0] : {_BIG}
          memref.dealloc %old : {_BIG}
          scf.yield %element : i64
        }} else {{
          scf.yield %zero : i64
        }}
        %array = memref.alloc() : {_BIG}
        memref.store %n, %array[%c0] : {_BIG}
        {self.emit_alias("%array", _BIG)}
        memref.store %alias, %state[] : memref<{_BIG}>
        %true = arith.constant true
        memref.store %true, %flag[] : memref<i1>
        FAIL"""

        def model(state):
            old, state.held = state.held or 0, state.n
            return old

        return text, model

    def make_narrow_step(self):
        type, (bits, is_signed) = self.narrow_type.split()[0], NARROW_TYPES[self.narrow_type]
        text = f"""%narrow = arith.trunci %n : i64 to {type}
        %value = func.call @widen_register(%narrow) : ({type}) -> i64
        FAIL"""
        bias = is_signed << bits - 1
        return text, lambda state: (state.n + bias) % (1 << bits) - bias

    def make_program(self):
        program, body = self.program, []
        program.name = next(self.names)
        kinds = self.random.choices(_STEPS, k=self.random.randint(1, 4))
        for index, kind in enumerate(kinds):
            text, model = getattr(self, f"make_{kind}_step")()
            program.models.append(model)
            program.features[kind] += 1
            failure = f"""%step = arith.constant {index} : i64
            %continues = arith.cmpi ne, %step, %failing_step : i64
            cf.assert %continues, "step {index}\""""
            body.append(f"""%term{index} = scf.execute_region -> i64 {{
              {text.replace("FAIL", failure)}
              scf.yield %value : i64
            }}
            %scaled{index} = arith.muli %total{index}, %three : i64
            %total{index + 1} = arith.addi %scaled{index}, %term{index} : i64""")
        if self.state is not None:
            body.append(f"""%holder = memref.get_global {self.state[0]} : memref<{_BIG}>
            %result = memref.load %holder[] : memref<{_BIG}>""")
        else:
            body.append(f"""%result = memref.alloc() : {_BIG}
            memref.store %n, %result[%c0] : {_BIG}""")
        program.text = f"""func.func private @widen_register({self.narrow_type}) -> i64
        func.func private @record_heap_usage()
        {"\n".join(self.symbols)}
        func.func {quote_symbol(program.name)}(%n: i64, %failing_step: i64) -> (i64, {_BIG}) {{
          %c0 = arith.constant 0 : index
          %c1 = arith.constant 1 : index
          %zero = arith.constant 0 : i64
          %three = arith.constant 3 : i64
          %total0 = arith.constant 0 : i64
          %is_odd = arith.trunci %n : i64 to i1
          {"\n".join(body)}
          return %total{len(kinds)}, %result : i64, {_BIG}
        }}"""
        return program


def load_callees(directory):
    """Build the C functions that the programs declare, and return their library."""
    (directory / "callees.c").write_text(f"""#include <malloc.h>
    {CALLEE_SOURCE}
    size_t peak_bytes;
    void record_heap_usage(void) {{
      struct mallinfo2 info = mallinfo2();
      if (info.uordblks + info.hblkhd > peak_bytes) peak_bytes = info.uordblks + info.hblkhd;
    }}""")
    building = ["gcc", "-O1", "-shared", "-fPIC", "callees.c", "-o", "callees.so"]
    subprocess.run(building, cwd=directory, check=True)
    return ctypes.CDLL(str(directory / "callees.so"), ctypes.RTLD_GLOBAL)


def check_from_python(program, seed, callees):
    choose = random.Random(seed).choice
    options = {"optimize": choose([False, True]), "checked": choose([False, True])}
    function, state = compile_module(program.text, **options)[program.name], State(0)
    peak = ctypes.c_size_t.in_dll(callees, "peak_bytes")
    gc.collect()
    baseline = peak.value = get_allocated_bytes()
    for failing_step in [choose([-1, *range(len(program.models))]) for _ in range(6)] + [-1, -1]:
        state.n = choose([0x1234_80FE, -3, 0x17F, 6, 0x7654_3281])
        expected = program.run_model(state, failing_step)
        try:
            total, array = function(state.n, failing_step)
            assert (total, array[0]) == (expected, state.n)
            del array
        except RunError as error:
            assert expected is None and f"step {failing_step}" in str(error), error
        array_count = round((get_allocated_bytes() - baseline) / _ARRAY_BYTES)
        assert array_count == (state.held is not None), "arrays that are still allocated"
    assert peak.value - baseline < 20 * _ARRAY_BYTES, "a scope has not freed its arrays"


class _Results(ctypes.Structure):
    _fields_ = [("total", ctypes.c_int64), ("descriptor", ctypes.c_int64 * 5)]


def check_from_c(program, directory):
    source, object_file, library = (directory / name for name in ("p.mlir", "p.o", "p.so"))
    source.write_text(program.text)
    build.main([str(source), "-o", str(object_file)])
    exports = subprocess.check_output(["nm", "-gj", "--defined-only", object_file], text=True)
    assert all(n.startswith("_mlir_ciface_") or n == "vd_fail" for n in exports.splitlines())
    subprocess.run(["gcc", "-shared", object_file, "-o", library], check=True)
    public = [name for name in NAMES if f"func.func  {quote_symbol(name)}(" in program.text]
    in_order = sorted(public, key=lambda name: program.text.index(f" {quote_symbol(name)}("))
    function = ctypes.CDLL(str(library))[assign_c_names([*in_order, program.name])[program.name]]
    state, results = State(0x1234_80FE), _Results()
    for _ in range(2):
        function(ctypes.byref(results), ctypes.c_int64(state.n), ctypes.c_int64(-1))
        assert results.total == program.run_model(state, -1)
