// The Hough transform for lines: each edge pixel votes for one distance at each angle.
//
// large: height=719 width=1281 angles=179
// small: height=45 width=61 angles=45
// inputs: threshold=225 edge=integers(0,256) cosine=uniform(-1,1) sine=uniform(0,1) votes=0
!edge = memref<?x?xi8> // height, width
!cosine = memref<?xf32> // angles
!sine = memref<?xf32> // angles
!votes = memref<?x?xi16> // angles, 2 * width + height

func.func @hough(%height: index, %width: index, %angles: index, %threshold: i32, %edge: !edge,
    %cosine: !cosine, %sine: !sine, %votes: !votes) {
  %c0_5_f32 = arith.constant 0.5 : f32
  %c1_i32 = arith.constant 1 : i32
  affine.for %y = 0 to %height {
    affine.for %x = 0 to %width {
      %0 = affine.load %edge[%y, %x] : !edge
      %1 = arith.extui %0 : i8 to i32
      %2 = arith.cmpi sgt, %1, %threshold : i32
      scf.if %2 {
        affine.for %a = 0 to %angles {
          %3 = affine.load %cosine[%a] : !cosine
          %4 = arith.index_cast %x : index to i64
          %5 = arith.sitofp %4 : i64 to f32
          %6 = arith.mulf %5, %3 : f32
          %7 = affine.load %sine[%a] : !sine
          %8 = arith.index_cast %y : index to i64
          %9 = arith.sitofp %8 : i64 to f32
          %10 = arith.mulf %9, %7 : f32
          %11 = arith.addf %6, %10 : f32
          %12 = arith.index_cast %width : index to i64
          %13 = arith.sitofp %12 : i64 to f32
          %14 = arith.addf %11, %13 : f32
          %15 = arith.addf %14, %c0_5_f32 : f32
          %distance = arith.fptosi %15 : f32 to i32
          %16 = arith.index_cast %distance : i32 to index
          %17 = memref.load %votes[%a, %16] : !votes
          %18 = arith.extsi %17 : i16 to i32
          %19 = arith.addi %18, %c1_i32 : i32
          %20 = arith.trunci %19 : i32 to i16
          memref.store %20, %votes[%a, %16] : !votes
        }
      }
    }
  }
  return
}
