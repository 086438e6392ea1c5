"""An array lives as long as it can be used and no longer, and misuse of memory is an error."""

import ctypes
import gc
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest
from support.heap_usage import get_allocated_bytes

from vdialects.errors import RunError
from vdialects.tools.jit import compile_module

MIB = 1 << 20
MIB_ARRAY = f"memref<{MIB}xi8>"
CELL = "memref<i64>"
CONSTANTS = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64"""


def measure_growth_mib(action, count=8):
    gc.collect()
    before = get_allocated_bytes()
    for _ in range(count):
        action()
    return round((get_allocated_bytes() - before) / MIB)


def expect_failure(function, *arguments, match):
    with pytest.raises(RunError, match=match):
        function(*arguments)


def run_python(script):
    process = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300
    )
    assert process.returncode == 0, process.stderr
    return process.stdout


PUBLISHERS = {
    "callee": f"func.call @publish(%cell, %table, %i) : ({CELL}, memref<3x{CELL}>, index) -> ()",
    "returned": f"""%same = func.call @identity(%cell) : ({CELL}) -> {CELL}
      memref.store %same, %table[%i] : memref<3x{CELL}>""",
    "yielded": f"""%same = scf.execute_region -> {CELL} {{ scf.yield %cell : {CELL} }}
      memref.store %same, %table[%i] : memref<3x{CELL}>""",
}


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize("publisher", PUBLISHERS)
def test_escaping_allocas_have_distinct_memory(publisher, checked):
    source = f"""
    func.func private @identity(%a: {CELL}) -> {CELL} attributes {{no_inline}} {{
      return %a : {CELL}
    }}
    func.func private @publish(%a: {CELL}, %table: memref<3x{CELL}>, %i: index)
        attributes {{no_inline}} {{
      memref.store %a, %table[%i] : memref<3x{CELL}>
      return
    }}
    func.func @f(%k: index) -> i64 {{
      %table = memref.alloca() : memref<3x{CELL}>
      affine.for %i = 0 to 3 {{
        %cell = memref.alloca() : {CELL}
        %value = arith.index_cast %i : index to i64
        memref.store %value, %cell[] : {CELL}
        {PUBLISHERS[publisher]}
      }}
      %chosen = memref.load %table[%k] : memref<3x{CELL}>
      %result = memref.load %chosen[] : {CELL}
      return %result : i64
    }}"""
    assert list(map(compile_module(source, checked=checked).f, range(3))) == [0, 1, 2]


def test_alloca_has_distinct_memory_when_address_escapes_as_integer():
    source = f"""func.func @f(%addresses: memref<3xindex>) {{
      affine.for %i = 0 to 3 {{
        %cell = memref.alloca() : {CELL}
        %address = memref.extract_aligned_pointer_as_index %cell : {CELL} -> index
        affine.store %address, %addresses[%i] : memref<3xindex>
      }}
      return
    }}"""
    addresses = np.zeros(3, "i8")
    compile_module(source).f(addresses)
    assert len(set(addresses)) == 3


@pytest.mark.parametrize("checked", [False, True])
def test_scope_frees_its_allocas(checked):
    source = f"""func.func @f(%callback: i64, %last_address: memref<index>) {{
      %function = llvm.inttoptr %callback : i64 to !llvm.ptr
      affine.for %i = 0 to 5 {{
        memref.alloca_scope {{
          affine.for %j = 0 to 2 {{
            %array = memref.alloca() : {MIB_ARRAY}
            %address = memref.extract_aligned_pointer_as_index %array : {MIB_ARRAY} -> index
            memref.store %address, %last_address[] : memref<index>
          }}
          llvm.call %function() : !llvm.ptr, () -> ()
        }}
      }}
      return
    }}"""
    f, usage = compile_module(source, checked=checked).f, []
    callback = ctypes.CFUNCTYPE(None)(lambda: usage.append(get_allocated_bytes()))
    before = get_allocated_bytes()
    f(ctypes.cast(callback, ctypes.c_void_p).value, np.zeros((), "i8"))
    assert [round((during - before) / MIB) for during in usage] == [2] * 5


@pytest.mark.parametrize("bits", [24, 320])
def test_allocas_and_globals_include_integer_padding(bits):
    type = f"memref<3xi{bits}>"
    source = f"""memref.global @numbers : {type} = dense<[1, -2, 3]>
    func.func @f(%i: index) -> (i8, i8) {{
      %numbers = memref.get_global @numbers : {type}
      %first = memref.alloca() : {type}
      %second = memref.alloca() : {type}
      memref.copy %numbers, %first : {type} to {type}
      memref.copy %first, %second : {type} to {type}
      %x = memref.load %first[%i] : {type}
      %y = memref.load %second[%i] : {type}
      %narrow_x = arith.trunci %x : i{bits} to i8
      %narrow_y = arith.trunci %y : i{bits} to i8
      return %narrow_x, %narrow_y : i8, i8
    }}"""
    assert list(map(compile_module(source).f, range(3))) == [(1, 1), (-2, -2), (3, 3)]


def test_zero_size_does_not_hide_negative_one():
    source = """func.func @f(%n: index, %m: index) -> memref<?x?xf32> {
      %A = memref.alloc(%n, %m) : memref<?x?xf32>
      return %A : memref<?x?xf32>
    }"""
    f = compile_module(source).f
    assert f(3, 0).shape == (3, 0)
    expect_failure(f, -1, 0, match="a size is negative")


STATE = f"""
memref.global "private" @state : memref<memref<1x{MIB_ARRAY}>> = uninitialized
func.func @create(%value: i8, %is_valid: i1) -> {MIB_ARRAY} {{{CONSTANTS}
  %array = memref.alloc() : {MIB_ARRAY}
  %table = memref.alloc() : memref<1x{MIB_ARRAY}>
  %temporary = memref.alloc() : {MIB_ARRAY}
  memref.store %value, %array[%c0] : {MIB_ARRAY}
  memref.store %array, %table[%c0] : memref<1x{MIB_ARRAY}>
  %state = memref.get_global @state : memref<memref<1x{MIB_ARRAY}>>
  memref.store %table, %state[] : memref<memref<1x{MIB_ARRAY}>>
  cf.assert %is_valid, "invalid"
  scf.if %is_valid {{
    memref.dealloc %temporary : {MIB_ARRAY}
  }}
  return %array : {MIB_ARRAY}
}}
func.func @get(%detach: i1) -> ({MIB_ARRAY}, {MIB_ARRAY}) {{{CONSTANTS}
  %state = memref.get_global @state : memref<memref<1x{MIB_ARRAY}>>
  %table = memref.load %state[] : memref<memref<1x{MIB_ARRAY}>>
  %array = memref.load %table[%c0] : memref<1x{MIB_ARRAY}>
  scf.if %detach {{
    memref.dealloc %table : memref<1x{MIB_ARRAY}>
  }}
  return %array, %array : {MIB_ARRAY}, {MIB_ARRAY}
}}"""


def test_result_is_freed_unless_global_holds_it():
    program = compile_module(STATE)
    assert measure_growth_mib(lambda: program.create(7, True), count=1) == 1
    for _ in range(3):
        assert [array[0] for array in program.get(False)] == [7, 7]
    assert measure_growth_mib(lambda: program.get(True), count=1) == -1
    expect_failure(program.get, False, match=r"memref\.load: the memref has already been freed")


def test_failure_keeps_memory_held_by_global_until_unload():
    programs = [compile_module(STATE)]

    def call_failing():
        expect_failure(programs[0].create, 9, False, match="invalid")

    assert measure_growth_mib(call_failing, count=1) == 1
    assert programs[0].get(False)[0][0] == 9
    assert measure_growth_mib(lambda: (programs.clear(), gc.collect()), count=1) == -1


def test_result_outlives_its_program():
    source = """memref.global "private" @table : memref<3xi32> = dense<[4, 5, 6]>
    func.func @f() -> memref<3xi32> {
      %table = memref.get_global @table : memref<3xi32>
      return %table : memref<3xi32>
    }"""
    result = compile_module(source).f()
    gc.collect()
    assert result.tolist() == [4, 5, 6]


def test_failure_frees_allocations_of_every_thread():
    source = f"""
    func.func private @allocate() -> {MIB_ARRAY} attributes {{no_inline}} {{
      %array = memref.alloc() : {MIB_ARRAY}
      return %array : {MIB_ARRAY}
    }}
    func.func @f(%invalid: index, %A: {MIB_ARRAY}) {{{CONSTANTS}
      %count = arith.constant 12 : index
      %work = arith.constant 1000000000 : index
      polly.parallel %c0 to %count work %work {{
      ^part(%first: index, %stop: index):
        %array = func.call @allocate() : () -> {MIB_ARRAY}
        memref.copy %A, %array : {MIB_ARRAY} to {MIB_ARRAY}
        %is_valid = arith.cmpi ne, %first, %invalid : index
        cf.assert %is_valid, "invalid"
      }}
      return
    }}"""
    f, array = compile_module(source, optimize=False, threads=3).f, np.zeros(MIB, "i1")
    for index in (0, 6, 11):
        growth = measure_growth_mib(lambda k=index: expect_failure(f, k, array, match="invalid"))
        assert growth == 0


MISUSE = f"""
memref.global "private" @variable : memref<4xi64> = dense<3>
memref.global "private" @pointer : memref<{MIB_ARRAY}> = uninitialized
func.func private @free_it(%array: {MIB_ARRAY}) attributes {{no_inline}} {{
  memref.dealloc %array : {MIB_ARRAY}
  return
}}
func.func @free_others(%A: memref<4xi64>) -> memref<2xi64> {{
  %variable = memref.get_global @variable : memref<4xi64>
  %local = memref.alloca() : memref<4xi64>
  %shrunk = memref.realloc %A : memref<4xi64> to memref<2xi64>
  memref.dealloc %A : memref<4xi64>
  memref.dealloc %variable : memref<4xi64>
  memref.dealloc %local : memref<4xi64>
  return %shrunk : memref<2xi64>
}}
func.func @free_twice() {{
  %first = memref.alloc() : {MIB_ARRAY}
  call @free_it(%first) : ({MIB_ARRAY}) -> ()
  %second = memref.alloc() : {MIB_ARRAY}
  call @free_it(%first) : ({MIB_ARRAY}) -> ()
  return
}}
func.func @reallocate_freed() {{
  %array = memref.alloc() : {MIB_ARRAY}
  call @free_it(%array) : ({MIB_ARRAY}) -> ()
  %new = memref.realloc %array : {MIB_ARRAY} to memref<4xi8>
  return
}}
func.func @write(%count: index, %value: i8) {{{CONSTANTS}
  %array = memref.alloc() : {MIB_ARRAY}
  call @free_it(%array) : ({MIB_ARRAY}) -> ()
  scf.for %i = %c0 to %count step %c1 {{
    memref.store %value, %array[%i] : {MIB_ARRAY}
  }}
  return
}}
func.func @return_freed() -> {MIB_ARRAY} {{
  %array = memref.alloc() : {MIB_ARRAY}
  call @free_it(%array) : ({MIB_ARRAY}) -> ()
  return %array : {MIB_ARRAY}
}}
func.func @return_alloca() -> {MIB_ARRAY} {{
  %array = memref.alloca() : {MIB_ARRAY}
  %pointer = memref.get_global @pointer : memref<{MIB_ARRAY}>
  memref.store %array, %pointer[] : memref<{MIB_ARRAY}>
  return %array : {MIB_ARRAY}
}}
func.func @read_dead_alloca() -> i8 {{
  %pointer = memref.get_global @pointer : memref<{MIB_ARRAY}>
  %array = memref.load %pointer[] : memref<{MIB_ARRAY}>
  %value = affine.load %array[5] : {MIB_ARRAY}
  return %value : i8
}}"""


@pytest.mark.parametrize("optimize", [False, True])
def test_invalid_memory_use_is_ignored_or_raises(optimize):
    program = compile_module(MISUSE, optimize)
    assert program.free_others(np.arange(4)).tolist() == [0, 1]
    program.write(0, 1)

    def call_invalid_functions():
        expect_failure(program.free_twice, match=r":5:3: memref\.dealloc: .* already been freed")
        expect_failure(program.reallocate_freed, match=r"memref\.realloc: .* already been freed")
        expect_failure(program.write, 100, 1, match="store: .* already been freed")
        expect_failure(program.return_freed, match="@return_freed: result 0 has been freed")
        expect_failure(program.return_alloca, match="@return_alloca: result 0 has been freed")
        expect_failure(program.read_dead_alloca, match="load: .* already been freed")

    assert measure_growth_mib(call_invalid_functions) == 0


RECURSION = f"""
func.func private @descend(%n: i64) -> i64 {{{CONSTANTS}
  %is_done = arith.cmpi eq, %n, %zero : i64
  %depth = scf.if %is_done -> i64 {{
    scf.yield %zero : i64
  }} else {{
    %below = arith.subi %n, %one : i64
    %rest = func.call @count(%below) : (i64) -> i64
    %sum = arith.addi %rest, %one : i64
    scf.yield %sum : i64
  }}
  return %depth : i64
}}
func.func @count(%n: i64) -> i64 {{
  %depth = call @descend(%n) : (i64) -> i64
  return %depth : i64
}}
func.func @count_on_threads(%depths: memref<8xi64>) {{{CONSTANTS}
  %c8 = arith.constant 8 : index
  %work = arith.constant 1000000000 : index
  polly.parallel %c0 to %c8 work %work {{
  ^part(%first: index, %stop: index):
    scf.for %i = %first to %stop step %c1 {{
      %n = memref.load %depths[%i] : memref<8xi64>
      %depth = func.call @count(%n) : (i64) -> i64
    }}
  }}
  return
}}
func.func @large_frame(%A: memref<8000xi64>, %i: index) -> i64 {{
  %copy = memref.alloca() : memref<8000xi64>
  memref.copy %A, %copy : memref<8000xi64> to memref<8000xi64>
  %value = memref.load %copy[%i] : memref<8000xi64>
  return %value : i64
}}"""


def call_on_stack(size, function, *arguments):
    previous_size = threading.stack_size(size)
    try:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(function, *arguments).result()
    finally:
        threading.stack_size(previous_size)


def test_stack_overflow_is_error():
    """glibc may give a thread the larger stack of an earlier one, so this needs a new process."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        pool.submit(check_stack_overflows).result()


