// The cumulative distance along a track of 2D points.
//
// large: n=864000
// small: n=1300
// inputs: point=uniform(0,1000)
!point = memref<?x2xf64> // n, 2
!distance = memref<?xf64> // n

func.func @track_distance(%n: index, %point: !point, %distance: !distance) {
  %c0_f64 = arith.constant 0.0 : f64
  affine.store %c0_f64, %distance[0] : !distance
  affine.for %i = 1 to %n {
    %point_value = affine.load %point[%i, 0] : !point
    %point_value_2 = affine.load %point[%i - 1, 0] : !point
    %dx = arith.subf %point_value, %point_value_2 : f64
    %point_value_3 = affine.load %point[%i, 1] : !point
    %point_value_4 = affine.load %point[%i - 1, 1] : !point
    %dy = arith.subf %point_value_3, %point_value_4 : f64
    %distance_value = affine.load %distance[%i - 1] : !distance
    %product = arith.mulf %dx, %dx : f64
    %product_2 = arith.mulf %dy, %dy : f64
    %sum = arith.addf %product, %product_2 : f64
    %root = math.sqrt %sum : f64
    %distance_new = arith.addf %distance_value, %root : f64
    affine.store %distance_new, %distance[%i] : !distance
  }
  return
}
