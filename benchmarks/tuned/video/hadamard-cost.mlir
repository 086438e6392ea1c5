// A video encoder's SATD: the absolute sum of the Hadamard transform of each 4x4 block's residual.
//
// large: rows=1081 columns=1923
// small: rows=19 columns=37
// inputs: source=integers(0,256) predicted=integers(0,256)
!source = memref<?x?xi8> // 4 * rows, 4 * columns
!predicted = memref<?x?xi8> // 4 * rows, 4 * columns
!work = memref<4x4xi16> // 4, 4
!cost = memref<?x?xi32> // rows, columns

func.func @hadamard_cost(%rows: index, %columns: index, %source: !source, %predicted: !predicted,
    %work: !work, %cost: !cost) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %by = 0 to %rows {
    affine.for %bx = 0 to %columns {
      affine.for %i = 0 to 4 {
        %y = affine.apply affine_map<(d0, d1) -> (d0 * 4 + d1)>(%by, %i)
        %x = affine.apply affine_map<(d0) -> (d0 * 4)>(%bx)
        %0 = affine.load %source[%y, %x] : !source
        %1 = affine.load %predicted[%y, %x] : !predicted
        %2 = arith.extui %0 : i8 to i32
        %3 = arith.extui %1 : i8 to i32
        %d0 = arith.subi %2, %3 : i32
        %4 = affine.load %source[%y, %x + 1] : !source
        %5 = affine.load %predicted[%y, %x + 1] : !predicted
        %6 = arith.extui %4 : i8 to i32
        %7 = arith.extui %5 : i8 to i32
        %d1 = arith.subi %6, %7 : i32
        %8 = affine.load %source[%y, %x + 2] : !source
        %9 = affine.load %predicted[%y, %x + 2] : !predicted
        %10 = arith.extui %8 : i8 to i32
        %11 = arith.extui %9 : i8 to i32
        %d2 = arith.subi %10, %11 : i32
        %12 = affine.load %source[%y, %x + 3] : !source
        %13 = affine.load %predicted[%y, %x + 3] : !predicted
        %14 = arith.extui %12 : i8 to i32
        %15 = arith.extui %13 : i8 to i32
        %d3 = arith.subi %14, %15 : i32
        %a = arith.addi %d0, %d1 : i32
        %b = arith.subi %d0, %d1 : i32
        %c = arith.addi %d2, %d3 : i32
        %d = arith.subi %d2, %d3 : i32
        %16 = arith.addi %a, %c : i32
        %17 = arith.trunci %16 : i32 to i16
        affine.store %17, %work[%i, 0] : !work
        %18 = arith.addi %b, %d : i32
        %19 = arith.trunci %18 : i32 to i16
        affine.store %19, %work[%i, 1] : !work
        %20 = arith.subi %a, %c : i32
        %21 = arith.trunci %20 : i32 to i16
        affine.store %21, %work[%i, 2] : !work
        %22 = arith.subi %b, %d : i32
        %23 = arith.trunci %22 : i32 to i16
        affine.store %23, %work[%i, 3] : !work
      }
      %sum = affine.for %j = 0 to 4 iter_args(%sum_in = %c0_i32) -> (i32) {
        %24 = affine.load %work[0, %j] : !work
        %25 = affine.load %work[1, %j] : !work
        %26 = arith.extsi %24 : i16 to i32
        %27 = arith.extsi %25 : i16 to i32
        %a_2 = arith.addi %26, %27 : i32
        %28 = affine.load %work[0, %j] : !work
        %29 = affine.load %work[1, %j] : !work
        %30 = arith.extsi %28 : i16 to i32
        %31 = arith.extsi %29 : i16 to i32
        %b_2 = arith.subi %30, %31 : i32
        %32 = affine.load %work[2, %j] : !work
        %33 = affine.load %work[3, %j] : !work
        %34 = arith.extsi %32 : i16 to i32
        %35 = arith.extsi %33 : i16 to i32
        %c_2 = arith.addi %34, %35 : i32
        %36 = affine.load %work[2, %j] : !work
        %37 = affine.load %work[3, %j] : !work
        %38 = arith.extsi %36 : i16 to i32
        %39 = arith.extsi %37 : i16 to i32
        %d_2 = arith.subi %38, %39 : i32
        %40 = arith.addi %a_2, %c_2 : i32
        %41 = math.absi %40 : i32
        %42 = arith.addi %b_2, %d_2 : i32
        %43 = math.absi %42 : i32
        %44 = arith.addi %41, %43 : i32
        %45 = arith.subi %a_2, %c_2 : i32
        %46 = math.absi %45 : i32
        %47 = arith.addi %44, %46 : i32
        %48 = arith.subi %b_2, %d_2 : i32
        %49 = math.absi %48 : i32
        %50 = arith.addi %47, %49 : i32
        %sum_2 = arith.addi %sum_in, %50 : i32
        affine.yield %sum_2 : i32
      }
      %51 = arith.shrsi %sum, %c1_i32 : i32
      affine.store %51, %cost[%by, %bx] : !cost
    }
  }
  return
}
