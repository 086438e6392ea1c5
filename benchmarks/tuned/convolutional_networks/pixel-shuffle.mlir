// A super-resolution head in int8: a 1x1 convolution whose twelve outputs become 2x2 RGB pixels.
//
// large: height=361 width=641 channels=24
// small: height=21 width=37 channels=24
// inputs: in=integers(-128,128) weight=integers(-64,64) bias=integers(-2000,2000)
!in = memref<?x?x?xi8> // height, width, channels
!weight = memref<12x?xi8> // 12, channels
!bias = memref<12xi32> // 12
!rgb = memref<?x?x3xi8> // 2 * height, 2 * width, 3

func.func @pixel_shuffle(%height: index, %width: index, %channels: index, %in: !in,
    %weight: !weight, %bias: !bias, %rgb: !rgb) {
  %c128_i32 = arith.constant 128 : i32
  %c8_i32 = arith.constant 8 : i32
  %c0_i32 = arith.constant 0 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      affine.for %c = 0 to 3 {
        affine.for %dy = 0 to 2 {
          affine.for %dx = 0 to 2 {
            %filter = affine.apply affine_map<(d0, d1, d2) -> (d0 * 4 + d1 * 2 + d2)>(%c, %dy, %dx)
            %sum = affine.load %bias[%filter] : !bias
            %sum_2 = affine.for %k = 0 to %channels iter_args(%sum_in = %sum) -> (i32) {
              %0 = affine.load %in[%y, %x, %k] : !in
              %1 = affine.load %weight[%filter, %k] : !weight
              %2 = arith.extsi %0 : i8 to i32
              %3 = arith.extsi %1 : i8 to i32
              %4 = arith.muli %2, %3 : i32
              %sum_3 = arith.addi %sum_in, %4 : i32
              affine.yield %sum_3 : i32
            }
            %5 = arith.addi %sum_2, %c128_i32 : i32
            %6 = arith.shrsi %5, %c8_i32 : i32
            %7 = arith.addi %6, %c128_i32 : i32
            %8 = arith.maxsi %7, %c0_i32 : i32
            %9 = arith.minsi %8, %c255_i32 : i32
            %10 = arith.trunci %9 : i32 to i8
            affine.store %10, %rgb[%y * 2 + %dy, %x * 2 + %dx, %c] : !rgb
          }
        }
      }
    }
  }
  return
}
