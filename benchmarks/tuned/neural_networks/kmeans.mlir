// One step of Lloyd's algorithm: label each point with its nearest centre, and total each cluster.
//
// large: n=100000 clusters=25 features=20
// small: n=400 clusters=7 features=13
!points = memref<?x?xf32> // n, features
!centres = memref<?x?xf32> // clusters, features
!labels = memref<?xi32> // n
!sums = memref<?x?xf32> // clusters, features
!counts = memref<?xi32> // clusters

func.func @kmeans(%n: index, %clusters: index, %features: index, %points: !points,
    %centres: !centres, %labels: !labels, %sums: !sums, %counts: !counts) {
  %c1e30 = arith.constant 1.0e+30 : f32
  %c0_i32 = arith.constant 0 : i32
  %c0 = arith.constant 0.0 : f32
  %c1_i32 = arith.constant 1 : i32
  affine.for %i = 0 to %n {
    %best, %nearest = affine.for %c = 0 to %clusters iter_args(%best_in = %c1e30, %nearest_in = %c0_i32) -> (f32, i32) {
      %distance = affine.for %f = 0 to %features iter_args(%distance_in = %c0) -> (f32) {
        %0 = affine.load %points[%i, %f] : !points
        %1 = affine.load %centres[%c, %f] : !centres
        %gap = arith.subf %0, %1 : f32
        %2 = arith.mulf %gap, %gap : f32
        %distance_2 = arith.addf %distance_in, %2 : f32
        affine.yield %distance_2 : f32
      }
      %3 = arith.cmpf olt, %distance, %best_in : f32
      %best_2, %nearest_2 = scf.if %3 -> (f32, i32) {
        %nearest_3 = arith.index_cast %c : index to i32
        scf.yield %distance, %nearest_3 : f32, i32
      } else {
        scf.yield %best_in, %nearest_in : f32, i32
      }
      affine.yield %best_2, %nearest_2 : f32, i32
    }
    affine.store %nearest, %labels[%i] : !labels
  }
  affine.for %c = 0 to %clusters {
    affine.store %c0_i32, %counts[%c] : !counts
    affine.for %f = 0 to %features {
      affine.store %c0, %sums[%c, %f] : !sums
    }
  }
  affine.for %i = 0 to %n {
    %4 = affine.load %labels[%i] : !labels
    %5 = arith.index_cast %4 : i32 to index
    %6 = memref.load %counts[%5] : !counts
    %7 = arith.addi %6, %c1_i32 : i32
    %8 = affine.load %labels[%i] : !labels
    %9 = arith.index_cast %8 : i32 to index
    memref.store %7, %counts[%9] : !counts
    affine.for %f = 0 to %features {
      %10 = affine.load %labels[%i] : !labels
      %11 = arith.index_cast %10 : i32 to index
      %12 = memref.load %sums[%11, %f] : !sums
      %13 = affine.load %points[%i, %f] : !points
      %14 = arith.addf %12, %13 : f32
      %15 = affine.load %labels[%i] : !labels
      %16 = arith.index_cast %15 : i32 to index
      memref.store %14, %sums[%16, %f] : !sums
    }
  }
  return
}
