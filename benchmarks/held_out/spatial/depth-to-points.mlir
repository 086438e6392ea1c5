// Converts a depth image in millimetres to a point cloud in metres.
//
// large: height=720 width=1280
// small: height=36 width=60
// inputs: focal=615.5 cx=640.5 cy=360.5 depth=integers(0,8000)
!depth = memref<?x?xi16> // height, width
!points = memref<?x?x3xf32> // height, width, 3

func.func @depth_to_points(%height: index, %width: index, %focal: f32, %cx: f32, %cy: f32,
    %depth: !depth, %points: !points) {
  %c0_001_f32 = arith.constant 0.001 : f32
  affine.for %v = 0 to %height {
    affine.for %u = 0 to %width {
      %depth_vu = affine.load %depth[%v, %u] : !depth
      %depth_vu_f32 = arith.uitofp %depth_vu : i16 to f32
      %z = arith.mulf %depth_vu_f32, %c0_001_f32 : f32
      %u_i64 = arith.index_cast %u : index to i64
      %u_f32 = arith.sitofp %u_i64 : i64 to f32
      %difference = arith.subf %u_f32, %cx : f32
      %product = arith.mulf %difference, %z : f32
      %points_new = arith.divf %product, %focal : f32
      affine.store %points_new, %points[%v, %u, 0] : !points
      %v_i64 = arith.index_cast %v : index to i64
      %v_f32 = arith.sitofp %v_i64 : i64 to f32
      %difference_2 = arith.subf %v_f32, %cy : f32
      %product_2 = arith.mulf %difference_2, %z : f32
      %points_new_2 = arith.divf %product_2, %focal : f32
      affine.store %points_new_2, %points[%v, %u, 1] : !points
      affine.store %z, %points[%v, %u, 2] : !points
    }
  }
  return
}
