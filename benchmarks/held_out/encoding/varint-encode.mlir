// Writes unsigned integers as LEB128 variable-length integers.
//
// large: n=400000
// small: n=3000
// inputs: values=integers(0,40000)
!values = memref<?xi32> // n
!out = memref<?xi8> // 5 * n
!written = memref<1xi64> // 1

func.func @varint_encode(%n: index, %values: !values, %out: !out, %written: !written) {
  %c0 = arith.constant 0 : index
  %c128_i32 = arith.constant 128 : i32
  %c1 = arith.constant 1 : index
  %c7_i32 = arith.constant 7 : i32
  %position_out_2 = affine.for %i = 0 to %n iter_args(%position_in = %c0) -> (index) {
    %value = affine.load %values[%i] : !values
    %position_out, %value_out = scf.while (%position_in_2 = %position_in, %value_in = %value)
        : (index, i32) -> (index, i32) {
      %is_at_least = arith.cmpi uge, %value_in, %c128_i32 : i32
      scf.condition(%is_at_least) %position_in_2, %value_in : index, i32
    } do {
    ^body(%position: index, %value_2: i32):
      %merged = arith.ori %value_2, %c128_i32 : i32
      %position_next = arith.addi %position, %c1 : index
      %out_new = arith.trunci %merged : i32 to i8
      memref.store %out_new, %out[%position] : !out
      %value_next = arith.shrui %value_2, %c7_i32 : i32
      scf.yield %position_next, %value_next : index, i32
    }
    %position_next_2 = arith.addi %position_out, %c1 : index
    %value_out_i8 = arith.trunci %value_out : i32 to i8
    memref.store %value_out_i8, %out[%position_out] : !out
    affine.yield %position_next_2 : index
  }
  %position_out_i64 = arith.index_cast %position_out_2 : index to i64
  affine.store %position_out_i64, %written[0] : !written
  return
}
