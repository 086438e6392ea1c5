// The peak and RMS level of each block of audio samples.
//
// large: blocks=5168 length=512
// small: blocks=14 length=512
// inputs: x=uniform(-1,1)
!x = memref<?x?xf32> // blocks, length
!peaks = memref<?xf32> // blocks
!rms = memref<?xf32> // blocks

func.func @level_meter(%blocks: index, %length: index, %x: !x, %peaks: !peaks, %rms: !rms) {
  %c0_f32 = arith.constant 0.0 : f32
  %peak_slot = memref.alloca() : memref<f32>
  %energy_slot = memref.alloca() : memref<f32>
  %sample_slot = memref.alloca() : memref<f32>
  affine.for %b = 0 to %blocks {
    memref.store %c0_f32, %peak_slot[] : memref<f32>
    memref.store %c0_f32, %energy_slot[] : memref<f32>
    affine.for %i = 0 to %length {
      %x_bi = affine.load %x[%b, %i] : !x
      memref.store %x_bi, %sample_slot[] : memref<f32>
      %sample = memref.load %sample_slot[] : memref<f32>
      %magnitude = math.absf %sample : f32
      %peak = memref.load %peak_slot[] : memref<f32>
      %is_greater = arith.cmpf ogt, %magnitude, %peak : f32
      scf.if %is_greater {
        %sample_2 = memref.load %sample_slot[] : memref<f32>
        %peak_next = math.absf %sample_2 : f32
        memref.store %peak_next, %peak_slot[] : memref<f32>
      }
      %sample_3 = memref.load %sample_slot[] : memref<f32>
      %sample_4 = memref.load %sample_slot[] : memref<f32>
      %product = arith.mulf %sample_3, %sample_4 : f32
      %energy = memref.load %energy_slot[] : memref<f32>
      %energy_next = arith.addf %energy, %product : f32
      memref.store %energy_next, %energy_slot[] : memref<f32>
    }
    %peak_2 = memref.load %peak_slot[] : memref<f32>
    affine.store %peak_2, %peaks[%b] : !peaks
    %energy_2 = memref.load %energy_slot[] : memref<f32>
    %length_i64 = arith.index_cast %length : index to i64
    %length_f32 = arith.sitofp %length_i64 : i64 to f32
    %quotient = arith.divf %energy_2, %length_f32 : f32
    %rms_new = math.sqrt %quotient : f32
    affine.store %rms_new, %rms[%b] : !rms
  }
  return
}
