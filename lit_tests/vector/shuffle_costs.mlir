// RUN: vd-opt -p 'vd-set-target{cpu=haswell},vd-simplify-shuffles' %s | filecheck %s --check-prefixes=CHECK,AVX2
// RUN: vd-opt -p 'vd-set-target{cpu=znver5},vd-simplify-shuffles' %s | filecheck %s --check-prefixes=CHECK,AVX512
!v16 = vector<16xi8>
!v4 = vector<4xf32>

// AVX2 has an instruction for each of these masks, and needs three for the merged one.
// CHECK-LABEL: @a_new_mask_is_made_only_where_it_is_cheaper
// AVX2-NEXT:     vector.shuffle %a, %a [1, 0, 3,
// AVX2-NEXT:     vector.shuffle %{{.*}}, %b [3, 4, 5,
// AVX512-NEXT:   vector.shuffle %a, %b [2, 5, 4,
// CHECK-NEXT:    return
func.func @a_new_mask_is_made_only_where_it_is_cheaper(%a: !v16, %b: !v16) -> !v16 {
  %0 = vector.shuffle %a, %a [1, 0, 3, 2, 5, 4, 7, 6, 9, 8, 11, 10, 13, 12, 15, 14] : !v16, !v16
  %1 = vector.shuffle %0, %b [3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18] : !v16, !v16
  return %1 : !v16
}

// CHECK-LABEL: @a_shuffle_that_stays_earns_no_credit
// CHECK-NEXT:    %[[S:.*]] = vector.shuffle %a, %b [0, 4, 1, 5] :
// CHECK-NEXT:    vector.shuffle %[[S]], %[[S]] [3, 0, 2, 1] :
func.func @a_shuffle_that_stays_earns_no_credit(%a: !v4, %b: !v4) -> (!v4, !v4) {
  %0 = vector.shuffle %a, %b [0, 4, 1, 5] : !v4, !v4
  %1 = vector.shuffle %0, %0 [3, 0, 2, 1] : !v4, !v4
  return %0, %1 : !v4, !v4
}

// CHECK-LABEL: @nor_does_one_outside_the_loop
// CHECK-NEXT:    %[[S:.*]] = vector.shuffle %a, %b [0, 4, 1, 5] :
// CHECK-NEXT:    scf.for
// CHECK-NEXT:      vector.shuffle %[[S]], %[[S]] [3, 0, 2, 1] :
func.func @nor_does_one_outside_the_loop(%a: !v4, %b: !v4, %m: memref<?xf32>, %n: index) {
  %0 = vector.shuffle %a, %b [0, 4, 1, 5] : !v4, !v4
  scf.for %i = %n to %n step %n {
    %1 = vector.shuffle %0, %0 [3, 0, 2, 1] : !v4, !v4
    vector.store %1, %m[%i] : memref<?xf32>, !v4
  }
  return
}
