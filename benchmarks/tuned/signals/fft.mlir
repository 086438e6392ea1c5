// A 256-point FFT of each interleaved frame, in constant geometry, left in bit-reversed order.
//
// large: frames=24007
// small: frames=9
// inputs: twiddle=uniform(-1,1) data=uniform(-1,1)
!twiddle = memref<8x128x2xf32> // 8, 128, 2
!data = memref<?x256x2xf32> // frames, 256, 2
!work = memref<256x2xf32> // 256, 2

func.func @fft(%frames: index, %twiddle: !twiddle, %data: !data, %work: !work) {
  affine.for %f = 0 to %frames {
    affine.for %stage = 0 to 8 {
      affine.for %k = 0 to 128 {
        %ar = affine.load %data[%f, %k, 0] : !data
        %ai = affine.load %data[%f, %k, 1] : !data
        %br = affine.load %data[%f, %k + 128, 0] : !data
        %bi = affine.load %data[%f, %k + 128, 1] : !data
        %wr = affine.load %twiddle[%stage, %k, 0] : !twiddle
        %wi = affine.load %twiddle[%stage, %k, 1] : !twiddle
        %dr = arith.subf %ar, %br : f32
        %di = arith.subf %ai, %bi : f32
        %0 = arith.addf %ar, %br : f32
        affine.store %0, %work[%k * 2, 0] : !work
        %1 = arith.addf %ai, %bi : f32
        affine.store %1, %work[%k * 2, 1] : !work
        %2 = arith.mulf %dr, %wr : f32
        %3 = arith.mulf %di, %wi : f32
        %4 = arith.subf %2, %3 : f32
        affine.store %4, %work[%k * 2 + 1, 0] : !work
        %5 = arith.mulf %dr, %wi : f32
        %6 = arith.mulf %di, %wr : f32
        %7 = arith.addf %5, %6 : f32
        affine.store %7, %work[%k * 2 + 1, 1] : !work
      }
      affine.for %k = 0 to 256 {
        %8 = affine.load %work[%k, 0] : !work
        affine.store %8, %data[%f, %k, 0] : !data
        %9 = affine.load %work[%k, 1] : !work
        affine.store %9, %data[%f, %k, 1] : !data
      }
    }
  }
  return
}
