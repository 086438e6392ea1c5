// Validates the Luhn check digit of 16-digit card numbers.
//
// large: n=180000
// small: n=1500
// inputs: digits=integers(48,58)
!digits = memref<?x16xi8> // n, 16
!valid = memref<?xi8> // n

func.func @luhn_check(%n: index, %digits: !digits, %valid: !valid) {
  %c0_i32 = arith.constant 0 : i32
  %c48_i32 = arith.constant 48 : i32
  %c2 = arith.constant 2 : index
  %c0 = arith.constant 0 : index
  %c2_i32 = arith.constant 2 : i32
  %c9_i32 = arith.constant 9 : i32
  %c10_i32 = arith.constant 10 : i32
  %sum_slot = memref.alloca() : memref<i32>
  %digit_slot = memref.alloca() : memref<i32>
  affine.for %i = 0 to %n {
    memref.store %c0_i32, %sum_slot[] : memref<i32>
    affine.for %k = 0 to 16 {
      %digits_ik = affine.load %digits[%i, %k] : !digits
      %digits_ik_i32 = arith.extui %digits_ik : i8 to i32
      %difference = arith.subi %digits_ik_i32, %c48_i32 overflow<nsw> : i32
      memref.store %difference, %digit_slot[] : memref<i32>
      %remainder = arith.remsi %k, %c2 : index
      %is_equal = arith.cmpi eq, %remainder, %c0 : index
      scf.if %is_equal {
        %digit = memref.load %digit_slot[] : memref<i32>
        %digit_next = arith.muli %digit, %c2_i32 overflow<nsw> : i32
        memref.store %digit_next, %digit_slot[] : memref<i32>
        %digit_2 = memref.load %digit_slot[] : memref<i32>
        %is_greater = arith.cmpi sgt, %digit_2, %c9_i32 : i32
        scf.if %is_greater {
          %digit_3 = memref.load %digit_slot[] : memref<i32>
          %digit_next_2 = arith.subi %digit_3, %c9_i32 overflow<nsw> : i32
          memref.store %digit_next_2, %digit_slot[] : memref<i32>
        }
      }
      %digit_4 = memref.load %digit_slot[] : memref<i32>
      %sum = memref.load %sum_slot[] : memref<i32>
      %sum_next = arith.addi %sum, %digit_4 overflow<nsw> : i32
      memref.store %sum_next, %sum_slot[] : memref<i32>
    }
    %sum_2 = memref.load %sum_slot[] : memref<i32>
    %remainder_2 = arith.remsi %sum_2, %c10_i32 : i32
    %is_equal_2 = arith.cmpi eq, %remainder_2, %c0_i32 : i32
    %valid_new = arith.extui %is_equal_2 : i1 to i8
    affine.store %valid_new, %valid[%i] : !valid
  }
  return
}
