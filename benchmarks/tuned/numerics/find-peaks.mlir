// The positions of the local maxima of a signal that exceed a threshold.
//
// large: n=1080000
// small: n=5000
// inputs: threshold=0.8
!x = memref<?xf32> // n
!position = memref<?xi32> // n // 2
!result = memref<1xi32> // 1

func.func @find_peaks(%n: index, %threshold: f32, %x: !x, %position: !position, %result: !result) {
  %c0_i32 = arith.constant 0 : i32
  %false = arith.constant false
  %c1_i32 = arith.constant 1 : i32
  %count_out = affine.for %i = 1 to affine_map<()[n] -> (n - 1)>()[%n]
      iter_args(%count_in = %c0_i32) -> (i32) {
    %x_i = affine.load %x[%i] : !x
    %is_greater = arith.cmpf ogt, %x_i, %threshold : f32
    %both = scf.if %is_greater -> (i1) {
      %x_i_2 = affine.load %x[%i] : !x
      %x_value = affine.load %x[%i - 1] : !x
      %is_greater_2 = arith.cmpf ogt, %x_i_2, %x_value : f32
      scf.yield %is_greater_2 : i1
    } else {
      scf.yield %false : i1
    }
    %both_2 = scf.if %both -> (i1) {
      %x_i_3 = affine.load %x[%i] : !x
      %x_value_2 = affine.load %x[%i + 1] : !x
      %is_at_least = arith.cmpf oge, %x_i_3, %x_value_2 : f32
      scf.yield %is_at_least : i1
    } else {
      scf.yield %false : i1
    }
    %count_merged = scf.if %both_2 -> (i32) {
      %count_next = arith.addi %count_in, %c1_i32 : i32
      %count_in_index = arith.index_cast %count_in : i32 to index
      %i_i32 = arith.index_cast %i : index to i32
      memref.store %i_i32, %position[%count_in_index] : !position
      scf.yield %count_next : i32
    } else {
      scf.yield %count_in : i32
    }
    affine.yield %count_merged : i32
  }
  affine.store %count_out, %result[0] : !result
  return
}
