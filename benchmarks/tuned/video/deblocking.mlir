// A video decoder's deblocking filter, in place: weak steps across the edges of 8x8 blocks.
//
// large: rows=271 columns=481
// small: rows=15 columns=29
// inputs: alpha=20 beta=14 limit=4 luma=integers(112,136)
!luma = memref<?x?xi8> // 8 * rows, 8 * columns

func.func @deblocking(%rows: index, %columns: index, %alpha: i32, %beta: i32, %limit: i32,
    %luma: !luma) {
  %c4_i32 = arith.constant 4 : i32
  %c3_i32 = arith.constant 3 : i32
  %c0_i32 = arith.constant 0 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %y = 0 to affine_map<()[s0] -> (s0 * 8)>()[%rows] {
    affine.for %edge = 1 to %columns {
      %x = affine.apply affine_map<(d0) -> (d0 * 8)>(%edge)
      %p1 = affine.load %luma[%y, %x - 2] : !luma
      %p1_2 = arith.extui %p1 : i8 to i32
      %p0 = affine.load %luma[%y, %x - 1] : !luma
      %p0_2 = arith.extui %p0 : i8 to i32
      %q0 = affine.load %luma[%y, %x] : !luma
      %q0_2 = arith.extui %q0 : i8 to i32
      %q1 = affine.load %luma[%y, %x + 1] : !luma
      %q1_2 = arith.extui %q1 : i8 to i32
      %0 = arith.subi %p0_2, %q0_2 : i32
      %1 = math.absi %0 : i32
      %2 = arith.cmpi slt, %1, %alpha : i32
      %3 = arith.subi %p1_2, %p0_2 : i32
      %4 = math.absi %3 : i32
      %5 = arith.cmpi slt, %4, %beta : i32
      %6 = arith.andi %2, %5 : i1
      %7 = arith.subi %q1_2, %q0_2 : i32
      %8 = math.absi %7 : i32
      %9 = arith.cmpi slt, %8, %beta : i32
      %10 = arith.andi %6, %9 : i1
      scf.if %10 {
        %11 = arith.subi %q0_2, %p0_2 : i32
        %12 = arith.muli %c4_i32, %11 : i32
        %13 = arith.addi %12, %p1_2 : i32
        %14 = arith.subi %13, %q1_2 : i32
        %15 = arith.addi %14, %c4_i32 : i32
        %16 = arith.shrsi %15, %c3_i32 : i32
        %17 = arith.subi %c0_i32, %limit : i32
        %18 = arith.maxsi %16, %17 : i32
        %delta = arith.minsi %18, %limit : i32
        %19 = arith.addi %p0_2, %delta : i32
        %20 = arith.maxsi %19, %c0_i32 : i32
        %21 = arith.minsi %20, %c255_i32 : i32
        %22 = arith.trunci %21 : i32 to i8
        affine.store %22, %luma[%y, %x - 1] : !luma
        %23 = arith.subi %q0_2, %delta : i32
        %24 = arith.maxsi %23, %c0_i32 : i32
        %25 = arith.minsi %24, %c255_i32 : i32
        %26 = arith.trunci %25 : i32 to i8
        affine.store %26, %luma[%y, %x] : !luma
      }
    }
  }
  affine.for %edge = 1 to %rows {
    affine.for %x = 0 to affine_map<()[s0] -> (s0 * 8)>()[%columns] {
      %y_2 = affine.apply affine_map<(d0) -> (d0 * 8)>(%edge)
      %p1_3 = affine.load %luma[%y_2 - 2, %x] : !luma
      %p1_4 = arith.extui %p1_3 : i8 to i32
      %p0_3 = affine.load %luma[%y_2 - 1, %x] : !luma
      %p0_4 = arith.extui %p0_3 : i8 to i32
      %q0_3 = affine.load %luma[%y_2, %x] : !luma
      %q0_4 = arith.extui %q0_3 : i8 to i32
      %q1_3 = affine.load %luma[%y_2 + 1, %x] : !luma
      %q1_4 = arith.extui %q1_3 : i8 to i32
      %27 = arith.subi %p0_4, %q0_4 : i32
      %28 = math.absi %27 : i32
      %29 = arith.cmpi slt, %28, %alpha : i32
      %30 = arith.subi %p1_4, %p0_4 : i32
      %31 = math.absi %30 : i32
      %32 = arith.cmpi slt, %31, %beta : i32
      %33 = arith.andi %29, %32 : i1
      %34 = arith.subi %q1_4, %q0_4 : i32
      %35 = math.absi %34 : i32
      %36 = arith.cmpi slt, %35, %beta : i32
      %37 = arith.andi %33, %36 : i1
      scf.if %37 {
        %38 = arith.subi %q0_4, %p0_4 : i32
        %39 = arith.muli %c4_i32, %38 : i32
        %40 = arith.addi %39, %p1_4 : i32
        %41 = arith.subi %40, %q1_4 : i32
        %42 = arith.addi %41, %c4_i32 : i32
        %43 = arith.shrsi %42, %c3_i32 : i32
        %44 = arith.subi %c0_i32, %limit : i32
        %45 = arith.maxsi %43, %44 : i32
        %delta_2 = arith.minsi %45, %limit : i32
        %46 = arith.addi %p0_4, %delta_2 : i32
        %47 = arith.maxsi %46, %c0_i32 : i32
        %48 = arith.minsi %47, %c255_i32 : i32
        %49 = arith.trunci %48 : i32 to i8
        affine.store %49, %luma[%y_2 - 1, %x] : !luma
        %50 = arith.subi %q0_4, %delta_2 : i32
        %51 = arith.maxsi %50, %c0_i32 : i32
        %52 = arith.minsi %51, %c255_i32 : i32
        %53 = arith.trunci %52 : i32 to i8
        affine.store %53, %luma[%y_2, %x] : !luma
      }
    }
  }
  return
}
