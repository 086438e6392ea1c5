// Spherical harmonics: each latitude's Fourier modes, with Legendre functions made by recurrence.
//
// large: latitudes=385 degrees=256
// small: latitudes=17 degrees=26
// inputs: sine=uniform(-0.9,0.9) a=uniform(1.95,2) b=uniform(0.99,1) coefficient=uniform(-1,1)
!sine = memref<?xf64> // latitudes
!a = memref<?x?xf64> // degrees, degrees
!b = memref<?x?xf64> // degrees, degrees
!coefficient = memref<?x?x2xf64> // degrees, degrees, 2
!mode = memref<?x?x2xf64> // latitudes, degrees, 2

func.func @legendre_synthesis(%latitudes: index, %degrees: index, %sine: !sine, %a: !a, %b: !b,
    %coefficient: !coefficient, %mode: !mode) {
  %c1 = arith.constant 1.0 : f64
  %c0 = arith.constant 0.0 : f64
  %c2 = arith.constant 2.0 : f64
  %c3 = arith.constant 3.0 : f64
  affine.for %j = 0 to %latitudes {
    %x = affine.load %sine[%j] : !sine
    %0 = arith.mulf %x, %x : f64
    %1 = arith.subf %c1, %0 : f64
    %cosine = math.sqrt %1 : f64
    %sectoral = affine.for %m = 0 to %degrees iter_args(%sectoral_in = %c1) -> (f64) {
      %2 = affine.load %coefficient[%m, %m, 0] : !coefficient
      %re = arith.mulf %sectoral_in, %2 : f64
      %3 = affine.load %coefficient[%m, %m, 1] : !coefficient
      %im = arith.mulf %sectoral_in, %3 : f64
      %before, %p, %re_2, %im_2 = affine.for %l = affine_map<(d0) -> (d0 + 1)>(%m) to %degrees iter_args(%before_in = %c0, %p_in = %sectoral_in, %re_in = %re, %im_in = %im) -> (f64, f64, f64, f64) {
        %4 = affine.load %a[%m, %l] : !a
        %5 = arith.mulf %4, %x : f64
        %6 = arith.mulf %5, %p_in : f64
        %7 = affine.load %b[%m, %l] : !b
        %8 = arith.mulf %7, %before_in : f64
        %next = arith.subf %6, %8 : f64
        %9 = affine.load %coefficient[%m, %l, 0] : !coefficient
        %10 = arith.mulf %next, %9 : f64
        %re_3 = arith.addf %re_in, %10 : f64
        %11 = affine.load %coefficient[%m, %l, 1] : !coefficient
        %12 = arith.mulf %next, %11 : f64
        %im_3 = arith.addf %im_in, %12 : f64
        affine.yield %p_in, %next, %re_3, %im_3 : f64, f64, f64, f64
      }
      affine.store %re_2, %mode[%j, %m, 0] : !mode
      affine.store %im_2, %mode[%j, %m, 1] : !mode
      %13 = arith.index_cast %m : index to i32
      %14 = arith.sitofp %13 : i32 to f64
      %15 = arith.mulf %c2, %14 : f64
      %16 = arith.addf %15, %c3 : f64
      %17 = arith.index_cast %m : index to i32
      %18 = arith.sitofp %17 : i32 to f64
      %19 = arith.mulf %c2, %18 : f64
      %20 = arith.addf %19, %c2 : f64
      %21 = arith.divf %16, %20 : f64
      %22 = math.sqrt %21 : f64
      %23 = arith.mulf %cosine, %22 : f64
      %sectoral_2 = arith.mulf %sectoral_in, %23 : f64
      affine.yield %sectoral_2 : f64
    }
  }
  return
}
