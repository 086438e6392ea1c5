// A 3x3 median filter of an 8-bit image, from the least, middle and greatest value of each column.
//
// large: height=6007 width=9001
// small: height=107 width=141
// inputs: in=integers(0,256)
!in = memref<?x?xi8> // height + 2, width + 2
!sorted = memref<3x?xi8> // 3, width + 2
!out = memref<?x?xi8> // height, width

func.func @median(%height: index, %width: index, %in: !in, %sorted: !sorted, %out: !out) {
  affine.for %y = 0 to %height {
    affine.for %x = 0 to affine_map<()[s0] -> (s0 + 2)>()[%width] {
      %a = affine.load %in[%y, %x] : !in
      %a_2 = arith.extui %a : i8 to i32
      %b = affine.load %in[%y + 1, %x] : !in
      %b_2 = arith.extui %b : i8 to i32
      %c = affine.load %in[%y + 2, %x] : !in
      %c_2 = arith.extui %c : i8 to i32
      %0 = arith.minsi %a_2, %b_2 : i32
      %1 = arith.minsi %0, %c_2 : i32
      %2 = arith.trunci %1 : i32 to i8
      affine.store %2, %sorted[0, %x] : !sorted
      %3 = arith.minsi %a_2, %b_2 : i32
      %4 = arith.maxsi %a_2, %b_2 : i32
      %5 = arith.minsi %4, %c_2 : i32
      %6 = arith.maxsi %3, %5 : i32
      %7 = arith.trunci %6 : i32 to i8
      affine.store %7, %sorted[1, %x] : !sorted
      %8 = arith.maxsi %a_2, %b_2 : i32
      %9 = arith.maxsi %8, %c_2 : i32
      %10 = arith.trunci %9 : i32 to i8
      affine.store %10, %sorted[2, %x] : !sorted
    }
    affine.for %x = 0 to %width {
      %11 = affine.load %sorted[0, %x] : !sorted
      %12 = affine.load %sorted[0, %x + 1] : !sorted
      %13 = arith.extui %11 : i8 to i32
      %14 = arith.extui %12 : i8 to i32
      %15 = arith.maxsi %13, %14 : i32
      %16 = affine.load %sorted[0, %x + 2] : !sorted
      %17 = arith.extui %16 : i8 to i32
      %low = arith.maxsi %15, %17 : i32
      %18 = affine.load %sorted[2, %x] : !sorted
      %19 = affine.load %sorted[2, %x + 1] : !sorted
      %20 = arith.extui %18 : i8 to i32
      %21 = arith.extui %19 : i8 to i32
      %22 = arith.minsi %20, %21 : i32
      %23 = affine.load %sorted[2, %x + 2] : !sorted
      %24 = arith.extui %23 : i8 to i32
      %high = arith.minsi %22, %24 : i32
      %a_3 = affine.load %sorted[1, %x] : !sorted
      %a_4 = arith.extui %a_3 : i8 to i32
      %b_3 = affine.load %sorted[1, %x + 1] : !sorted
      %b_4 = arith.extui %b_3 : i8 to i32
      %c_3 = affine.load %sorted[1, %x + 2] : !sorted
      %c_4 = arith.extui %c_3 : i8 to i32
      %25 = arith.minsi %a_4, %b_4 : i32
      %26 = arith.maxsi %a_4, %b_4 : i32
      %27 = arith.minsi %26, %c_4 : i32
      %middle = arith.maxsi %25, %27 : i32
      %28 = arith.minsi %low, %middle : i32
      %29 = arith.maxsi %low, %middle : i32
      %30 = arith.minsi %29, %high : i32
      %31 = arith.maxsi %28, %30 : i32
      %32 = arith.trunci %31 : i32 to i8
      affine.store %32, %out[%y, %x] : !out
    }
  }
  return
}
