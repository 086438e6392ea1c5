// One level of the integer 5/3 wavelet transform of each 16-bit trace, by lifting in place.
//
// large: traces=3001 half=5003
// small: traces=13 half=601
// inputs: x=integers(-2048,2048)
!x = memref<?x?xi16> // traces, 2 * half + 1

func.func @lifting_wavelet(%traces: index, %half: index, %x: !x) {
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  affine.for %t = 0 to %traces {
    affine.for %i = 0 to %half {
      %0 = affine.load %x[%t, %i * 2] : !x
      %1 = affine.load %x[%t, %i * 2 + 2] : !x
      %2 = arith.extsi %0 : i16 to i32
      %3 = arith.extsi %1 : i16 to i32
      %4 = arith.addi %2, %3 : i32
      %5 = arith.shrsi %4, %c1_i32 : i32
      %6 = affine.load %x[%t, %i * 2 + 1] : !x
      %7 = arith.extsi %6 : i16 to i32
      %8 = arith.subi %7, %5 : i32
      %9 = arith.trunci %8 : i32 to i16
      affine.store %9, %x[%t, %i * 2 + 1] : !x
    }
    %10 = affine.load %x[%t, 1] : !x
    %11 = arith.extsi %10 : i16 to i32
    %12 = arith.addi %11, %c1_i32 : i32
    %13 = arith.shrsi %12, %c1_i32 : i32
    %14 = affine.load %x[%t, 0] : !x
    %15 = arith.extsi %14 : i16 to i32
    %16 = arith.addi %15, %13 : i32
    %17 = arith.trunci %16 : i32 to i16
    affine.store %17, %x[%t, 0] : !x
    affine.for %i = 1 to %half {
      %18 = affine.load %x[%t, %i * 2 - 1] : !x
      %19 = affine.load %x[%t, %i * 2 + 1] : !x
      %20 = arith.extsi %18 : i16 to i32
      %21 = arith.extsi %19 : i16 to i32
      %22 = arith.addi %20, %21 : i32
      %23 = arith.addi %22, %c2_i32 : i32
      %24 = arith.shrsi %23, %c2_i32 : i32
      %25 = affine.load %x[%t, %i * 2] : !x
      %26 = arith.extsi %25 : i16 to i32
      %27 = arith.addi %26, %24 : i32
      %28 = arith.trunci %27 : i32 to i16
      affine.store %28, %x[%t, %i * 2] : !x
    }
    %29 = affine.load %x[%t, symbol(%half) * 2 - 1] : !x
    %30 = arith.extsi %29 : i16 to i32
    %31 = arith.addi %30, %c1_i32 : i32
    %32 = arith.shrsi %31, %c1_i32 : i32
    %33 = affine.load %x[%t, symbol(%half) * 2] : !x
    %34 = arith.extsi %33 : i16 to i32
    %35 = arith.addi %34, %32 : i32
    %36 = arith.trunci %35 : i32 to i16
    affine.store %36, %x[%t, symbol(%half) * 2] : !x
  }
  return
}
