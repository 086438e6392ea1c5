// A wavetable oscillator with linear interpolation, added to a mix buffer.
//
// large: n=1058400
// small: n=5000
// inputs: step=20.43 gain=0.5 table=uniform(-1,1)
!table = memref<2049xf32> // 2049
!out = memref<?xf32> // n

func.func @wavetable(%n: index, %step: f32, %gain: f32, %table: !table, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1_i32 = arith.constant 1 : i32
  %c2048_f32 = arith.constant 2048.0 : f32
  %phase_slot = memref.alloca() : memref<f32>
  %index_slot = memref.alloca() : memref<i32>
  %fraction_slot = memref.alloca() : memref<f32>
  memref.store %c0_f32, %phase_slot[] : memref<f32>
  affine.for %i = 0 to %n {
    %phase = memref.load %phase_slot[] : memref<f32>
    %phase_i32 = arith.fptosi %phase : f32 to i32
    memref.store %phase_i32, %index_slot[] : memref<i32>
    %phase_2 = memref.load %phase_slot[] : memref<f32>
    %index = memref.load %index_slot[] : memref<i32>
    %index_f32 = arith.sitofp %index : i32 to f32
    %difference = arith.subf %phase_2, %index_f32 : f32
    memref.store %difference, %fraction_slot[] : memref<f32>
    %index_2 = memref.load %index_slot[] : memref<i32>
    %index_index = arith.index_cast %index_2 : i32 to index
    %table_value = memref.load %table[%index_index] : !table
    %fraction = memref.load %fraction_slot[] : memref<f32>
    %index_3 = memref.load %index_slot[] : memref<i32>
    %sum = arith.addi %index_3, %c1_i32 : i32
    %sum_index = arith.index_cast %sum : i32 to index
    %table_value_2 = memref.load %table[%sum_index] : !table
    %index_4 = memref.load %index_slot[] : memref<i32>
    %index_index_2 = arith.index_cast %index_4 : i32 to index
    %table_value_3 = memref.load %table[%index_index_2] : !table
    %difference_2 = arith.subf %table_value_2, %table_value_3 : f32
    %product = arith.mulf %fraction, %difference_2 : f32
    %sum_2 = arith.addf %table_value, %product : f32
    %product_2 = arith.mulf %gain, %sum_2 : f32
    %out_i = affine.load %out[%i] : !out
    %out_new = arith.addf %out_i, %product_2 : f32
    affine.store %out_new, %out[%i] : !out
    %phase_3 = memref.load %phase_slot[] : memref<f32>
    %phase_next = arith.addf %phase_3, %step : f32
    memref.store %phase_next, %phase_slot[] : memref<f32>
    %phase_4 = memref.load %phase_slot[] : memref<f32>
    %is_at_least = arith.cmpf oge, %phase_4, %c2048_f32 : f32
    scf.if %is_at_least {
      %phase_5 = memref.load %phase_slot[] : memref<f32>
      %phase_next_2 = arith.subf %phase_5, %c2048_f32 : f32
      memref.store %phase_next_2, %phase_slot[] : memref<f32>
    }
  }
  return
}
