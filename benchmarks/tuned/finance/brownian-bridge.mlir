// Brownian paths of 64 steps with interleaved factors, by a bridge that halves each gap in turn.
//
// large: paths=40009 factors=3
// small: paths=19 factors=3
// inputs: dt=0.015625 draw=uniform(-2,2)
!draw = memref<?x64x?xf32> // paths, 64, factors
!path = memref<?x65x?xf32> // paths, 65, factors

func.func @brownian_bridge(%paths: index, %factors: index, %dt: f32, %draw: !draw, %path: !path) {
  %c0 = arith.constant 0.0 : f32
  %c64 = arith.constant 64.0 : f32
  %c1_index = arith.constant 1 : index
  %c32_index = arith.constant 32 : index
  %c0_5 = arith.constant 0.5 : f32
  %c0_index = arith.constant 0 : index
  %c2_index = arith.constant 2 : index
  affine.for %p = 0 to %paths {
    affine.for %f = 0 to %factors {
      affine.store %c0, %path[%p, 0, %f] : !path
      %0 = arith.mulf %c64, %dt : f32
      %1 = math.sqrt %0 : f32
      %2 = affine.load %draw[%p, 0, %f] : !draw
      %3 = arith.mulf %1, %2 : f32
      affine.store %3, %path[%p, 64, %f] : !path
      affine.for %level = 0 to 6 {
        %gaps = arith.shli %c1_index, %level : index
        %half = arith.shrsi %c32_index, %level : index
        %4 = arith.index_cast %half : index to i32
        %5 = arith.sitofp %4 : i32 to f32
        %6 = arith.mulf %c0_5, %5 : f32
        %7 = arith.mulf %6, %dt : f32
        %deviation = math.sqrt %7 : f32
        scf.for %k = %c0_index to %gaps step %c1_index {
          %8 = arith.muli %c2_index, %k : index
          %9 = arith.addi %8, %c1_index : index
          %middle = arith.muli %9, %half : index
          %10 = arith.subi %middle, %half : index
          %11 = memref.load %path[%p, %10, %f] : !path
          %12 = arith.addi %middle, %half : index
          %13 = memref.load %path[%p, %12, %f] : !path
          %14 = arith.addf %11, %13 : f32
          %mean = arith.mulf %c0_5, %14 : f32
          %15 = arith.addi %gaps, %k : index
          %16 = memref.load %draw[%p, %15, %f] : !draw
          %17 = arith.mulf %deviation, %16 : f32
          %18 = arith.addf %mean, %17 : f32
          memref.store %18, %path[%p, %middle, %f] : !path
        }
      }
    }
  }
  return
}
