// Unpacks 12-bit sensor samples, stored as two in every three bytes.
//
// large: pairs=2028000
// small: pairs=4000
// inputs: packed=integers(0,256)
!packed = memref<?xi8> // 3 * pairs
!out = memref<?xi16> // 2 * pairs

func.func @unpack_raw12(%pairs: index, %packed: !packed, %out: !out) {
  %c4_i32 = arith.constant 4 : i32
  %c15_i32 = arith.constant 15 : i32
  affine.for %i = 0 to %pairs {
    %packed_value = affine.load %packed[%i * 3 + 2] : !packed
    %low = arith.extui %packed_value : i8 to i32
    %packed_value_2 = affine.load %packed[%i * 3] : !packed
    %packed_value_i32 = arith.extui %packed_value_2 : i8 to i32
    %shifted = arith.shli %packed_value_i32, %c4_i32 : i32
    %masked = arith.andi %low, %c15_i32 : i32
    %merged = arith.ori %shifted, %masked : i32
    %out_new = arith.trunci %merged : i32 to i16
    affine.store %out_new, %out[%i * 2] : !out
    %packed_value_3 = affine.load %packed[%i * 3 + 1] : !packed
    %packed_value_i32_2 = arith.extui %packed_value_3 : i8 to i32
    %shifted_2 = arith.shli %packed_value_i32_2, %c4_i32 : i32
    %shifted_3 = arith.shrsi %low, %c4_i32 : i32
    %merged_2 = arith.ori %shifted_2, %shifted_3 : i32
    %out_new_2 = arith.trunci %merged_2 : i32 to i16
    affine.store %out_new_2, %out[%i * 2 + 1] : !out
  }
  return
}
