// One epoch of matrix factorisation for a recommender, by stochastic gradient descent.
//
// large: ratings=100000 users=943 items=1682 rank=40
// small: ratings=500 users=60 items=90 rank=40
// inputs: rate=0.005 penalty=0.02 user=integers(0,users) item=integers(0,items) rating=uniform(1,5) P=uniform(0,0.3) Q=uniform(0,0.3)
!user = memref<?xi32> // ratings
!item = memref<?xi32> // ratings
!rating = memref<?xf32> // ratings
!P = memref<?x?xf32> // users, rank
!Q = memref<?x?xf32> // items, rank

func.func @rating_factors(%ratings: index, %users: index, %items: index, %rank: index, %rate: f32,
    %penalty: f32, %user: !user, %item: !item, %rating: !rating, %P: !P, %Q: !Q) {
  affine.for %r = 0 to %ratings {
    %u = affine.load %user[%r] : !user
    %i = affine.load %item[%r] : !item
    %error = affine.load %rating[%r] : !rating
    %error_out = affine.for %k = 0 to %rank iter_args(%error_in = %error) -> (f32) {
      %u_index = arith.index_cast %u : i32 to index
      %P_uk = memref.load %P[%u_index, %k] : !P
      %i_index = arith.index_cast %i : i32 to index
      %Q_ik = memref.load %Q[%i_index, %k] : !Q
      %product = arith.mulf %P_uk, %Q_ik : f32
      %error_next = arith.subf %error_in, %product : f32
      affine.yield %error_next : f32
    }
    affine.for %k = 0 to %rank {
      %u_index_2 = arith.index_cast %u : i32 to index
      %p = memref.load %P[%u_index_2, %k] : !P
      %i_index_2 = arith.index_cast %i : i32 to index
      %q = memref.load %Q[%i_index_2, %k] : !Q
      %product_2 = arith.mulf %error_out, %q : f32
      %product_3 = arith.mulf %penalty, %p : f32
      %difference = arith.subf %product_2, %product_3 : f32
      %product_4 = arith.mulf %rate, %difference : f32
      %u_index_3 = arith.index_cast %u : i32 to index
      %P_uk_2 = memref.load %P[%u_index_3, %k] : !P
      %P_new = arith.addf %P_uk_2, %product_4 : f32
      memref.store %P_new, %P[%u_index_3, %k] : !P
      %product_5 = arith.mulf %error_out, %p : f32
      %product_6 = arith.mulf %penalty, %q : f32
      %difference_2 = arith.subf %product_5, %product_6 : f32
      %product_7 = arith.mulf %rate, %difference_2 : f32
      %i_index_3 = arith.index_cast %i : i32 to index
      %Q_ik_2 = memref.load %Q[%i_index_3, %k] : !Q
      %Q_new = arith.addf %Q_ik_2, %product_7 : f32
      memref.store %Q_new, %Q[%i_index_3, %k] : !Q
    }
  }
  return
}
