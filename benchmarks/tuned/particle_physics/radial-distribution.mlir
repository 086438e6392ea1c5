// A liquid's radial distribution: a histogram of pairs' distances in a periodic box.
//
// large: atoms=2003 bins=200
// small: atoms=211 bins=50
// inputs: side=20.0 position=uniform(0,20) count=0
!position = memref<?x3xf32> // atoms, 3
!count = memref<?xi32> // bins

func.func @radial_distribution(%atoms: index, %bins: index, %side: f32, %position: !position,
    %count: !count) {
  %c0_5 = arith.constant 0.5 : f32
  %c0 = arith.constant 0.0 : f32
  %c2_i32 = arith.constant 2 : i32
  %0 = arith.mulf %c0_5, %side : f32
  %1 = arith.index_cast %bins : index to i32
  %2 = arith.sitofp %1 : i32 to f32
  %bin_width = arith.divf %0, %2 : f32
  affine.for %i = 0 to %atoms {
    affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %atoms {
      %square = affine.for %axis = 0 to 3 iter_args(%square_in = %c0) -> (f32) {
        %3 = affine.load %position[%i, %axis] : !position
        %4 = affine.load %position[%j, %axis] : !position
        %d = arith.subf %3, %4 : f32
        %5 = arith.divf %d, %side : f32
        %6 = arith.addf %5, %c0_5 : f32
        %7 = math.floor %6 : f32
        %8 = arith.mulf %side, %7 : f32
        %d_2 = arith.subf %d, %8 : f32
        %9 = arith.mulf %d_2, %d_2 : f32
        %square_2 = arith.addf %square_in, %9 : f32
        affine.yield %square_2 : f32
      }
      %10 = math.sqrt %square : f32
      %11 = arith.divf %10, %bin_width : f32
      %bin = arith.fptosi %11 : f32 to i32
      %12 = arith.index_cast %bin : i32 to index
      %13 = arith.cmpi slt, %12, %bins : index
      scf.if %13 {
        %14 = arith.index_cast %bin : i32 to index
        %15 = memref.load %count[%14] : !count
        %16 = arith.addi %15, %c2_i32 : i32
        memref.store %16, %count[%14] : !count
      }
    }
  }
  return
}
