// Marks the bounding spheres that are not wholly outside any of the six planes of a view frustum.
//
// large: n=250000
// small: n=1800
// inputs: plane=uniform(-0.7,0.9) sphere=uniform(0,1)
!plane = memref<6x4xf32> // 6, 4
!sphere = memref<?x4xf32> // n, 4
!visible = memref<?xi8> // n

func.func @frustum_cull(%n: index, %plane: !plane, %sphere: !sphere, %visible: !visible) {
  %c1_i32 = arith.constant 1 : i32
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %c6 = arith.constant 6 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c0_i32 = arith.constant 0 : i32
  %false = arith.constant false
  affine.for %i = 0 to %n {
    %inside_out, %p_out, %running_out =
        scf.while (%inside_in = %c1_i32, %p_in = %c0, %running_in = %true) : (i32, index, i1)
        -> (i32, index, i1) {
      %is_less = arith.cmpi slt, %p_in, %c6 : index
      %continues = arith.andi %running_in, %is_less : i1
      scf.condition(%continues) %inside_in, %p_in, %running_in : i32, index, i1
    } do {
    ^body(%inside: i32, %p: index, %running: i1):
      %plane_value = memref.load %plane[%p, %c0] : !plane
      %sphere_value = affine.load %sphere[%i, 0] : !sphere
      %product = arith.mulf %plane_value, %sphere_value : f32
      %plane_value_2 = memref.load %plane[%p, %c1] : !plane
      %sphere_value_2 = affine.load %sphere[%i, 1] : !sphere
      %product_2 = arith.mulf %plane_value_2, %sphere_value_2 : f32
      %sum = arith.addf %product, %product_2 : f32
      %plane_value_3 = memref.load %plane[%p, %c2] : !plane
      %sphere_value_3 = affine.load %sphere[%i, 2] : !sphere
      %product_3 = arith.mulf %plane_value_3, %sphere_value_3 : f32
      %sum_2 = arith.addf %sum, %product_3 : f32
      %plane_value_4 = memref.load %plane[%p, %c3] : !plane
      %distance = arith.addf %sum_2, %plane_value_4 : f32
      %sphere_value_4 = affine.load %sphere[%i, 3] : !sphere
      %negated = arith.negf %sphere_value_4 : f32
      %is_less_2 = arith.cmpf olt, %distance, %negated : f32
      %inside_merged, %p_merged, %running_merged = scf.if %is_less_2 -> (i32, index, i1) {
        scf.yield %c0_i32, %p, %false : i32, index, i1
      } else {
        %p_next = arith.addi %p, %c1 : index
        scf.yield %inside, %p_next, %running : i32, index, i1
      }
      scf.yield %inside_merged, %p_merged, %running_merged : i32, index, i1
    }
    %inside_out_i8 = arith.trunci %inside_out : i32 to i8
    affine.store %inside_out_i8, %visible[%i] : !visible
  }
  return
}
