// Rounds the bit patterns of finite floats to bfloat16, with ties to even.
//
// large: n=2359296
// small: n=5000
// inputs: bits=integers(805306368,1082130432)
!bits = memref<?xi32> // n
!out = memref<?xi16> // n

func.func @round_bfloat16(%n: index, %bits: !bits, %out: !out) {
  %c32767_i32 = arith.constant 32767 : i32
  %c16_i32 = arith.constant 16 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %i = 0 to %n {
    %bits_i = affine.load %bits[%i] : !bits
    %sum = arith.addi %bits_i, %c32767_i32 : i32
    %bits_i_2 = affine.load %bits[%i] : !bits
    %shifted = arith.shrui %bits_i_2, %c16_i32 : i32
    %masked = arith.andi %shifted, %c1_i32 : i32
    %sum_2 = arith.addi %sum, %masked : i32
    %shifted_2 = arith.shrui %sum_2, %c16_i32 : i32
    %out_new = arith.trunci %shifted_2 : i32 to i16
    affine.store %out_new, %out[%i] : !out
  }
  return
}
