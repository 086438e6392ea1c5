// A third-order CIC filter that decimates interleaved 16-bit I/Q by 16, with integrators that wrap.
//
// large: outputs=500009
// small: outputs=451
// inputs: in=integers(-32768,32768) integrator=0 delay=0
!in = memref<?x2xi16> // 16 * outputs, 2
!integrator = memref<2x3xi32> // 2, 3
!delay = memref<2x3xi32> // 2, 3
!out = memref<?x2xi16> // outputs, 2

func.func @cic_decimator(%outputs: index, %in: !in, %integrator: !integrator, %delay: !delay,
    %out: !out) {
  %c12_i32 = arith.constant 12 : i32
  affine.for %n = 0 to %outputs {
    affine.for %c = 0 to 2 {
      affine.for %k = 0 to 16 {
        %0 = affine.load %in[%n * 16 + %k, %c] : !in
        %1 = affine.load %integrator[%c, 0] : !integrator
        %2 = arith.extsi %0 : i16 to i32
        %3 = arith.addi %1, %2 : i32
        affine.store %3, %integrator[%c, 0] : !integrator
        affine.for %stage = 1 to 3 {
          %4 = affine.load %integrator[%c, %stage - 1] : !integrator
          %5 = affine.load %integrator[%c, %stage] : !integrator
          %6 = arith.addi %5, %4 : i32
          affine.store %6, %integrator[%c, %stage] : !integrator
        }
      }
      %value = affine.load %integrator[%c, 2] : !integrator
      %value_2 = affine.for %stage = 0 to 3 iter_args(%value_in = %value) -> (i32) {
        %previous = affine.load %delay[%c, %stage] : !delay
        affine.store %value_in, %delay[%c, %stage] : !delay
        %value_3 = arith.subi %value_in, %previous : i32
        affine.yield %value_3 : i32
      }
      %7 = arith.shrsi %value_2, %c12_i32 : i32
      %8 = arith.trunci %7 : i32 to i16
      affine.store %8, %out[%n, %c] : !out
    }
  }
  return
}
