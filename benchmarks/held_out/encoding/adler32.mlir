// The Adler-32 checksum of each block of a file, for blocks of up to 5552 bytes.
//
// large: blocks=1100 length=4096
// small: blocks=7 length=4096
// inputs: data=integers(0,256)
!data = memref<?x?xi8> // blocks, length
!checksums = memref<?xi32> // blocks

func.func @adler32(%blocks: index, %length: index, %data: !data, %checksums: !checksums) {
  %c1_i32 = arith.constant 1 : i32
  %c0_i32 = arith.constant 0 : i32
  %c65521_i32 = arith.constant 65521 : i32
  %c16_i32 = arith.constant 16 : i32
  affine.for %k = 0 to %blocks {
    %a_out, %b_out = affine.for %i = 0 to %length
        iter_args(%a_in = %c1_i32, %b_in = %c0_i32) -> (i32, i32) {
      %data_ki = affine.load %data[%k, %i] : !data
      %data_ki_i32 = arith.extui %data_ki : i8 to i32
      %a_next = arith.addi %a_in, %data_ki_i32 : i32
      %b_next = arith.addi %b_in, %a_next : i32
      affine.yield %a_next, %b_next : i32, i32
    }
    %remainder = arith.remui %b_out, %c65521_i32 : i32
    %shifted = arith.shli %remainder, %c16_i32 : i32
    %remainder_2 = arith.remui %a_out, %c65521_i32 : i32
    %checksums_new = arith.ori %shifted, %remainder_2 : i32
    affine.store %checksums_new, %checksums[%k] : !checksums
  }
  return
}
