"""Tracks the heap memory of code that Python calls.

A tracked array's `allocated` field holds a handle, not a pointer. A handle is odd, and consists of
a generation (the upper 32 bits) and the index of an entry in the program's table. So a second
`memref.dealloc` is detected even if the memory has been allocated again, and the host can free
what a failed call leaks. An array that may escape to C keeps a raw pointer.

`vd.heap` and its entries are arrays of 64-bit words:

    0 entries   1 entry count   2 capacity   3 first free entry, or null   4 call count
    5 the blocks that `recycling` keeps   8... a mutex

    0 the handle, or if free the next one minus 1   1 the memory, or if free the next free entry
    2 its size in bytes if it holds memrefs, minus that if it is to be recycled, else 0
    3 the call that allocated it, or 0 if failed
"""

from xdsl.dialects import memref
from xdsl.dialects.builtin import ModuleOp, UnitAttr
from xdsl.ir import Operation

from .escapes import EscapeAnalysis
from .library_text import CONSTANTS, format_word_addresses

CREATES_HANDLE = "vd.makes_handle"
RELEASES_HANDLE = "vd.takes_handle"
"""Unit attributes, on ops that allocate and on ops that free."""
TESTS_HANDLE = "vd.tests_handle"
"""Makes a `memref.extract_aligned_pointer_as_index` give 0 if the array is freed, and else 1."""
IS_RECYCLED = "vd.is_recycled"
"""Marks a temporary, whose memory `recycling` may keep for a later one."""
MAY_DANGLE = "vd.may_dangle"
"""Gives a `memref.alloca` its own handle, which is released when its scope ends."""
HEAP = "vd.heap"
TRACK = "vd.track"
RELEASE = "vd.release"
TRACK_SCRATCH = "vd.track_scratch"
RELEASE_TRACKED_SCRATCH = "vd.release_tracked_scratch"
IS_LIVE = "vd.is_live"
DISOWN = "vd.disown"
HOST_FUNCTIONS = RELEASE, IS_LIVE, DISOWN
"""The functions that Python calls."""
RUN_CALL = "vd.run_call"
STACK_HANDLE = -1
"""The handle of any other `memref.alloca`. Releasing it is a no-op. It expires with the call."""

_FIRST_GENERATION = 1 << 30
"""The host scans all words of a descriptor for handles, so no handle may equal a valid size."""
HEAP_PROLOGUE = f"""{CONSTANTS}
  %heap = llvm.mlir.addressof @vd.heap : !llvm.ptr
{format_word_addresses("heap", count_word=1, capacity_word=2, free_word=3, calls_word=4)}
{format_word_addresses("heap", blocks_word=5, mutex=8)}"""
LOCK = "%locked = func.call @pthread_mutex_lock(%mutex) : (!llvm.ptr) -> i32"
UNLOCK = "%unlocked = func.call @pthread_mutex_unlock(%mutex) : (!llvm.ptr) -> i32"
MUTEX_FUNCTIONS = """
func.func private @pthread_mutex_lock(!llvm.ptr) -> i32
func.func private @pthread_mutex_unlock(!llvm.ptr) -> i32"""
_ENTRY_AT_INDEX = f"""
  %entries = llvm.load %heap : !llvm.ptr -> !llvm.ptr
  %entry = llvm.getelementptr %entries[%index] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.array<4 x i64>
{format_word_addresses("entry", memory_word=1, size_word=2, call_word=3)}"""