def check_stack_overflows():
    program, overflow = compile_module(RECURSION, threads=3), r"<source>:\d+:1: stack overflow"
    assert program.count(20_000) == 20_000
    expect_failure(program.count, -1, match=overflow)
    program.count_on_threads(np.full(8, 20_000))
    expect_failure(program.count_on_threads, np.array([99_999] * 7 + [-1]), match="stack overflow")
    assert call_on_stack(64 << 10, program.count, 100) == 100
    expect_failure(call_on_stack, 64 << 10, program.count, 20_000, match=overflow)
    array = np.arange(8000)
    expect_failure(call_on_stack, 64 << 10, program.large_frame, array, 5, match="62 KiB of stack")
    assert call_on_stack(256 << 10, program.large_frame, array, 5) == 5


def test_program_loads_and_unloads_in_fragmented_address_space():
    """The only free page above an 8 GiB mapping is too small for the program."""
    script = '''
import ctypes, pickle
from vdialects.tools.jit import compile_module

pickled = pickle.dumps(compile_module("""func.func @f(%x: f64, %is_valid: i1) -> f64 {
  cf.assert %is_valid, "invalid"
  %k = arith.constant 3.25 : f64
  %y = arith.mulf %x, %k : f64
  return %y : f64
}"""))
libc = ctypes.CDLL(None)
libc.mmap.restype = ctypes.c_size_t
def reserve(size):
    return libc.mmap(None, ctypes.c_size_t(size), 0, 0x22, -1, ctypes.c_long(0))
start = reserve(8 << 30)
while reserve(4096) > start:
    pass
libc.munmap(ctypes.c_size_t(start + (8 << 30) - 8192), ctypes.c_size_t(4096))
for _ in range(4):
    program = pickle.loads(pickled)
    assert libc.backtrace((ctypes.c_void_p * 8)(), 8) > 1
print(program.f(2, True))
'''
    assert run_python(script) == "6.5\n"
