// Base64 encoding: each group of three bytes becomes four characters.
//
// large: groups=1398101
// small: groups=4001
// inputs: in=integers(0,256) alphabet=integers(43,123)
!in = memref<?xi8> // 3 * groups
!alphabet = memref<64xi8> // 64
!out = memref<?xi8> // 4 * groups

func.func @base64_encode(%groups: index, %in: !in, %alphabet: !alphabet, %out: !out) {
  %c16_i32 = arith.constant 16 : i32
  %c8_i32 = arith.constant 8 : i32
  %c18_i32 = arith.constant 18 : i32
  %c12_i32 = arith.constant 12 : i32
  %c63_i32 = arith.constant 63 : i32
  %c6_i32 = arith.constant 6 : i32
  affine.for %i = 0 to %groups {
    %in_value = affine.load %in[%i * 3] : !in
    %in_value_i32 = arith.extui %in_value : i8 to i32
    %shifted = arith.shli %in_value_i32, %c16_i32 : i32
    %in_value_2 = affine.load %in[%i * 3 + 1] : !in
    %in_value_i32_2 = arith.extui %in_value_2 : i8 to i32
    %shifted_2 = arith.shli %in_value_i32_2, %c8_i32 : i32
    %merged = arith.ori %shifted, %shifted_2 : i32
    %in_value_3 = affine.load %in[%i * 3 + 2] : !in
    %in_value_i32_3 = arith.extui %in_value_3 : i8 to i32
    %bits = arith.ori %merged, %in_value_i32_3 : i32
    %shifted_3 = arith.shrui %bits, %c18_i32 : i32
    %shifted_i64 = arith.extui %shifted_3 : i32 to i64
    %shifted_index = arith.index_cast %shifted_i64 : i64 to index
    %out_new = memref.load %alphabet[%shifted_index] : !alphabet
    affine.store %out_new, %out[%i * 4] : !out
    %shifted_4 = arith.shrui %bits, %c12_i32 : i32
    %masked = arith.andi %shifted_4, %c63_i32 : i32
    %masked_i64 = arith.extui %masked : i32 to i64
    %masked_index = arith.index_cast %masked_i64 : i64 to index
    %out_new_2 = memref.load %alphabet[%masked_index] : !alphabet
    affine.store %out_new_2, %out[%i * 4 + 1] : !out
    %shifted_5 = arith.shrui %bits, %c6_i32 : i32
    %masked_2 = arith.andi %shifted_5, %c63_i32 : i32
    %masked_i64_2 = arith.extui %masked_2 : i32 to i64
    %masked_index_2 = arith.index_cast %masked_i64_2 : i64 to index
    %out_new_3 = memref.load %alphabet[%masked_index_2] : !alphabet
    affine.store %out_new_3, %out[%i * 4 + 2] : !out
    %masked_3 = arith.andi %bits, %c63_i32 : i32
    %masked_i64_3 = arith.extui %masked_3 : i32 to i64
    %masked_index_3 = arith.index_cast %masked_i64_3 : i64 to index
    %out_new_4 = memref.load %alphabet[%masked_index_3] : !alphabet
    affine.store %out_new_4, %out[%i * 4 + 3] : !out
  }
  return
}
