// Removes the jumps of 2 pi from each channel's phase.
//
// large: channels=24 n=20000
// small: channels=4 n=900
// inputs: phase=uniform(-3.14159,3.14159)
!phase = memref<?x?xf32> // channels, n
!out = memref<?x?xf32> // channels, n

func.func @phase_unwrap(%channels: index, %n: index, %phase: !phase, %out: !out) {
  %c0_i32 = arith.constant 0 : i32
  %c3_1415927_f32 = arith.constant 3.1415927 : f32
  %c1_i32 = arith.constant 1 : i32
  %cm3_1415927_f32 = arith.constant -3.1415927 : f32
  %c6_2831855_f32 = arith.constant 6.2831855 : f32
  affine.for %c = 0 to %channels {
    %out_new = affine.load %phase[%c, 0] : !phase
    affine.store %out_new, %out[%c, 0] : !out
    %turns_out = affine.for %i = 1 to %n iter_args(%turns_in = %c0_i32) -> (i32) {
      %phase_ci = affine.load %phase[%c, %i] : !phase
      %phase_value = affine.load %phase[%c, %i - 1] : !phase
      %jump = arith.subf %phase_ci, %phase_value : f32
      %is_greater = arith.cmpf ogt, %jump, %c3_1415927_f32 : f32
      %turns_merged_2 = scf.if %is_greater -> (i32) {
        %turns_next = arith.subi %turns_in, %c1_i32 : i32
        scf.yield %turns_next : i32
      } else {
        %is_less = arith.cmpf olt, %jump, %cm3_1415927_f32 : f32
        %turns_merged = scf.if %is_less -> (i32) {
          %turns_next_2 = arith.addi %turns_in, %c1_i32 : i32
          scf.yield %turns_next_2 : i32
        } else {
          scf.yield %turns_in : i32
        }
        scf.yield %turns_merged : i32
      }
      %phase_ci_2 = affine.load %phase[%c, %i] : !phase
      %turns_merged_f32 = arith.sitofp %turns_merged_2 : i32 to f32
      %product = arith.mulf %turns_merged_f32, %c6_2831855_f32 : f32
      %out_new_2 = arith.addf %phase_ci_2, %product : f32
      affine.store %out_new_2, %out[%c, %i] : !out
      affine.yield %turns_merged_2 : i32
    }
  }
  return
}