SOURCES = {
    HEAP: """
llvm.mlir.global external @vd.heap() {alignment = 64 : i64} : !llvm.array<16 x i64> {
  %zeros = llvm.mlir.zero : !llvm.array<16 x i64>
  llvm.return %zeros : !llvm.array<16 x i64>
}""",
    # Puts a new entry on the empty free list, unless there is no memory for it.
    "vd.add_entry": f"""
func.func private @realloc(!llvm.ptr, i64) -> !llvm.ptr
func.func private @vd.add_entry() attributes {{no_inline}} {{\
{HEAP_PROLOGUE}
  %index = llvm.load %count_word : !llvm.ptr -> i64
  %capacity = llvm.load %capacity_word : !llvm.ptr -> i64
  %is_full = arith.cmpi eq, %index, %capacity : i64
  cf.cond_br %is_full, ^grow, ^add
^grow:
  %c32 = arith.constant 32 : i64
  %doubled = arith.addi %capacity, %capacity : i64
  %new_capacity = arith.addi %doubled, %c32 : i64
  %bytes = arith.muli %new_capacity, %c32 : i64
  %old = llvm.load %heap : !llvm.ptr -> !llvm.ptr
  %new = call @realloc(%old, %bytes) : (!llvm.ptr, i64) -> !llvm.ptr
  %is_out_of_memory = llvm.icmp "eq" %new, %null : !llvm.ptr
  cf.cond_br %is_out_of_memory, ^done, ^grown
^grown:
  llvm.store %new, %heap : !llvm.ptr, !llvm.ptr
  llvm.store %new_capacity, %capacity_word : i64, !llvm.ptr
  cf.br ^add
^add:{_ENTRY_AT_INDEX}
  %first_generation = arith.constant {_FIRST_GENERATION << 32} : i64
  %low = arith.addi %index, %index : i64
  %even_handle = arith.ori %first_generation, %low : i64
  llvm.store %even_handle, %entry : i64, !llvm.ptr
  llvm.store %null, %memory_word : !llvm.ptr, !llvm.ptr
  llvm.store %entry, %free_word : !llvm.ptr, !llvm.ptr
  %count = arith.addi %index, %c1 : i64
  llvm.store %count, %count_word : i64, !llvm.ptr
  cf.br ^done
^done:
  return
}}""",
    TRACK: f"""{MUTEX_FUNCTIONS}
func.func private @free(!llvm.ptr)
func.func private @vd.track(%memory: !llvm.ptr, %table_bytes: i64, %message: !llvm.ptr)
    -> !llvm.ptr attributes {{no_inline}} {{\
{HEAP_PROLOGUE}
  %call = call @vd.get_call_number() : () -> i64
  {LOCK}
  %first = llvm.load %free_word : !llvm.ptr -> !llvm.ptr
  %is_empty = llvm.icmp "eq" %first, %null : !llvm.ptr
  scf.if %is_empty {{
    func.call @vd.add_entry() : () -> ()
  }}
  %entry = llvm.load %free_word : !llvm.ptr -> !llvm.ptr
  %is_allocated = llvm.icmp "ne" %entry, %null : !llvm.ptr
  %handle = scf.if %is_allocated -> i64 {{
{format_word_addresses("entry", memory_word=1, size_word=2, call_word=3)}
    %next = llvm.load %memory_word : !llvm.ptr -> !llvm.ptr
    llvm.store %next, %free_word : !llvm.ptr, !llvm.ptr
    llvm.store %memory, %memory_word : !llvm.ptr, !llvm.ptr
    llvm.store %table_bytes, %size_word : i64, !llvm.ptr
    llvm.store %call, %call_word : i64, !llvm.ptr
    %even = llvm.load %entry : !llvm.ptr -> i64
    %odd = arith.addi %even, %c1 : i64
    llvm.store %odd, %entry : i64, !llvm.ptr
    scf.yield %odd : i64
  }} else {{
    func.call @free(%memory) : (!llvm.ptr) -> ()
    scf.yield %c0 : i64
  }}
  {UNLOCK}
  call @vd.require(%is_allocated, %message) : (i1, !llvm.ptr) -> ()
  %allocated = llvm.inttoptr %handle : i64 to !llvm.ptr
  return %allocated : !llvm.ptr
}}""",
    # Returns null if the handle is stale. The caller holds the mutex.
    "vd.find_entry": f"""
func.func private @vd.find_entry(%handle: i64) -> !llvm.ptr {{{HEAP_PROLOGUE}
  %mask = arith.constant 0xFFFFFFFF : i64
  %low = arith.andi %handle, %mask : i64
  %index = arith.shrui %low, %c1 : i64
  %count = llvm.load %count_word : !llvm.ptr -> i64
  %exists = arith.cmpi ult, %index, %count : i64
  cf.cond_br %exists, ^compare, ^done(%null : !llvm.ptr)
^compare:{_ENTRY_AT_INDEX}
  %current = llvm.load %entry : !llvm.ptr -> i64
  %matches = arith.cmpi eq, %current, %handle : i64
  cf.cond_br %matches, ^done(%entry : !llvm.ptr), ^done(%null : !llvm.ptr)
^done(%found: !llvm.ptr):
  return %found : !llvm.ptr
}}""",
    IS_LIVE: f"""{MUTEX_FUNCTIONS}
func.func private @vd.is_live(%allocated: !llvm.ptr) -> i1 {{{HEAP_PROLOGUE}
  %true = arith.constant true
  %stack = arith.constant {STACK_HANDLE} : i64
  %handle = llvm.ptrtoint %allocated : !llvm.ptr to i64
  %is_odd = arith.trunci %handle : i64 to i1
  %is_heap = arith.cmpi ne, %handle, %stack : i64
  %is_tracked = arith.andi %is_odd, %is_heap : i1
  %is_live = scf.if %is_tracked -> i1 {{
    {LOCK}
    %entry = func.call @vd.find_entry(%handle) : (i64) -> !llvm.ptr
    {UNLOCK}
    %found = llvm.icmp "ne" %entry, %null : !llvm.ptr
    scf.yield %found : i1
  }} else {{
    scf.yield %true : i1
  }}
  return %is_live : i1
}}""",
    # Takes a handle or a pointer. Returns false if the handle is stale.
    RELEASE: f"""{MUTEX_FUNCTIONS}
func.func private @free(!llvm.ptr)
func.func private @vd.release(%allocated: !llvm.ptr) -> i1 attributes {{no_inline}} {{\
{HEAP_PROLOGUE}
  %true = arith.constant true
  %handle = llvm.ptrtoint %allocated : !llvm.ptr to i64
  %is_odd = arith.trunci %handle : i64 to i1
  cf.cond_br %is_odd, ^find, ^free(%allocated, %true : !llvm.ptr, i1)
^find:
  {LOCK}
  %entry = call @vd.find_entry(%handle) : (i64) -> !llvm.ptr
  %found = llvm.icmp "ne" %entry, %null : !llvm.ptr
  %tracked = scf.if %found -> !llvm.ptr {{
{format_word_addresses("entry", memory_word=1, size_word=2)}
    %block = llvm.load %memory_word : !llvm.ptr -> !llvm.ptr
    %next_generation = arith.constant 0xFFFFFFFF : i64
    %even = arith.addi %handle, %next_generation : i64
    llvm.store %even, %entry : i64, !llvm.ptr
    %next = llvm.load %free_word : !llvm.ptr -> !llvm.ptr
    llvm.store %next, %memory_word : !llvm.ptr, !llvm.ptr
    llvm.store %entry, %free_word : !llvm.ptr, !llvm.ptr
    %size = llvm.load %size_word : !llvm.ptr -> i64
    %is_recycled = arith.cmpi slt, %size, %c0 : i64
    scf.if %is_recycled {{
{format_word_addresses("block", link=1)}
      %first_block = llvm.load %blocks_word : !llvm.ptr -> !llvm.ptr
      llvm.store %size, %block : i64, !llvm.ptr
      llvm.store %first_block, %link : !llvm.ptr, !llvm.ptr
      llvm.store %block, %blocks_word : !llvm.ptr, !llvm.ptr
    }}
    %unused = llvm.select %is_recycled, %null, %block : i1, !llvm.ptr
    scf.yield %unused : !llvm.ptr
  }} else {{
    scf.yield %null : !llvm.ptr
  }}
  {UNLOCK}
  %stack = arith.constant {STACK_HANDLE} : i64
  %is_stack = arith.cmpi eq, %handle, %stack : i64
  %is_valid = arith.ori %found, %is_stack : i1
  cf.br ^free(%tracked, %is_valid : !llvm.ptr, i1)
^free(%memory: !llvm.ptr, %succeeded: i1):
  call @free(%memory) : (!llvm.ptr) -> ()
  return %succeeded : i1
}}""",
    # Takes a handle or a pointer. Returns the memory, which the caller must free, or else null.
    DISOWN: f"""{MUTEX_FUNCTIONS}
func.func private @vd.disown(%allocated: !llvm.ptr) -> !llvm.ptr {{{HEAP_PROLOGUE}
  %handle = llvm.ptrtoint %allocated : !llvm.ptr to i64
  %is_odd = arith.trunci %handle : i64 to i1
  cf.cond_br %is_odd, ^find, ^done(%allocated : !llvm.ptr)
^find:
  {LOCK}
  %entry = call @vd.find_entry(%handle) : (i64) -> !llvm.ptr
  %found = llvm.icmp "ne" %entry, %null : !llvm.ptr
  cf.cond_br %found, ^detach, ^release(%null : !llvm.ptr)
^detach:
{format_word_addresses("entry", memory_word=1, size_word=2)}
  %block = llvm.load %memory_word : !llvm.ptr -> !llvm.ptr
  llvm.store %null, %memory_word : !llvm.ptr, !llvm.ptr
  llvm.store %c0, %size_word : i64, !llvm.ptr
  cf.br ^release(%block : !llvm.ptr)
^release(%detached: !llvm.ptr):
  {UNLOCK}
  %was_live = call @vd.release(%allocated) : (!llvm.ptr) -> i1
  cf.br ^done(%detached : !llvm.ptr)
^done(%memory: !llvm.ptr):
  return %memory : !llvm.ptr
}}""",
    # The newest block of the list gets a handle, without memory, in the second word of its header.
    TRACK_SCRATCH: f"""
func.func private @vd.track_scratch(%list: !llvm.ptr, %message: !llvm.ptr)
    -> !llvm.ptr {{{CONSTANTS}
  %block = llvm.load %list : !llvm.ptr -> !llvm.ptr
{format_word_addresses("block", handle_word=1)}
  llvm.store %null, %handle_word : !llvm.ptr, !llvm.ptr
  %handle = call @vd.track(%null, %c0, %message) : (!llvm.ptr, i64, !llvm.ptr) -> !llvm.ptr
  llvm.store %handle, %handle_word : !llvm.ptr, !llvm.ptr
  return %handle : !llvm.ptr
}}""",
    RELEASE_TRACKED_SCRATCH: f"""
func.func private @vd.release_tracked_scratch(%list: !llvm.ptr) {{{CONSTANTS}
  cf.br ^test(%list : !llvm.ptr)
^test(%link: !llvm.ptr):
  %block = llvm.load %link : !llvm.ptr -> !llvm.ptr
  %is_last = llvm.icmp "eq" %block, %null : !llvm.ptr
  cf.cond_br %is_last, ^done, ^release
^release:
{format_word_addresses("block", handle_word=1)}
  %handle = llvm.load %handle_word : !llvm.ptr -> !llvm.ptr
  %was_live = call @vd.release(%handle) : (!llvm.ptr) -> i1
  cf.br ^test(%block : !llvm.ptr)
^done:
  call @vd.release_scratch(%list) : (!llvm.ptr) -> ()
  return
}}""",
    # Runs `vd.attempt` with a new call number. On failure, marks the call's entries for the host.
    RUN_CALL: f"""{MUTEX_FUNCTIONS}
func.func private @vd.run_call(%callee: !llvm.ptr, %buffer: !llvm.ptr) -> !llvm.ptr
    attributes {{no_inline}} {{\
{HEAP_PROLOGUE}
  %previous = llvm.atomicrmw add %calls_word, %c1 monotonic : !llvm.ptr, i64
  %call = arith.addi %previous, %c1 : i64
  %message = call @vd.attempt(%callee, %buffer, %call) : (!llvm.ptr, !llvm.ptr, i64) -> !llvm.ptr
  %failed = llvm.icmp "ne" %message, %null : !llvm.ptr
  scf.if %failed {{
    {LOCK}
    %count = llvm.load %count_word : !llvm.ptr -> i64
    scf.for %index = %c0 to %count step %c1 : i64 {{{_ENTRY_AT_INDEX}
      %owner = llvm.load %call_word : !llvm.ptr -> i64
      %is_own = arith.cmpi eq, %owner, %call : i64
      %marked = arith.select %is_own, %c0, %owner : i64
      llvm.store %marked, %call_word : i64, !llvm.ptr
    }}
    {UNLOCK}
  }}
  return %message : !llvm.ptr
}}""",
}


def _is_freed_in_own_block(op: Operation) -> bool:
    """Return whether the block of `op` frees its result, so that a C callee cannot own it."""
    users = (use.operation for use in op.results[0].uses)
    return any(isinstance(user, memref.DeallocOp) and user.parent is op.parent for user in users)


def mark_tracked_ops(module: ModuleOp) -> None:
    """Before lowering, mark the ops that create handles and those that release them."""
    analysis = None
    for op in module.walk():
        if op.name in ("memref.dealloc", "memref.realloc"):
            op.attributes[RELEASES_HANDLE] = UnitAttr()
        if op.name not in ("memref.alloc", "memref.alloca", "memref.realloc"):
            continue
        if _is_freed_in_own_block(op):
            op.attributes[IS_RECYCLED] = UnitAttr()
        else:
            analysis = analysis or EscapeAnalysis(module)
            if analysis.find_escapes(op.results[0]).is_captured:
                continue
        op.attributes[CREATES_HANDLE] = UnitAttr()
