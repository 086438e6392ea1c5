// PNG's Paeth filter of an interleaved 8-bit RGB image, with the cost that picks a row's filter.
//
// large: height=1201 width=1601
// small: height=57 width=85
// inputs: in=integers(0,256)
!in = memref<?x?x3xi8> // height + 1, width + 1, 3
!out = memref<?x?x3xi8> // height, width, 3
!cost = memref<?xi32> // height

func.func @paeth(%height: index, %width: index, %in: !in, %out: !out, %cost: !cost) {
  %c0_i32 = arith.constant 0 : i32
  affine.for %y = 0 to %height {
    %sum = affine.for %x = 0 to %width iter_args(%sum_in = %c0_i32) -> (i32) {
      %sum_2 = affine.for %c = 0 to 3 iter_args(%sum_in_2 = %sum_in) -> (i32) {
        %left = affine.load %in[%y + 1, %x, %c] : !in
        %left_2 = arith.extui %left : i8 to i32
        %above = affine.load %in[%y, %x + 1, %c] : !in
        %above_2 = arith.extui %above : i8 to i32
        %corner = affine.load %in[%y, %x, %c] : !in
        %corner_2 = arith.extui %corner : i8 to i32
        %0 = arith.addi %left_2, %above_2 : i32
        %guess = arith.subi %0, %corner_2 : i32
        %1 = arith.subi %guess, %left_2 : i32
        %dl = math.absi %1 : i32
        %2 = arith.subi %guess, %above_2 : i32
        %da = math.absi %2 : i32
        %3 = arith.subi %guess, %corner_2 : i32
        %dc = math.absi %3 : i32
        %4 = arith.cmpi sle, %dl, %da : i32
        %5 = arith.cmpi sle, %dl, %dc : i32
        %6 = arith.andi %4, %5 : i1
        %7 = arith.cmpi sle, %da, %dc : i32
        %8 = arith.select %7, %above_2, %corner_2 : i32
        %nearest = arith.select %6, %left_2, %8 : i32
        %9 = affine.load %in[%y + 1, %x + 1, %c] : !in
        %10 = arith.extui %9 : i8 to i32
        %11 = arith.subi %10, %nearest : i32
        %12 = arith.trunci %11 : i32 to i8
        affine.store %12, %out[%y, %x, %c] : !out
        %13 = affine.load %out[%y, %x, %c] : !out
        %14 = arith.extsi %13 : i8 to i32
        %15 = math.absi %14 : i32
        %sum_3 = arith.addi %sum_in_2, %15 : i32
        affine.yield %sum_3 : i32
      }
      affine.yield %sum_2 : i32
    }
    affine.store %sum, %cost[%y] : !cost
  }
  return
}
