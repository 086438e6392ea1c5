// A recommender's embedding bags: sums of 8-bit table rows, each with its own scale and offset.
//
// large: bags=20011 picks=39 features=100 rows=50021
// small: bags=31 picks=13 features=52 rows=211
// inputs: ids=integers(0,rows) table=integers(0,256) scale=uniform(0.001,0.01) offset=uniform(-1,0)
!ids = memref<?x?xi32> // bags, picks
!table = memref<?x?xi8> // rows, features
!scale = memref<?xf32> // rows
!offset = memref<?xf32> // rows
!out = memref<?x?xf32> // bags, features

func.func @embedding_bag(%bags: index, %picks: index, %features: index, %rows: index, %ids: !ids,
    %table: !table, %scale: !scale, %offset: !offset, %out: !out) {
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %b = 0 to %bags {
    affine.for %f = 0 to %features {
      affine.store %c0_f32, %out[%b, %f] : !out
    }
    affine.for %p = 0 to %picks {
      %row = affine.load %ids[%b, %p] : !ids
      %row_2 = arith.index_cast %row : i32 to index
      affine.for %f = 0 to %features {
        %0 = memref.load %scale[%row_2] : !scale
        %1 = memref.load %table[%row_2, %f] : !table
        %2 = arith.extui %1 : i8 to i32
        %3 = arith.sitofp %2 : i32 to f32
        %4 = arith.mulf %0, %3 : f32
        %5 = memref.load %offset[%row_2] : !offset
        %6 = arith.addf %4, %5 : f32
        %7 = affine.load %out[%b, %f] : !out
        %8 = arith.addf %7, %6 : f32
        affine.store %8, %out[%b, %f] : !out
      }
    }
  }
  return
}
