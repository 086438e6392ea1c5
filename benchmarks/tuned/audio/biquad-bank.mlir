// One signal through a bank of second-order IIR filters, in transposed direct form II.
//
// large: bands=31 n=240000
// small: bands=10 n=600
// inputs: b=uniform(-1,1) a=uniform(-0.45,0.45) x=uniform(-1,1)
!b = memref<?x3xf32> // bands, 3
!a = memref<?x2xf32> // bands, 2
!x = memref<?xf32> // n
!y = memref<?x?xf32> // bands, n

func.func @biquad_bank(%bands: index, %n: index, %b: !b, %a: !a, %x: !x, %y: !y) {
  %c0 = arith.constant 0.0 : f32
  affine.for %k = 0 to %bands {
    %z1, %z2 = affine.for %i = 0 to %n iter_args(%z1_in = %c0, %z2_in = %c0) -> (f32, f32) {
      %in = affine.load %x[%i] : !x
      %0 = affine.load %b[%k, 0] : !b
      %1 = arith.mulf %0, %in : f32
      %out = arith.addf %1, %z1_in : f32
      %2 = affine.load %b[%k, 1] : !b
      %3 = arith.mulf %2, %in : f32
      %4 = affine.load %a[%k, 0] : !a
      %5 = arith.mulf %4, %out : f32
      %6 = arith.subf %3, %5 : f32
      %z1_2 = arith.addf %6, %z2_in : f32
      %7 = affine.load %b[%k, 2] : !b
      %8 = arith.mulf %7, %in : f32
      %9 = affine.load %a[%k, 1] : !a
      %10 = arith.mulf %9, %out : f32
      %z2_2 = arith.subf %8, %10 : f32
      affine.store %out, %y[%k, %i] : !y
      affine.yield %z1_2, %z2_2 : f32, f32
    }
  }
  return
}
