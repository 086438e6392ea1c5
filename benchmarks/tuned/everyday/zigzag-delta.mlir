// Delta encoding of 64-bit timestamps, with the sign moved to the lowest bit.
//
// large: n=1500007
// small: n=2000
// inputs: value=integers(1700000000000,1700000900000)
!value = memref<?xi64> // n
!code = memref<?xi64> // n

func.func @zigzag_delta(%n: index, %value: !value, %code: !code) {
  %c0_i64 = arith.constant 0 : i64
  %c1_i64 = arith.constant 1 : i64
  %c63_i64 = arith.constant 63 : i64
  %previous_out = affine.for %i = 0 to %n iter_args(%previous_in = %c0_i64) -> (i64) {
    %value_i = affine.load %value[%i] : !value
    %delta = arith.subi %value_i, %previous_in overflow<nsw> : i64
    %shifted = arith.shli %delta, %c1_i64 : i64
    %shifted_2 = arith.shrsi %delta, %c63_i64 : i64
    %code_new = arith.xori %shifted, %shifted_2 : i64
    affine.store %code_new, %code[%i] : !code
    %previous_next = affine.load %value[%i] : !value
    affine.yield %previous_next : i64
  }
  return
}
