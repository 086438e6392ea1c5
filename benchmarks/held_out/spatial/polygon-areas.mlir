// The area of each polygon, by the shoelace formula.
//
// large: polygons=42000 vertices=24
// small: polygons=100 vertices=17
!points = memref<?x?x2xf64> // polygons, vertices, 2
!area = memref<?xf64> // polygons

func.func @polygon_areas(%polygons: index, %vertices: index, %points: !points, %area: !area) {
  %c0_f64 = arith.constant 0.0 : f64
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c2_f64 = arith.constant 2.0 : f64
  affine.for %p = 0 to %polygons {
    %sum_out = affine.for %i = 0 to %vertices iter_args(%sum_in = %c0_f64) -> (f64) {
      %sum = arith.addi %i, %c1 : index
      %j = arith.remsi %sum, %vertices : index
      %points_value = affine.load %points[%p, %i, 0] : !points
      %points_value_2 = memref.load %points[%p, %j, %c1] : !points
      %product = arith.mulf %points_value, %points_value_2 : f64
      %points_value_3 = memref.load %points[%p, %j, %c0] : !points
      %points_value_4 = affine.load %points[%p, %i, 1] : !points
      %product_2 = arith.mulf %points_value_3, %points_value_4 : f64
      %difference = arith.subf %product, %product_2 : f64
      %sum_next = arith.addf %sum_in, %difference : f64
      affine.yield %sum_next : f64
    }
    %magnitude = math.absf %sum_out : f64
    %area_new = arith.divf %magnitude, %c2_f64 : f64
    affine.store %area_new, %area[%p] : !area
  }
  return
}
