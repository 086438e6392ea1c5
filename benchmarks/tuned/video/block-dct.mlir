// JPEG's forward transform: the separable DCT of each 8x8 block, then quantisation.
//
// large: rows=379 columns=505
// small: rows=9 columns=15
// inputs: image=integers(0,256) basis=uniform(-0.5,0.5) steps=uniform(2,60)
!image = memref<?x?xi8> // 8 * rows, 8 * columns
!basis = memref<8x8xf32> // 8, 8
!steps = memref<8x8xf32> // 8, 8
!half = memref<8x8xf32> // 8, 8
!out = memref<?x?x8x8xi16> // rows, columns, 8, 8

func.func @block_dct(%rows: index, %columns: index, %image: !image, %basis: !basis, %steps: !steps,
    %half: !half, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  %c128_i32 = arith.constant 128 : i32
  affine.for %r = 0 to %rows {
    affine.for %c = 0 to %columns {
      affine.for %y = 0 to 8 {
        affine.for %u = 0 to 8 {
          %sum = affine.for %x = 0 to 8 iter_args(%sum_in = %c0_f32) -> (f32) {
            %0 = affine.load %image[%r * 8 + %y, %c * 8 + %x] : !image
            %1 = arith.extui %0 : i8 to i32
            %2 = arith.subi %1, %c128_i32 : i32
            %3 = affine.load %basis[%u, %x] : !basis
            %4 = arith.sitofp %2 : i32 to f32
            %5 = arith.mulf %4, %3 : f32
            %sum_2 = arith.addf %sum_in, %5 : f32
            affine.yield %sum_2 : f32
          }
          affine.store %sum, %half[%y, %u] : !half
        }
      }
      affine.for %v = 0 to 8 {
        affine.for %u = 0 to 8 {
          %sum_3 = affine.for %y = 0 to 8 iter_args(%sum_in_2 = %c0_f32) -> (f32) {
            %6 = affine.load %basis[%v, %y] : !basis
            %7 = affine.load %half[%y, %u] : !half
            %8 = arith.mulf %6, %7 : f32
            %sum_4 = arith.addf %sum_in_2, %8 : f32
            affine.yield %sum_4 : f32
          }
          %9 = affine.load %steps[%v, %u] : !steps
          %10 = arith.divf %sum_3, %9 : f32
          %11 = arith.fptosi %10 : f32 to i32
          %12 = arith.trunci %11 : i32 to i16
          affine.store %12, %out[%r, %c, %v, %u] : !out
        }
      }
    }
  }
  return
}
