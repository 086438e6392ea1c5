// The largest stable time step of a gas flow, from its fastest wave.
//
// large: cells=650000
// small: cells=1000
// inputs: spacing=0.01 density=uniform(0.5,2) velocity=uniform(-3,3) pressure=uniform(0.5,2)
!density = memref<?xf64> // cells
!velocity = memref<?xf64> // cells
!pressure = memref<?xf64> // cells
!step = memref<1xf64> // 1

func.func @courant_step(%cells: index, %spacing: f64, %density: !density, %velocity: !velocity,
    %pressure: !pressure, %step: !step) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1_4_f64 = arith.constant 1.4 : f64
  %c0_8_f64 = arith.constant 0.8 : f64
  %fastest_slot = memref.alloca() : memref<f64>
  %speed_slot = memref.alloca() : memref<f64>
  memref.store %c0_f64, %fastest_slot[] : memref<f64>
  affine.for %i = 0 to %cells {
    %velocity_i = affine.load %velocity[%i] : !velocity
    %magnitude = math.absf %velocity_i : f64
    %pressure_i = affine.load %pressure[%i] : !pressure
    %product = arith.mulf %c1_4_f64, %pressure_i : f64
    %density_i = affine.load %density[%i] : !density
    %quotient = arith.divf %product, %density_i : f64
    %root = math.sqrt %quotient : f64
    %sum = arith.addf %magnitude, %root : f64
    memref.store %sum, %speed_slot[] : memref<f64>
    %speed = memref.load %speed_slot[] : memref<f64>
    %fastest = memref.load %fastest_slot[] : memref<f64>
    %is_greater = arith.cmpf ogt, %speed, %fastest : f64
    scf.if %is_greater {
      %speed_2 = memref.load %speed_slot[] : memref<f64>
      memref.store %speed_2, %fastest_slot[] : memref<f64>
    }
  }
  %product_2 = arith.mulf %c0_8_f64, %spacing : f64
  %fastest_2 = memref.load %fastest_slot[] : memref<f64>
  %step_new = arith.divf %product_2, %fastest_2 : f64
  affine.store %step_new, %step[0] : !step
  return
}
