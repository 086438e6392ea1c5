// A detector's anchor matching: the object that overlaps each anchor most, from interleaved boxes.
//
// large: anchors=120087 objects=75
// small: anchors=601 objects=23
// inputs: anchor=uniform(0.05,1) object=uniform(0.05,1)
!anchor = memref<?x4xf32> // anchors, 4
!object = memref<?x4xf32> // objects, 4
!overlap = memref<?xf32> // anchors
!match = memref<?xi16> // anchors

func.func @anchor_match(%anchors: index, %objects: index, %anchor: !anchor, %object: !object,
    %overlap: !overlap, %match: !match) {
  %c0_f32 = arith.constant 0.0 : f32
  %cm1_i32 = arith.constant -1 : i32
  %c0_5_f32 = arith.constant 0.5 : f32
  affine.for %a = 0 to %anchors {
    %ax = affine.load %anchor[%a, 0] : !anchor
    %ay = affine.load %anchor[%a, 1] : !anchor
    %aw = affine.load %anchor[%a, 2] : !anchor
    %ah = affine.load %anchor[%a, 3] : !anchor
    %best, %which = affine.for %o = 0 to %objects iter_args(%best_in = %c0_f32, %which_in = %cm1_i32) -> (f32, i32) {
      %bx = affine.load %object[%o, 0] : !object
      %by = affine.load %object[%o, 1] : !object
      %bw = affine.load %object[%o, 2] : !object
      %bh = affine.load %object[%o, 3] : !object
      %0 = arith.addf %ax, %aw : f32
      %1 = arith.addf %bx, %bw : f32
      %2 = arith.cmpf olt, %0, %1 : f32
      %3 = arith.select %2, %0, %1 : f32
      %4 = arith.cmpf ogt, %ax, %bx : f32
      %5 = arith.select %4, %ax, %bx : f32
      %6 = arith.subf %3, %5 : f32
      %7 = arith.cmpf ogt, %6, %c0_f32 : f32
      %wide = arith.select %7, %6, %c0_f32 : f32
      %8 = arith.addf %ay, %ah : f32
      %9 = arith.addf %by, %bh : f32
      %10 = arith.cmpf olt, %8, %9 : f32
      %11 = arith.select %10, %8, %9 : f32
      %12 = arith.cmpf ogt, %ay, %by : f32
      %13 = arith.select %12, %ay, %by : f32
      %14 = arith.subf %11, %13 : f32
      %15 = arith.cmpf ogt, %14, %c0_f32 : f32
      %tall = arith.select %15, %14, %c0_f32 : f32
      %common = arith.mulf %wide, %tall : f32
      %16 = arith.mulf %aw, %ah : f32
      %17 = arith.mulf %bw, %bh : f32
      %18 = arith.addf %16, %17 : f32
      %19 = arith.subf %18, %common : f32
      %ratio = arith.divf %common, %19 : f32
      %20 = arith.cmpf ogt, %ratio, %best_in : f32
      %best_2, %which_2 = scf.if %20 -> (f32, i32) {
        %which_3 = arith.index_cast %o : index to i32
        scf.yield %ratio, %which_3 : f32, i32
      } else {
        scf.yield %best_in, %which_in : f32, i32
      }
      affine.yield %best_2, %which_2 : f32, i32
    }
    affine.store %best, %overlap[%a] : !overlap
    %21 = arith.cmpf oge, %best, %c0_5_f32 : f32
    %22 = arith.select %21, %which, %cm1_i32 : i32
    %23 = arith.trunci %22 : i32 to i16
    affine.store %23, %match[%a] : !match
  }
  return
}
