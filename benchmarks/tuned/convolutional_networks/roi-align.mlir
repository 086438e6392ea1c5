// A detector's RoI Align, channels first: 7x7 bins per box, each the mean of four bilinear samples.
//
// large: boxes=101 channels=131 height=51 width=67
// small: boxes=5 channels=11 height=17 width=21
// inputs: feature=uniform(-1,1) box=uniform(0.02,0.48)
!feature = memref<?x?x?xf32> // channels, height, width
!box = memref<?x4xf32> // boxes, 4
!pooled = memref<?x?x7x7xf32> // boxes, channels, 7, 7

func.func @roi_align(%boxes: index, %channels: index, %height: index, %width: index,
    %feature: !feature, %box: !box, %pooled: !pooled) {
  %c1_index = arith.constant 1 : index
  %c7 = arith.constant 7.0 : f32
  %c0 = arith.constant 0.0 : f32
  %c0_5 = arith.constant 0.5 : f32
  %c1 = arith.constant 1.0 : f32
  %c1_i32 = arith.constant 1 : i32
  %c0_25 = arith.constant 0.25 : f32
  affine.for %r = 0 to %boxes {
    %0 = affine.load %box[%r, 0] : !box
    %1 = arith.subi %width, %c1_index : index
    %2 = arith.index_cast %1 : index to i32
    %3 = arith.sitofp %2 : i32 to f32
    %left = arith.mulf %0, %3 : f32
    %4 = affine.load %box[%r, 1] : !box
    %5 = arith.subi %height, %c1_index : index
    %6 = arith.index_cast %5 : index to i32
    %7 = arith.sitofp %6 : i32 to f32
    %top = arith.mulf %4, %7 : f32
    %8 = affine.load %box[%r, 2] : !box
    %9 = arith.subi %width, %c1_index : index
    %10 = arith.index_cast %9 : index to i32
    %11 = arith.sitofp %10 : i32 to f32
    %12 = arith.mulf %8, %11 : f32
    %bin_w = arith.divf %12, %c7 : f32
    %13 = affine.load %box[%r, 3] : !box
    %14 = arith.subi %height, %c1_index : index
    %15 = arith.index_cast %14 : index to i32
    %16 = arith.sitofp %15 : i32 to f32
    %17 = arith.mulf %13, %16 : f32
    %bin_h = arith.divf %17, %c7 : f32
    affine.for %c = 0 to %channels {
      affine.for %py = 0 to 7 {
        affine.for %px = 0 to 7 {
          %sum = affine.for %sy = 0 to 2 iter_args(%sum_in = %c0) -> (f32) {
            %sum_2 = affine.for %sx = 0 to 2 iter_args(%sum_in_2 = %sum_in) -> (f32) {
              %18 = arith.index_cast %sy : index to i32
              %19 = arith.sitofp %18 : i32 to f32
              %20 = arith.addf %19, %c0_5 : f32
              %21 = arith.mulf %20, %c0_5 : f32
              %22 = arith.index_cast %py : index to i32
              %23 = arith.sitofp %22 : i32 to f32
              %24 = arith.addf %23, %21 : f32
              %25 = arith.mulf %24, %bin_h : f32
              %y = arith.addf %top, %25 : f32
              %26 = arith.index_cast %sx : index to i32
              %27 = arith.sitofp %26 : i32 to f32
              %28 = arith.addf %27, %c0_5 : f32
              %29 = arith.mulf %28, %c0_5 : f32
              %30 = arith.index_cast %px : index to i32
              %31 = arith.sitofp %30 : i32 to f32
              %32 = arith.addf %31, %29 : f32
              %33 = arith.mulf %32, %bin_w : f32
              %x = arith.addf %left, %33 : f32
              %iy = arith.fptosi %y : f32 to i32
              %ix = arith.fptosi %x : f32 to i32
              %34 = arith.sitofp %iy : i32 to f32
              %fy = arith.subf %y, %34 : f32
              %35 = arith.sitofp %ix : i32 to f32
              %fx = arith.subf %x, %35 : f32
              %36 = arith.subf %c1, %fx : f32
              %37 = arith.index_cast %iy : i32 to index
              %38 = arith.index_cast %ix : i32 to index
              %39 = memref.load %feature[%c, %37, %38] : !feature
              %40 = arith.mulf %36, %39 : f32
              %41 = arith.index_cast %iy : i32 to index
              %42 = arith.addi %ix, %c1_i32 : i32
              %43 = arith.index_cast %42 : i32 to index
              %44 = memref.load %feature[%c, %41, %43] : !feature
              %45 = arith.mulf %fx, %44 : f32
              %upper = arith.addf %40, %45 : f32
              %46 = arith.subf %c1, %fx : f32
              %47 = arith.addi %iy, %c1_i32 : i32
              %48 = arith.index_cast %47 : i32 to index
              %49 = arith.index_cast %ix : i32 to index
              %50 = memref.load %feature[%c, %48, %49] : !feature
              %51 = arith.mulf %46, %50 : f32
              %52 = arith.addi %iy, %c1_i32 : i32
              %53 = arith.index_cast %52 : i32 to index
              %54 = arith.addi %ix, %c1_i32 : i32
              %55 = arith.index_cast %54 : i32 to index
              %56 = memref.load %feature[%c, %53, %55] : !feature
              %57 = arith.mulf %fx, %56 : f32
              %lower = arith.addf %51, %57 : f32
              %58 = arith.subf %c1, %fy : f32
              %59 = arith.mulf %58, %upper : f32
              %60 = arith.mulf %fy, %lower : f32
              %61 = arith.addf %59, %60 : f32
              %sum_3 = arith.addf %sum_in_2, %61 : f32
              affine.yield %sum_3 : f32
            }
            affine.yield %sum_2 : f32
          }
          %62 = arith.mulf %c0_25, %sum : f32
          affine.store %62, %pooled[%r, %c, %py, %px] : !pooled
        }
      }
    }
  }
  return
}
