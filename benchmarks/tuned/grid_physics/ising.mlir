// Metropolis sweeps of the 2-D Ising model on a torus, with one-byte spins and a generator per row.
//
// large: sweeps=21 height=501 width=603
// small: sweeps=5 height=131 width=151
// inputs: accept4=0.172 accept8=0.0296 up=integers(0,2) seed=integers(1,2147483647)
!seed = memref<?xi32> // height
!up = memref<?x?xi8> // height, width

func.func @ising(%sweeps: index, %height: index, %width: index, %accept4: f32, %accept8: f32,
    %seed: !seed, %up: !up) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2_i32 = arith.constant 2 : i32
  %c1_i32 = arith.constant 1 : i32
  %c4_i32 = arith.constant 4 : i32
  %c1664525_i32 = arith.constant 1664525 : i32
  %c1013904223_i32 = arith.constant 1013904223 : i32
  %c8_i32 = arith.constant 8 : i32
  %c16777216_f32 = arith.constant 16777216.0 : f32
  %c0_i32 = arith.constant 0 : i32
  affine.for %t = 0 to %sweeps {
    affine.for %y = 0 to %height {
      %state = affine.load %seed[%y] : !seed
      %0 = arith.cmpi eq, %y, %c0 : index
      %1 = arith.subi %height, %c1 : index
      %2 = arith.subi %y, %c1 : index
      %above = arith.select %0, %1, %2 : index
      %3 = arith.subi %height, %c1 : index
      %4 = arith.cmpi eq, %y, %3 : index
      %5 = arith.addi %y, %c1 : index
      %below = arith.select %4, %c0, %5 : index
      %state_2 = affine.for %x = 0 to %width iter_args(%state_in = %state) -> (i32) {
        %6 = arith.cmpi eq, %x, %c0 : index
        %7 = arith.subi %width, %c1 : index
        %8 = arith.subi %x, %c1 : index
        %left = arith.select %6, %7, %8 : index
        %9 = arith.subi %width, %c1 : index
        %10 = arith.cmpi eq, %x, %9 : index
        %11 = arith.addi %x, %c1 : index
        %right = arith.select %10, %c0, %11 : index
        %12 = memref.load %up[%above, %x] : !up
        %13 = memref.load %up[%below, %x] : !up
        %14 = arith.extui %12 : i8 to i32
        %15 = arith.extui %13 : i8 to i32
        %16 = arith.addi %14, %15 : i32
        %17 = memref.load %up[%y, %left] : !up
        %18 = arith.extui %17 : i8 to i32
        %19 = arith.addi %16, %18 : i32
        %20 = memref.load %up[%y, %right] : !up
        %21 = arith.extui %20 : i8 to i32
        %around = arith.addi %19, %21 : i32
        %22 = affine.load %up[%y, %x] : !up
        %23 = arith.extui %22 : i8 to i32
        %24 = arith.muli %c2_i32, %23 : i32
        %25 = arith.subi %24, %c1_i32 : i32
        %26 = arith.muli %c4_i32, %25 : i32
        %27 = arith.subi %around, %c2_i32 : i32
        %change = arith.muli %26, %27 : i32
        %28 = arith.muli %state_in, %c1664525_i32 : i32
        %state_3 = arith.addi %28, %c1013904223_i32 : i32
        %29 = arith.shrui %state_3, %c8_i32 : i32
        %30 = arith.uitofp %29 : i32 to f32
        %draw = arith.divf %30, %c16777216_f32 : f32
        %31 = arith.cmpi sle, %change, %c0_i32 : i32
        %32 = arith.cmpi eq, %change, %c4_i32 : i32
        %33 = arith.select %32, %accept4, %accept8 : f32
        %34 = arith.cmpf olt, %draw, %33 : f32
        %35 = arith.ori %31, %34 : i1
        scf.if %35 {
          %36 = affine.load %up[%y, %x] : !up
          %37 = arith.extui %36 : i8 to i32
          %38 = arith.subi %c1_i32, %37 : i32
          %39 = arith.trunci %38 : i32 to i8
          affine.store %39, %up[%y, %x] : !up
        }
        affine.yield %state_3 : i32
      }
      affine.store %state_2, %seed[%y] : !seed
    }
  }
  return
}
