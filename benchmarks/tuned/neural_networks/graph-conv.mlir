// A graph convolution: the mean of each node's sampled neighbours, then a dense layer with ReLU.
//
// large: nodes=7001 width=100 outputs=47 fanout=15
// small: nodes=61 width=36 outputs=23 fanout=7
// inputs: neighbour=integers(0,nodes) x=uniform(-1,1) weight=uniform(-0.2,0.2)
!neighbour = memref<?x?xi32> // nodes, fanout
!x = memref<?x?xf32> // nodes, width
!weight = memref<?x?xf32> // outputs, width
!pooled = memref<?xf32> // width
!y = memref<?x?xf32> // nodes, outputs

func.func @graph_conv(%nodes: index, %width: index, %outputs: index, %fanout: index,
    %neighbour: !neighbour, %x: !x, %weight: !weight, %pooled: !pooled, %y: !y) {
  %c0_f32 = arith.constant 0.0 : f32
  %c1 = arith.constant 1 : index
  affine.for %v = 0 to %nodes {
    affine.for %i = 0 to %width {
      %0 = affine.load %x[%v, %i] : !x
      affine.store %0, %pooled[%i] : !pooled
    }
    affine.for %e = 0 to %fanout {
      affine.for %i = 0 to %width {
        %1 = affine.load %neighbour[%v, %e] : !neighbour
        %2 = arith.index_cast %1 : i32 to index
        %3 = memref.load %x[%2, %i] : !x
        %4 = affine.load %pooled[%i] : !pooled
        %5 = arith.addf %4, %3 : f32
        affine.store %5, %pooled[%i] : !pooled
      }
    }
    affine.for %o = 0 to %outputs {
      %sum = affine.for %i = 0 to %width iter_args(%sum_in = %c0_f32) -> (f32) {
        %6 = affine.load %weight[%o, %i] : !weight
        %7 = affine.load %pooled[%i] : !pooled
        %8 = arith.mulf %6, %7 : f32
        %sum_2 = arith.addf %sum_in, %8 : f32
        affine.yield %sum_2 : f32
      }
      %9 = arith.addi %fanout, %c1 : index
      %10 = arith.index_cast %9 : index to i64
      %11 = arith.sitofp %10 : i64 to f32
      %12 = arith.divf %sum, %11 : f32
      %13 = arith.cmpf ogt, %12, %c0_f32 : f32
      %14 = arith.select %13, %12, %c0_f32 : f32
      affine.store %14, %y[%v, %o] : !y
    }
  }
  return
}
