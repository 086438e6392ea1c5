"""Keeps the large temporaries of code that Python calls, so that the next call has no page faults.

`malloc` returns large blocks to the system when they are freed. Word 5 of `vd.heap` instead starts
a list of such blocks, each of which holds minus its size in bytes, and then the next block. A
request takes the smallest block that is large enough, or else replaces a smaller one, so the list
never has more blocks than were in use at once. It is freed with the program.
"""

from .library_text import format_word_addresses
from .tracking import HEAP_PROLOGUE, LOCK, MUTEX_FUNCTIONS, UNLOCK

TAKE_BLOCK = "vd.take_block"
"""Like `vd.allocate`. The block's first word is the `table_bytes` to pass to `vd.track`."""

_MIN_BYTES, _MAX_BYTES = 32 << 10, 256 << 20

SOURCES = {
    # Unlinks the smallest block of at least `bytes`, or else the largest. The mutex is held.
    "vd.unlink_block": f"""
func.func private @vd.unlink_block(%bytes: i64) -> !llvm.ptr {{{HEAP_PROLOGUE}
  %worst = arith.constant -1 : i64
  cf.br ^test(%blocks_word, %null, %worst : !llvm.ptr, !llvm.ptr, i64)
^test(%link: !llvm.ptr, %best_link: !llvm.ptr, %best_cost: i64):
  %block = llvm.load %link : !llvm.ptr -> !llvm.ptr
  %is_end = llvm.icmp "eq" %block, %null : !llvm.ptr
  cf.cond_br %is_end, ^end, ^compare
^compare:
  %negated_size = llvm.load %block : !llvm.ptr -> i64
  %shortfall = arith.addi %bytes, %negated_size : i64
  %excess = arith.subi %c0, %shortfall : i64
  %penalty = arith.constant {_MAX_BYTES} : i64
  %penalized = arith.addi %shortfall, %penalty : i64
  %fits = arith.cmpi sge, %excess, %c0 : i64
  %cost = arith.select %fits, %excess, %penalized : i64
  %is_better = arith.cmpi ult, %cost, %best_cost : i64
  %next_best_link = llvm.select %is_better, %link, %best_link : i1, !llvm.ptr
  %next_best_cost = arith.select %is_better, %cost, %best_cost : i64
{format_word_addresses("block", next_link=1)}
  cf.br ^test(%next_link, %next_best_link, %next_best_cost : !llvm.ptr, !llvm.ptr, i64)
^end:
  %is_empty = llvm.icmp "eq" %best_link, %null : !llvm.ptr
  cf.cond_br %is_empty, ^done(%null : !llvm.ptr), ^unlink
^unlink:
  %best = llvm.load %best_link : !llvm.ptr -> !llvm.ptr
{format_word_addresses("best", after_best=1)}
  %following = llvm.load %after_best : !llvm.ptr -> !llvm.ptr
  llvm.store %following, %best_link : !llvm.ptr, !llvm.ptr
  cf.br ^done(%best : !llvm.ptr)
^done(%result: !llvm.ptr):
  return %result : !llvm.ptr
}}""",
    TAKE_BLOCK: f"""{MUTEX_FUNCTIONS}
func.func private @free(!llvm.ptr)
func.func private @vd.take_block(%bytes: i64, %alignment: i64, %message: !llvm.ptr)
    -> !llvm.ptr attributes {{no_inline}} {{\
{HEAP_PROLOGUE}
  %min = arith.constant {_MIN_BYTES} : i64
  %range = arith.constant {_MAX_BYTES - _MIN_BYTES} : i64
  %above_min = arith.subi %bytes, %min : i64
  %is_kept = arith.cmpi ule, %above_min, %range : i64
  %negated = arith.subi %c0, %bytes : i64
  cf.cond_br %is_kept, ^search, ^allocate(%c0 : i64)
^search:
  {LOCK}
  %block = call @vd.unlink_block(%bytes) : (i64) -> !llvm.ptr
  {UNLOCK}
  %is_missing = llvm.icmp "eq" %block, %null : !llvm.ptr
  cf.cond_br %is_missing, ^allocate(%negated : i64), ^compare
^compare:
  %negated_size = llvm.load %block : !llvm.ptr -> i64
  %fits = arith.cmpi sle, %negated_size, %negated : i64
  cf.cond_br %fits, ^done(%block : !llvm.ptr), ^replace
^replace:
  call @free(%block) : (!llvm.ptr) -> ()
  cf.br ^allocate(%negated : i64)
^allocate(%header: i64):
  %memory = call @vd.allocate(%bytes, %alignment, %message) : (i64, i64, !llvm.ptr) -> !llvm.ptr
  llvm.store %header, %memory : i64, !llvm.ptr
  cf.br ^done(%memory : !llvm.ptr)
^done(%result: !llvm.ptr):
  return %result : !llvm.ptr
}}""",
}
