// A video codec's half-pixel prediction: six taps along the rows into 16 bits, then six downwards.
//
// large: frames=19 height=1079 width=1913
// small: frames=2 height=53 width=75
// inputs: in=integers(0,256)
!in = memref<?x?x?xi8> // frames, height + 5, width + 5
!across = memref<?x?xi16> // height + 5, width
!out = memref<?x?x?xi8> // frames, height, width

func.func @half_pixel(%frames: index, %height: index, %width: index, %in: !in, %across: !across,
    %out: !out) {
  %c5_i32 = arith.constant 5 : i32
  %c20_i32 = arith.constant 20 : i32
  %c512_i32 = arith.constant 512 : i32
  %c10_i32 = arith.constant 10 : i32
  %c0_i32 = arith.constant 0 : i32
  %c255_i32 = arith.constant 255 : i32
  affine.for %f = 0 to %frames {
    affine.for %y = 0 to affine_map<()[s0] -> (s0 + 5)>()[%height] {
      affine.for %x = 0 to %width {
        %0 = affine.load %in[%f, %y, %x] : !in
        %1 = affine.load %in[%f, %y, %x + 5] : !in
        %2 = arith.extui %0 : i8 to i32
        %3 = arith.extui %1 : i8 to i32
        %4 = arith.addi %2, %3 : i32
        %5 = affine.load %in[%f, %y, %x + 1] : !in
        %6 = affine.load %in[%f, %y, %x + 4] : !in
        %7 = arith.extui %5 : i8 to i32
        %8 = arith.extui %6 : i8 to i32
        %9 = arith.addi %7, %8 : i32
        %10 = arith.muli %c5_i32, %9 : i32
        %11 = arith.subi %4, %10 : i32
        %12 = affine.load %in[%f, %y, %x + 2] : !in
        %13 = affine.load %in[%f, %y, %x + 3] : !in
        %14 = arith.extui %12 : i8 to i32
        %15 = arith.extui %13 : i8 to i32
        %16 = arith.addi %14, %15 : i32
        %17 = arith.muli %c20_i32, %16 : i32
        %18 = arith.addi %11, %17 : i32
        %19 = arith.trunci %18 : i32 to i16
        affine.store %19, %across[%y, %x] : !across
      }
    }
    affine.for %y = 0 to %height {
      affine.for %x = 0 to %width {
        %20 = affine.load %across[%y, %x] : !across
        %21 = affine.load %across[%y + 5, %x] : !across
        %22 = arith.extsi %20 : i16 to i32
        %23 = arith.extsi %21 : i16 to i32
        %24 = arith.addi %22, %23 : i32
        %25 = affine.load %across[%y + 1, %x] : !across
        %26 = affine.load %across[%y + 4, %x] : !across
        %27 = arith.extsi %25 : i16 to i32
        %28 = arith.extsi %26 : i16 to i32
        %29 = arith.addi %27, %28 : i32
        %30 = arith.muli %c5_i32, %29 : i32
        %31 = arith.subi %24, %30 : i32
        %32 = affine.load %across[%y + 2, %x] : !across
        %33 = affine.load %across[%y + 3, %x] : !across
        %34 = arith.extsi %32 : i16 to i32
        %35 = arith.extsi %33 : i16 to i32
        %36 = arith.addi %34, %35 : i32
        %37 = arith.muli %c20_i32, %36 : i32
        %sum = arith.addi %31, %37 : i32
        %38 = arith.addi %sum, %c512_i32 : i32
        %39 = arith.shrsi %38, %c10_i32 : i32
        %40 = arith.maxsi %39, %c0_i32 : i32
        %41 = arith.minsi %40, %c255_i32 : i32
        %42 = arith.trunci %41 : i32 to i8
        affine.store %42, %out[%f, %y, %x] : !out
      }
    }
  }
  return
}
