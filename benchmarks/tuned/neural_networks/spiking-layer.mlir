// A spiking layer of leaky integrate-and-fire neurons, with int8 synapses and 16-bit potentials.
//
// large: steps=4001 inputs=701 neurons=403
// small: steps=41 inputs=101 neurons=117
// inputs: threshold=900 spike=integers(0,2) synapse=integers(-20,24) potential=0
!spike = memref<?x?xi8> // steps, inputs
!synapse = memref<?x?xi8> // inputs, neurons
!potential = memref<?xi16> // neurons
!fired = memref<?x?xi8> // steps, neurons

func.func @spiking_layer(%steps: index, %inputs: index, %neurons: index, %threshold: i32,
    %spike: !spike, %synapse: !synapse, %potential: !potential, %fired: !fired) {
  %c0_i32 = arith.constant 0 : i32
  %c3_i32 = arith.constant 3 : i32
  affine.for %t = 0 to %steps {
    affine.for %i = 0 to %inputs {
      %0 = affine.load %spike[%t, %i] : !spike
      %1 = arith.extui %0 : i8 to i32
      %2 = arith.cmpi ne, %1, %c0_i32 : i32
      scf.if %2 {
        affine.for %n = 0 to %neurons {
          %3 = affine.load %synapse[%i, %n] : !synapse
          %4 = affine.load %potential[%n] : !potential
          %5 = arith.extsi %4 : i16 to i32
          %6 = arith.extsi %3 : i8 to i32
          %7 = arith.addi %5, %6 : i32
          %8 = arith.trunci %7 : i32 to i16
          affine.store %8, %potential[%n] : !potential
        }
      }
    }
    affine.for %n = 0 to %neurons {
      %9 = affine.load %potential[%n] : !potential
      %10 = affine.load %potential[%n] : !potential
      %11 = arith.extsi %10 : i16 to i32
      %12 = arith.shrsi %11, %c3_i32 : i32
      %13 = arith.extsi %9 : i16 to i32
      %level = arith.subi %13, %12 : i32
      %14 = arith.cmpi sgt, %level, %threshold : i32
      %15 = arith.extui %14 : i1 to i8
      affine.store %15, %fired[%t, %n] : !fired
      %16 = arith.cmpi sgt, %level, %threshold : i32
      %17 = arith.select %16, %c0_i32, %level : i32
      %18 = arith.trunci %17 : i32 to i16
      affine.store %18, %potential[%n] : !potential
    }
  }
  return
}
