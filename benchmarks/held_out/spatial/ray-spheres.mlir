// The ray parameter of the nearest sphere that each ray from the origin hits.
//
// large: rays=19200 count=85
// small: rays=400 count=20
// inputs: direction=uniform(-1,1) centre=uniform(-10,10) radius=uniform(0.3,2)
!direction = memref<?x3xf32> // rays, 3
!centre = memref<?x3xf32> // count, 3
!radius = memref<?xf32> // count
!depth = memref<?xf32> // rays

func.func @ray_spheres(%rays: index, %count: index, %direction: !direction, %centre: !centre,
    %radius: !radius, %depth: !depth) {
  %c1e30_f32 = arith.constant 1.0e+30 : f32
  %c0_f32 = arith.constant 0.0 : f32
  %dx_slot = memref.alloca() : memref<f32>
  %dy_slot = memref.alloca() : memref<f32>
  %dz_slot = memref.alloca() : memref<f32>
  %a_slot = memref.alloca() : memref<f32>
  %nearest_slot = memref.alloca() : memref<f32>
  %x_slot = memref.alloca() : memref<f32>
  %y_slot = memref.alloca() : memref<f32>
  %z_slot = memref.alloca() : memref<f32>
  %b_slot = memref.alloca() : memref<f32>
  %discriminant_slot = memref.alloca() : memref<f32>
  %t_slot = memref.alloca() : memref<f32>
  affine.for %r = 0 to %rays {
    %direction_value = affine.load %direction[%r, 0] : !direction
    memref.store %direction_value, %dx_slot[] : memref<f32>
    %direction_value_2 = affine.load %direction[%r, 1] : !direction
    memref.store %direction_value_2, %dy_slot[] : memref<f32>
    %direction_value_3 = affine.load %direction[%r, 2] : !direction
    memref.store %direction_value_3, %dz_slot[] : memref<f32>
    %dx = memref.load %dx_slot[] : memref<f32>
    %dx_2 = memref.load %dx_slot[] : memref<f32>
    %product = arith.mulf %dx, %dx_2 : f32
    %dy = memref.load %dy_slot[] : memref<f32>
    %dy_2 = memref.load %dy_slot[] : memref<f32>
    %product_2 = arith.mulf %dy, %dy_2 : f32
    %sum = arith.addf %product, %product_2 : f32
    %dz = memref.load %dz_slot[] : memref<f32>
    %dz_2 = memref.load %dz_slot[] : memref<f32>
    %product_3 = arith.mulf %dz, %dz_2 : f32
    %sum_2 = arith.addf %sum, %product_3 : f32
    memref.store %sum_2, %a_slot[] : memref<f32>
    memref.store %c1e30_f32, %nearest_slot[] : memref<f32>
    affine.for %s = 0 to %count {
      %centre_value = affine.load %centre[%s, 0] : !centre
      memref.store %centre_value, %x_slot[] : memref<f32>
      %centre_value_2 = affine.load %centre[%s, 1] : !centre
      memref.store %centre_value_2, %y_slot[] : memref<f32>
      %centre_value_3 = affine.load %centre[%s, 2] : !centre
      memref.store %centre_value_3, %z_slot[] : memref<f32>
      %dx_3 = memref.load %dx_slot[] : memref<f32>
      %x = memref.load %x_slot[] : memref<f32>
      %product_4 = arith.mulf %dx_3, %x : f32
      %dy_3 = memref.load %dy_slot[] : memref<f32>
      %y = memref.load %y_slot[] : memref<f32>
      %product_5 = arith.mulf %dy_3, %y : f32
      %sum_3 = arith.addf %product_4, %product_5 : f32
      %dz_3 = memref.load %dz_slot[] : memref<f32>
      %z = memref.load %z_slot[] : memref<f32>
      %product_6 = arith.mulf %dz_3, %z : f32
      %sum_4 = arith.addf %sum_3, %product_6 : f32
      memref.store %sum_4, %b_slot[] : memref<f32>
      %b = memref.load %b_slot[] : memref<f32>
      %b_2 = memref.load %b_slot[] : memref<f32>
      %product_7 = arith.mulf %b, %b_2 : f32
      %a = memref.load %a_slot[] : memref<f32>
      %x_2 = memref.load %x_slot[] : memref<f32>
      %x_3 = memref.load %x_slot[] : memref<f32>
      %product_8 = arith.mulf %x_2, %x_3 : f32
      %y_2 = memref.load %y_slot[] : memref<f32>
      %y_3 = memref.load %y_slot[] : memref<f32>
      %product_9 = arith.mulf %y_2, %y_3 : f32
      %sum_5 = arith.addf %product_8, %product_9 : f32
      %z_2 = memref.load %z_slot[] : memref<f32>
      %z_3 = memref.load %z_slot[] : memref<f32>
      %product_10 = arith.mulf %z_2, %z_3 : f32
      %sum_6 = arith.addf %sum_5, %product_10 : f32
      %radius_s = affine.load %radius[%s] : !radius
      %radius_s_2 = affine.load %radius[%s] : !radius
      %product_11 = arith.mulf %radius_s, %radius_s_2 : f32
      %difference = arith.subf %sum_6, %product_11 : f32
      %product_12 = arith.mulf %a, %difference : f32
      %difference_2 = arith.subf %product_7, %product_12 : f32
      memref.store %difference_2, %discriminant_slot[] : memref<f32>
      %discriminant = memref.load %discriminant_slot[] : memref<f32>
      %is_greater = arith.cmpf ogt, %discriminant, %c0_f32 : f32
      scf.if %is_greater {
        %b_3 = memref.load %b_slot[] : memref<f32>
        %discriminant_2 = memref.load %discriminant_slot[] : memref<f32>
        %root = math.sqrt %discriminant_2 : f32
        %difference_3 = arith.subf %b_3, %root : f32
        %a_2 = memref.load %a_slot[] : memref<f32>
        %quotient = arith.divf %difference_3, %a_2 : f32
        memref.store %quotient, %t_slot[] : memref<f32>
        %t = memref.load %t_slot[] : memref<f32>
        %is_greater_2 = arith.cmpf ogt, %t, %c0_f32 : f32
        %t_2 = memref.load %t_slot[] : memref<f32>
        %nearest = memref.load %nearest_slot[] : memref<f32>
        %is_less = arith.cmpf olt, %t_2, %nearest : f32
        %both = arith.andi %is_greater_2, %is_less : i1
        scf.if %both {
          %t_3 = memref.load %t_slot[] : memref<f32>
          memref.store %t_3, %nearest_slot[] : memref<f32>
        }
      }
    }
    %nearest_2 = memref.load %nearest_slot[] : memref<f32>
    affine.store %nearest_2, %depth[%r] : !depth
  }
  return
}
