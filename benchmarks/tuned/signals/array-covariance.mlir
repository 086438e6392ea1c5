// The spatial covariance of an antenna array in each frequency bin, from interleaved I/Q snapshots.
//
// large: bins=129 snapshots=1001 antennas=21
// small: bins=5 snapshots=51 antennas=11
// inputs: x=uniform(-1,1)
!x = memref<?x?x?x2xf32> // bins, snapshots, antennas, 2
!R = memref<?x?x?x2xf32> // bins, antennas, antennas, 2

func.func @array_covariance(%bins: index, %snapshots: index, %antennas: index, %x: !x, %R: !R) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %b = 0 to %bins {
    affine.for %i = 0 to %antennas {
      affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%i) {
        %re, %im = affine.for %t = 0 to %snapshots iter_args(%re_in = %c0_f32, %im_in = %c0_f32) -> (f32, f32) {
          %0 = affine.load %x[%b, %t, %i, 0] : !x
          %1 = affine.load %x[%b, %t, %j, 0] : !x
          %2 = arith.mulf %0, %1 : f32
          %3 = affine.load %x[%b, %t, %i, 1] : !x
          %4 = affine.load %x[%b, %t, %j, 1] : !x
          %5 = arith.mulf %3, %4 : f32
          %6 = arith.addf %2, %5 : f32
          %re_2 = arith.addf %re_in, %6 : f32
          %7 = affine.load %x[%b, %t, %i, 1] : !x
          %8 = affine.load %x[%b, %t, %j, 0] : !x
          %9 = arith.mulf %7, %8 : f32
          %10 = affine.load %x[%b, %t, %i, 0] : !x
          %11 = affine.load %x[%b, %t, %j, 1] : !x
          %12 = arith.mulf %10, %11 : f32
          %13 = arith.subf %9, %12 : f32
          %im_2 = arith.addf %im_in, %13 : f32
          affine.yield %re_2, %im_2 : f32, f32
        }
        %14 = arith.index_cast %snapshots : index to i64
        %15 = arith.sitofp %14 : i64 to f32
        %16 = arith.divf %re, %15 : f32
        affine.store %16, %R[%b, %i, %j, 0] : !R
        %17 = arith.index_cast %snapshots : index to i64
        %18 = arith.sitofp %17 : i64 to f32
        %19 = arith.divf %im, %18 : f32
        affine.store %19, %R[%b, %i, %j, 1] : !R
        %20 = arith.index_cast %snapshots : index to i64
        %21 = arith.sitofp %20 : i64 to f32
        %22 = arith.divf %re, %21 : f32
        affine.store %22, %R[%b, %j, %i, 0] : !R
        %23 = arith.negf %im : f32
        %24 = arith.index_cast %snapshots : index to i64
        %25 = arith.sitofp %24 : i64 to f32
        %26 = arith.divf %23, %25 : f32
        affine.store %26, %R[%b, %j, %i, 1] : !R
      }
    }
  }
  return
}
