// A stack of 8-bit RGBA layers, each blended over an RGB canvas by its alpha.
//
// large: layers=7 height=1079 width=1917
// small: layers=3 height=37 width=51
// inputs: layer=integers(0,256) canvas=integers(0,256)
!layer = memref<?x?x?x4xi8> // layers, height, width, 4
!canvas = memref<?x?x3xi8> // height, width, 3

func.func @alpha_blend(%layers: index, %height: index, %width: index, %layer: !layer,
    %canvas: !canvas) {
  %c255_i32 = arith.constant 255 : i32
  %c127_i32 = arith.constant 127 : i32
  affine.for %l = 0 to %layers {
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %alpha = affine.load %layer[%l, %y, %x, 3] : !layer
        %alpha_2 = arith.extui %alpha : i8 to i32
        affine.for %c = 0 to 3 {
          %0 = affine.load %layer[%l, %y, %x, %c] : !layer
          %1 = arith.extui %0 : i8 to i32
          %2 = arith.muli %1, %alpha_2 : i32
          %3 = affine.load %canvas[%y, %x, %c] : !canvas
          %4 = arith.subi %c255_i32, %alpha_2 : i32
          %5 = arith.extui %3 : i8 to i32
          %6 = arith.muli %5, %4 : i32
          %7 = arith.addi %2, %6 : i32
          %8 = arith.addi %7, %c127_i32 : i32
          %9 = arith.divsi %8, %c255_i32 : i32
          %10 = arith.trunci %9 : i32 to i8
          affine.store %10, %canvas[%y, %x, %c] : !canvas
        }
      }
    }
  }
  return
}
