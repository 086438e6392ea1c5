"""Prints a float as Python's `repr` does: with the fewest digits that identify it."""

PRINT_FLOAT = "vd.print_float"
FORMATS = ("%.*e", "%.*f")
"""The arguments that follow the float."""

SOURCES = {
    PRINT_FLOAT: """
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @snprintf(!llvm.ptr, i64, !llvm.ptr, ...) -> i32
func.func private @strtod(!llvm.ptr, !llvm.ptr) -> f64
func.func private @strchr(!llvm.ptr, i32) -> !llvm.ptr
func.func private @atoi(!llvm.ptr) -> i32
func.func private @vd.print_float(%x: f64, %scientific: !llvm.ptr, %fixed: !llvm.ptr) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %size = arith.constant 32 : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %text = llvm.alloca %size x i8 : (i64) -> !llvm.ptr
  %is_nan = arith.cmpf uno, %x, %x : f64
  %nan = arith.constant 0x7FF8000000000000 : f64
  %value = arith.select %is_nan, %nan, %x : f64
  cf.br ^format(%c0 : i32)
^format(%precision: i32):
  %length = llvm.call @snprintf(%text, %size, %scientific, %precision, %value)
    vararg(!llvm.func<i32 (!llvm.ptr, i64, !llvm.ptr, ...)>)
    : (!llvm.ptr, i64, !llvm.ptr, i32, f64) -> i32
  %parsed = call @strtod(%text, %null) : (!llvm.ptr, !llvm.ptr) -> f64
  %is_exact = arith.cmpf ueq, %parsed, %value : f64
  %c16 = arith.constant 16 : i32
  %is_longest = arith.cmpi eq, %precision, %c16 : i32
  %is_done = arith.ori %is_exact, %is_longest : i1
  %next = arith.addi %precision, %c1 : i32
  cf.cond_br %is_done, ^find_exponent, ^format(%next : i32)
^find_exponent:
  %letter_e = arith.constant 101 : i32
  %suffix = call @strchr(%text, %letter_e) : (!llvm.ptr, i32) -> !llvm.ptr
  %is_finite = llvm.icmp "ne" %suffix, %null : !llvm.ptr
  cf.cond_br %is_finite, ^choose, ^print(%scientific, %precision : !llvm.ptr, i32)
^choose:
  %digits = llvm.getelementptr %suffix[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %exponent = call @atoi(%digits) : (!llvm.ptr) -> i32
  %min_exponent = arith.constant -4 : i32
  %is_large_enough = arith.cmpi sge, %exponent, %min_exponent : i32
  %is_small_enough = arith.cmpi slt, %exponent, %c16 : i32
  %is_fixed = arith.andi %is_large_enough, %is_small_enough : i1
  %needed_decimals = arith.subi %precision, %exponent : i32
  %decimals = arith.maxsi %needed_decimals, %c1 : i32
  cf.cond_br %is_fixed, ^print(%fixed, %decimals : !llvm.ptr, i32),
    ^print(%scientific, %precision : !llvm.ptr, i32)
^print(%format: !llvm.ptr, %count: i32):
  %written = llvm.call @printf(%format, %count, %value)
    vararg(!llvm.func<i32 (!llvm.ptr, ...)>) : (!llvm.ptr, i32, f64) -> i32
  return
}"""
}
