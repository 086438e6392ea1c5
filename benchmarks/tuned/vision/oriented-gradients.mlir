// Histograms of oriented gradients: each pixel of an 8x8 cell votes for one of nine directions.
//
// large: rows=89 columns=161
// small: rows=11 columns=17
// inputs: image=integers(0,256) direction=uniform(-1,1)
!image = memref<?x?xi8> // 8 * rows + 2, 8 * columns + 2
!direction = memref<9x2xf32> // 9, 2
!histogram = memref<?x?x9xf32> // rows, columns, 9

func.func @oriented_gradients(%rows: index, %columns: index, %image: !image, %direction: !direction,
    %histogram: !histogram) {
  %c0 = arith.constant 0.0 : f32
  %c0_i32 = arith.constant 0 : i32
  affine.for %r = 0 to %rows {
    affine.for %c = 0 to %columns {
      affine.for %b = 0 to 9 {
        affine.store %c0, %histogram[%r, %c, %b] : !histogram
      }
      affine.for %i = 0 to 8 {
        affine.for %j = 0 to 8 {
          %y = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1 + 1)>(%r, %i)
          %x = affine.apply affine_map<(d0, d1) -> (d0 * 8 + d1 + 1)>(%c, %j)
          %0 = affine.load %image[%y, %x + 1] : !image
          %1 = affine.load %image[%y, %x - 1] : !image
          %2 = arith.extui %0 : i8 to i32
          %3 = arith.extui %1 : i8 to i32
          %across = arith.subi %2, %3 : i32
          %across_2 = arith.sitofp %across : i32 to f32
          %4 = affine.load %image[%y + 1, %x] : !image
          %5 = affine.load %image[%y - 1, %x] : !image
          %6 = arith.extui %4 : i8 to i32
          %7 = arith.extui %5 : i8 to i32
          %down = arith.subi %6, %7 : i32
          %down_2 = arith.sitofp %down : i32 to f32
          %best, %bin = affine.for %b = 0 to 9 iter_args(%best_in = %c0, %bin_in = %c0_i32) -> (f32, i32) {
            %8 = affine.load %direction[%b, 0] : !direction
            %9 = arith.mulf %8, %across_2 : f32
            %10 = affine.load %direction[%b, 1] : !direction
            %11 = arith.mulf %10, %down_2 : f32
            %12 = arith.addf %9, %11 : f32
            %along = math.absf %12 : f32
            %13 = arith.cmpf ogt, %along, %best_in : f32
            %best_2, %bin_2 = scf.if %13 -> (f32, i32) {
              %bin_3 = arith.index_cast %b : index to i32
              scf.yield %along, %bin_3 : f32, i32
            } else {
              scf.yield %best_in, %bin_in : f32, i32
            }
            affine.yield %best_2, %bin_2 : f32, i32
          }
          %14 = arith.mulf %across_2, %across_2 : f32
          %15 = arith.mulf %down_2, %down_2 : f32
          %16 = arith.addf %14, %15 : f32
          %17 = math.sqrt %16 : f32
          %18 = arith.index_cast %bin : i32 to index
          %19 = memref.load %histogram[%r, %c, %18] : !histogram
          %20 = arith.addf %19, %17 : f32
          memref.store %20, %histogram[%r, %c, %18] : !histogram
        }
      }
    }
  }
  return
}
