// A delay-and-sum beamformer over interleaved 16-bit microphones, with whole-sample delays.
//
// large: beams=37 samples=48001 microphones=23
// small: beams=7 samples=501 microphones=11
// inputs: in=integers(-32768,32768) delay=integers(0,64)
!in = memref<?x?xi16> // samples + 64, microphones
!delay = memref<?x?xi32> // beams, microphones
!shading = memref<?xf32> // microphones
!out = memref<?x?xf32> // beams, samples

func.func @beamformer(%beams: index, %samples: index, %microphones: index, %in: !in, %delay: !delay,
    %shading: !shading, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %b = 0 to %beams {
    affine.for %n = 0 to %samples {
      %sum = affine.for %m = 0 to %microphones iter_args(%sum_in = %c0_f32) -> (f32) {
        %0 = affine.load %shading[%m] : !shading
        %1 = affine.load %delay[%b, %m] : !delay
        %2 = arith.index_cast %1 : i32 to index
        %3 = arith.addi %n, %2 : index
        %4 = memref.load %in[%3, %m] : !in
        %5 = arith.extsi %4 : i16 to i32
        %6 = arith.sitofp %5 : i32 to f32
        %7 = arith.mulf %0, %6 : f32
        %sum_2 = arith.addf %sum_in, %7 : f32
        affine.yield %sum_2 : f32
      }
      %8 = arith.index_cast %microphones : index to i64
      %9 = arith.sitofp %8 : i64 to f32
      %10 = arith.divf %sum, %9 : f32
      affine.store %10, %out[%b, %n] : !out
    }
  }
  return
}
