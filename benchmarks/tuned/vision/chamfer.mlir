// The 3-4 chamfer distance to the nearest dark pixel, in 16 bits, by a pass down and a pass up.
//
// large: height=1799 width=2401
// small: height=83 width=113
// inputs: threshold=3 in=integers(0,256) distance=30000
!in = memref<?x?xi8> // height, width
!distance = memref<?x?xi16> // height + 2, width + 2

func.func @chamfer(%height: index, %width: index, %threshold: i32, %in: !in, %distance: !distance) {
  %c0_i32 = arith.constant 0 : i32
  %c30000_i32 = arith.constant 30000 : i32
  %c4_i32 = arith.constant 4 : i32
  %c3_i32 = arith.constant 3 : i32
  affine.for %y = 1 to affine_map<()[s0] -> (s0 + 1)>()[%height] {
    affine.for %x = 1 to affine_map<()[s0] -> (s0 + 1)>()[%width] {
      %0 = affine.load %in[%y - 1, %x - 1] : !in
      %1 = arith.extui %0 : i8 to i32
      %2 = arith.cmpi slt, %1, %threshold : i32
      %best = arith.select %2, %c0_i32, %c30000_i32 : i32
      %3 = affine.load %distance[%y - 1, %x - 1] : !distance
      %4 = affine.load %distance[%y - 1, %x + 1] : !distance
      %5 = arith.extsi %3 : i16 to i32
      %6 = arith.extsi %4 : i16 to i32
      %7 = arith.minsi %5, %6 : i32
      %8 = arith.addi %7, %c4_i32 : i32
      %best_2 = arith.minsi %best, %8 : i32
      %9 = affine.load %distance[%y - 1, %x] : !distance
      %10 = affine.load %distance[%y, %x - 1] : !distance
      %11 = arith.extsi %9 : i16 to i32
      %12 = arith.extsi %10 : i16 to i32
      %13 = arith.minsi %11, %12 : i32
      %14 = arith.addi %13, %c3_i32 : i32
      %15 = arith.minsi %best_2, %14 : i32
      %16 = arith.trunci %15 : i32 to i16
      affine.store %16, %distance[%y, %x] : !distance
    }
  }
  affine.for %y_up = 0 to %height {
    %y = affine.apply affine_map<(d0)[s0] -> (s0 - d0)>(%y_up)[%height]
    affine.for %x_up = 0 to %width {
      %x = affine.apply affine_map<(d0)[s0] -> (s0 - d0)>(%x_up)[%width]
      %best_3 = affine.load %distance[%y, %x] : !distance
      %best_4 = arith.extsi %best_3 : i16 to i32
      %17 = affine.load %distance[%y + 1, %x - 1] : !distance
      %18 = affine.load %distance[%y + 1, %x + 1] : !distance
      %19 = arith.extsi %17 : i16 to i32
      %20 = arith.extsi %18 : i16 to i32
      %21 = arith.minsi %19, %20 : i32
      %22 = arith.addi %21, %c4_i32 : i32
      %best_5 = arith.minsi %best_4, %22 : i32
      %23 = affine.load %distance[%y + 1, %x] : !distance
      %24 = affine.load %distance[%y, %x + 1] : !distance
      %25 = arith.extsi %23 : i16 to i32
      %26 = arith.extsi %24 : i16 to i32
      %27 = arith.minsi %25, %26 : i32
      %28 = arith.addi %27, %c3_i32 : i32
      %29 = arith.minsi %best_5, %28 : i32
      %30 = arith.trunci %29 : i32 to i16
      affine.store %30, %distance[%y, %x] : !distance
    }
  }
  return
}
