// The evoked response: the mean of the windows of a recording that start at each onset.
//
// large: epochs=1500 length=1250
// small: epochs=100 length=250
// inputs: gain=0.195 onset=integers(0,40*epochs) signal=integers(-2000,2000)
!onset = memref<?xi32> // epochs
!signal = memref<?xi16> // 40 * epochs + length
!response = memref<?xf32> // length

func.func @epoch_average(%epochs: index, %length: index, %gain: f32, %onset: !onset,
    %signal: !signal, %response: !response) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %i = 0 to %length {
    affine.store %c0_f32, %response[%i] : !response
  }
  affine.for %e = 0 to %epochs {
    affine.for %i = 0 to %length {
      %onset_e = affine.load %onset[%e] : !onset
      %onset_e_index = arith.index_cast %onset_e : i32 to index
      %sum = arith.addi %onset_e_index, %i : index
      %signal_value = memref.load %signal[%sum] : !signal
      %response_i = affine.load %response[%i] : !response
      %signal_value_f32 = arith.sitofp %signal_value : i16 to f32
      %response_new = arith.addf %response_i, %signal_value_f32 : f32
      affine.store %response_new, %response[%i] : !response
    }
  }
  affine.for %i = 0 to %length {
    %epochs_i64 = arith.index_cast %epochs : index to i64
    %epochs_f32 = arith.sitofp %epochs_i64 : i64 to f32
    %quotient = arith.divf %gain, %epochs_f32 : f32
    %response_i_2 = affine.load %response[%i] : !response
    %response_new_2 = arith.mulf %response_i_2, %quotient : f32
    affine.store %response_new_2, %response[%i] : !response
  }
  return
}
