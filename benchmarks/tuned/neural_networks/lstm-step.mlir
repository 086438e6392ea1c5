// One LSTM step for a batch of sequences, with a unit's four gates side by side.
//
// large: batch=61 units=250 features=301
// small: batch=5 units=18 features=37
// inputs: x=uniform(-1,1) weight=uniform(-0.1,0.1) bias=uniform(-0.5,0.5) cell=uniform(-1,1)
!x = memref<?x?xf32> // batch, features + units
!weight = memref<?x?xf32> // features + units, 4 * units
!bias = memref<?xf32> // 4 * units
!gates = memref<?x?xf32> // batch, 4 * units
!cell = memref<?x?xf32> // batch, units
!hidden = memref<?x?xf32> // batch, units

func.func @lstm_step(%batch: index, %units: index, %features: index, %x: !x, %weight: !weight,
    %bias: !bias, %gates: !gates, %cell: !cell, %hidden: !hidden) {
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %b = 0 to %batch {
    affine.for %g = 0 to affine_map<()[s0] -> (s0 * 4)>()[%units] {
      %sum = affine.load %bias[%g] : !bias
      %sum_2 = affine.for %k = 0 to affine_map<()[s0, s1] -> (s0 + s1)>()[%features, %units] iter_args(%sum_in = %sum) -> (f32) {
        %0 = affine.load %x[%b, %k] : !x
        %1 = affine.load %weight[%k, %g] : !weight
        %2 = arith.mulf %0, %1 : f32
        %sum_3 = arith.addf %sum_in, %2 : f32
        affine.yield %sum_3 : f32
      }
      affine.store %sum_2, %gates[%b, %g] : !gates
    }
  }
  affine.for %b = 0 to %batch {
    affine.for %u = 0 to %units {
      %3 = affine.load %gates[%b, %u * 4] : !gates
      %4 = arith.negf %3 : f32
      %5 = math.exp %4 : f32
      %6 = arith.addf %c1_f32, %5 : f32
      %input = arith.divf %c1_f32, %6 : f32
      %7 = affine.load %gates[%b, %u * 4 + 1] : !gates
      %8 = arith.negf %7 : f32
      %9 = math.exp %8 : f32
      %10 = arith.addf %c1_f32, %9 : f32
      %forget = arith.divf %c1_f32, %10 : f32
      %11 = affine.load %gates[%b, %u * 4 + 2] : !gates
      %12 = arith.negf %11 : f32
      %13 = math.exp %12 : f32
      %14 = arith.addf %c1_f32, %13 : f32
      %output = arith.divf %c1_f32, %14 : f32
      %15 = affine.load %cell[%b, %u] : !cell
      %16 = arith.mulf %forget, %15 : f32
      %17 = affine.load %gates[%b, %u * 4 + 3] : !gates
      %18 = math.tanh %17 : f32
      %19 = arith.mulf %input, %18 : f32
      %20 = arith.addf %16, %19 : f32
      affine.store %20, %cell[%b, %u] : !cell
      %21 = affine.load %cell[%b, %u] : !cell
      %22 = math.tanh %21 : f32
      %23 = arith.mulf %output, %22 : f32
      affine.store %23, %hidden[%b, %u] : !hidden
    }
  }
  return
}
