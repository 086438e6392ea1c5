// The mean of a column for each value of an integer key.
//
// large: rows=2000000 groups=365
// small: rows=2200 groups=50
// inputs: key=integers(0,groups) total=0 count=0
!key = memref<?xi32> // rows
!value = memref<?xf64> // rows
!total = memref<?xf64> // groups
!count = memref<?xi32> // groups
!mean = memref<?xf64> // groups

func.func @group_mean(%rows: index, %groups: index, %key: !key, %value: !value, %total: !total,
    %count: !count, %mean: !mean) {
  %c1_i32 = arith.constant 1 : i32
  %c0_i32 = arith.constant 0 : i32
  %c0_f64 = arith.constant 0.0 : f64
  affine.for %i = 0 to %rows {
    %value_i = affine.load %value[%i] : !value
    %key_i = affine.load %key[%i] : !key
    %key_i_index = arith.index_cast %key_i : i32 to index
    %total_value = memref.load %total[%key_i_index] : !total
    %total_new = arith.addf %total_value, %value_i : f64
    memref.store %total_new, %total[%key_i_index] : !total
    %key_i_2 = affine.load %key[%i] : !key
    %key_i_index_2 = arith.index_cast %key_i_2 : i32 to index
    %count_value = memref.load %count[%key_i_index_2] : !count
    %count_new = arith.addi %count_value, %c1_i32 : i32
    memref.store %count_new, %count[%key_i_index_2] : !count
  }
  affine.for %g = 0 to %groups {
    %count_g = affine.load %count[%g] : !count
    %is_greater = arith.cmpi sgt, %count_g, %c0_i32 : i32
    %selected = scf.if %is_greater -> (f64) {
      %total_g = affine.load %total[%g] : !total
      %count_g_2 = affine.load %count[%g] : !count
      %count_g_f64 = arith.sitofp %count_g_2 : i32 to f64
      %quotient = arith.divf %total_g, %count_g_f64 : f64
      scf.yield %quotient : f64
    } else {
      scf.yield %c0_f64 : f64
    }
    affine.store %selected, %mean[%g] : !mean
  }
  return
}
