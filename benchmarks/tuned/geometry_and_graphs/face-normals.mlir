// The unit normal of each triangle of an indexed mesh.
//
// large: faces=280000 vertices=140002
// small: faces=1000 vertices=502
// inputs: face=integers(0,vertices) p=uniform(-1,1)
!face = memref<?x3xi32> // faces, 3
!p = memref<?x3xf32> // vertices, 3
!normal = memref<?x3xf32> // faces, 3

func.func @face_normals(%faces: index, %vertices: index, %face: !face, %p: !p, %normal: !normal) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c1em12_f32 = arith.constant 1.0e-12 : f32
  affine.for %f = 0 to %faces {
    %a = affine.load %face[%f, 0] : !face
    %b = affine.load %face[%f, 1] : !face
    %c = affine.load %face[%f, 2] : !face
    %b_index = arith.index_cast %b : i32 to index
    %p_value = memref.load %p[%b_index, %c0] : !p
    %a_index = arith.index_cast %a : i32 to index
    %p_value_2 = memref.load %p[%a_index, %c0] : !p
    %ux = arith.subf %p_value, %p_value_2 : f32
    %b_index_2 = arith.index_cast %b : i32 to index
    %p_value_3 = memref.load %p[%b_index_2, %c1] : !p
    %a_index_2 = arith.index_cast %a : i32 to index
    %p_value_4 = memref.load %p[%a_index_2, %c1] : !p
    %uy = arith.subf %p_value_3, %p_value_4 : f32
    %b_index_3 = arith.index_cast %b : i32 to index
    %p_value_5 = memref.load %p[%b_index_3, %c2] : !p
    %a_index_3 = arith.index_cast %a : i32 to index
    %p_value_6 = memref.load %p[%a_index_3, %c2] : !p
    %uz = arith.subf %p_value_5, %p_value_6 : f32
    %c_index = arith.index_cast %c : i32 to index
    %p_value_7 = memref.load %p[%c_index, %c0] : !p
    %a_index_4 = arith.index_cast %a : i32 to index
    %p_value_8 = memref.load %p[%a_index_4, %c0] : !p
    %vx = arith.subf %p_value_7, %p_value_8 : f32
    %c_index_2 = arith.index_cast %c : i32 to index
    %p_value_9 = memref.load %p[%c_index_2, %c1] : !p
    %a_index_5 = arith.index_cast %a : i32 to index
    %p_value_10 = memref.load %p[%a_index_5, %c1] : !p
    %vy = arith.subf %p_value_9, %p_value_10 : f32
    %c_index_3 = arith.index_cast %c : i32 to index
    %p_value_11 = memref.load %p[%c_index_3, %c2] : !p
    %a_index_6 = arith.index_cast %a : i32 to index
    %p_value_12 = memref.load %p[%a_index_6, %c2] : !p
    %vz = arith.subf %p_value_11, %p_value_12 : f32
    %product = arith.mulf %uy, %vz : f32
    %product_2 = arith.mulf %uz, %vy : f32
    %nx = arith.subf %product, %product_2 : f32
    %product_3 = arith.mulf %uz, %vx : f32
    %product_4 = arith.mulf %ux, %vz : f32
    %ny = arith.subf %product_3, %product_4 : f32
    %product_5 = arith.mulf %ux, %vy : f32
    %product_6 = arith.mulf %uy, %vx : f32
    %nz = arith.subf %product_5, %product_6 : f32
    %product_7 = arith.mulf %nx, %nx : f32
    %product_8 = arith.mulf %ny, %ny : f32
    %sum = arith.addf %product_7, %product_8 : f32
    %product_9 = arith.mulf %nz, %nz : f32
    %sum_2 = arith.addf %sum, %product_9 : f32
    %root = math.sqrt %sum_2 : f32
    %length = arith.addf %root, %c1em12_f32 : f32
    %normal_new = arith.divf %nx, %length : f32
    affine.store %normal_new, %normal[%f, 0] : !normal
    %normal_new_2 = arith.divf %ny, %length : f32
    affine.store %normal_new_2, %normal[%f, 1] : !normal
    %normal_new_3 = arith.divf %nz, %length : f32
    affine.store %normal_new_3, %normal[%f, 2] : !normal
  }
  return
}
