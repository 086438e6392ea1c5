// A flow network's correlation layer, channels first: two feature maps compared at 9x9 offsets.
//
// large: channels=64 height=47 width=79
// small: channels=9 height=5 width=11
// inputs: first=uniform(-1,1) second=uniform(-1,1)
!first = memref<?x?x?xf32> // channels, height, width
!second = memref<?x?x?xf32> // channels, height + 8, width + 8
!volume = memref<9x9x?x?xf32> // 9, 9, height, width

func.func @cost_volume(%channels: index, %height: index, %width: index, %first: !first,
    %second: !second, %volume: !volume) {
  %c0 = arith.constant 0.0 : f32
  %c0_1 = arith.constant 0.1 : f32
  affine.for %dy = 0 to 9 {
    affine.for %dx = 0 to 9 {
      affine.for %y = 0 to %height {
        affine.for %x = 0 to %width {
          %sum = affine.for %c = 0 to %channels iter_args(%sum_in = %c0) -> (f32) {
            %0 = affine.load %first[%c, %y, %x] : !first
            %1 = affine.load %second[%c, %y + %dy, %x + %dx] : !second
            %2 = arith.mulf %0, %1 : f32
            %sum_2 = arith.addf %sum_in, %2 : f32
            affine.yield %sum_2 : f32
          }
          %3 = arith.index_cast %channels : index to i32
          %4 = arith.sitofp %3 : i32 to f32
          %mean = arith.divf %sum, %4 : f32
          %5 = arith.cmpf ogt, %mean, %c0 : f32
          %6 = arith.mulf %c0_1, %mean : f32
          %7 = arith.select %5, %mean, %6 : f32
          affine.store %7, %volume[%dy, %dx, %y, %x] : !volume
        }
      }
    }
  }
  return
}
