// Tomography: filtered parallel-beam projections, smeared back over the slice by interpolation.
//
// large: angles=181 n=363
// small: angles=23 n=51
// inputs: cosine=uniform(-0.99,0.99) sine=uniform(-0.99,0.99) sinogram=uniform(-1,1) slice=0
!cosine = memref<?xf32> // angles
!sine = memref<?xf32> // angles
!sinogram = memref<?x?xf32> // angles, 2 * n + 2
!slice = memref<?x?xf32> // n, n

func.func @backprojection(%angles: index, %n: index, %cosine: !cosine, %sine: !sine,
    %sinogram: !sinogram, %slice: !slice) {
  %c1 = arith.constant 1 : index
  %c0_5_f32 = arith.constant 0.5 : f32
  %c1_f32 = arith.constant 1.0 : f32
  %c1_i32 = arith.constant 1 : i32
  %0 = arith.subi %n, %c1 : index
  %1 = arith.index_cast %0 : index to i64
  %2 = arith.sitofp %1 : i64 to f32
  %centre = arith.mulf %c0_5_f32, %2 : f32
  affine.for %a = 0 to %angles {
    affine.for %y = 0 to %n {
      affine.for %x = 0 to %n {
        %3 = arith.index_cast %x : index to i64
        %4 = arith.sitofp %3 : i64 to f32
        %5 = arith.subf %4, %centre : f32
        %6 = affine.load %cosine[%a] : !cosine
        %7 = arith.mulf %5, %6 : f32
        %8 = arith.index_cast %y : index to i64
        %9 = arith.sitofp %8 : i64 to f32
        %10 = arith.subf %9, %centre : f32
        %11 = affine.load %sine[%a] : !sine
        %12 = arith.mulf %10, %11 : f32
        %13 = arith.addf %7, %12 : f32
        %14 = arith.index_cast %n : index to i64
        %15 = arith.sitofp %14 : i64 to f32
        %along = arith.addf %13, %15 : f32
        %bin = arith.fptosi %along : f32 to i32
        %16 = arith.sitofp %bin : i32 to f32
        %part = arith.subf %along, %16 : f32
        %17 = arith.subf %c1_f32, %part : f32
        %18 = arith.index_cast %bin : i32 to index
        %19 = memref.load %sinogram[%a, %18] : !sinogram
        %20 = arith.mulf %17, %19 : f32
        %21 = arith.addi %bin, %c1_i32 : i32
        %22 = arith.index_cast %21 : i32 to index
        %23 = memref.load %sinogram[%a, %22] : !sinogram
        %24 = arith.mulf %part, %23 : f32
        %25 = arith.addf %20, %24 : f32
        %26 = affine.load %slice[%y, %x] : !slice
        %27 = arith.addf %26, %25 : f32
        affine.store %27, %slice[%y, %x] : !slice
      }
    }
  }
  return
}
