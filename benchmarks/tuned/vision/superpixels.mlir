// SLIC superpixels: each interleaved Lab pixel joins the nearest of the centres in nine grid cells.
//
// large: rows=45 columns=67
// small: rows=2 columns=3
// inputs: compactness=0.39 lab=integers(0,256) colour=uniform(0,255) offset=uniform(4,12)
!lab = memref<?x?x3xi8> // 16 * rows, 16 * columns, 3
!colour = memref<?x?x3xf32> // rows, columns, 3
!offset = memref<?x?x2xf32> // rows, columns, 2
!label = memref<?x?xi32> // 16 * rows, 16 * columns

func.func @superpixels(%rows: index, %columns: index, %compactness: f32, %lab: !lab,
    %colour: !colour, %offset: !offset, %label: !label) {
  %c1e30 = arith.constant 1.0e+30 : f32
  %c0_i32 = arith.constant 0 : i32
  %c16_index = arith.constant 16 : index
  affine.for %y = 0 to affine_map<()[s0] -> (s0 * 16)>()[%rows] {
    affine.for %x = 0 to affine_map<()[s0] -> (s0 * 16)>()[%columns] {
      %least, %nearest = affine.for %i = -1 to 2 iter_args(%least_in = %c1e30, %nearest_in = %c0_i32) -> (f32, i32) {
        %least_2, %nearest_2 = affine.for %j = -1 to 2 iter_args(%least_in_2 = %least_in, %nearest_in_2 = %nearest_in) -> (f32, i32) {
          %row = affine.apply affine_map<(d0, d1) -> (d0 floordiv 16 + d1)>(%y, %i)
          %column = affine.apply affine_map<(d0, d1) -> (d0 floordiv 16 + d1)>(%x, %j)
          %least_3, %nearest_3 = affine.if affine_set<(d0, d1)[s0, s1] : (d0 >= 0, s0 - d0 - 1 >= 0, d1 >= 0, s1 - d1 - 1 >= 0)>(%row, %column)[%rows, %columns] -> (f32, i32) {
            %0 = arith.muli %c16_index, %row : index
            %1 = affine.load %offset[%row, %column, 0] : !offset
            %2 = arith.index_cast %0 : index to i32
            %3 = arith.sitofp %2 : i32 to f32
            %4 = arith.addf %3, %1 : f32
            %5 = arith.index_cast %y : index to i32
            %6 = arith.sitofp %5 : i32 to f32
            %dy = arith.subf %4, %6 : f32
            %7 = arith.muli %c16_index, %column : index
            %8 = affine.load %offset[%row, %column, 1] : !offset
            %9 = arith.index_cast %7 : index to i32
            %10 = arith.sitofp %9 : i32 to f32
            %11 = arith.addf %10, %8 : f32
            %12 = arith.index_cast %x : index to i32
            %13 = arith.sitofp %12 : i32 to f32
            %dx = arith.subf %11, %13 : f32
            %14 = arith.mulf %dy, %dy : f32
            %15 = arith.mulf %dx, %dx : f32
            %16 = arith.addf %14, %15 : f32
            %distance = arith.mulf %compactness, %16 : f32
            %distance_2 = affine.for %c = 0 to 3 iter_args(%distance_in = %distance) -> (f32) {
              %17 = affine.load %lab[%y, %x, %c] : !lab
              %18 = affine.load %colour[%row, %column, %c] : !colour
              %19 = arith.extui %17 : i8 to i32
              %20 = arith.sitofp %19 : i32 to f32
              %difference = arith.subf %20, %18 : f32
              %21 = arith.mulf %difference, %difference : f32
              %distance_3 = arith.addf %distance_in, %21 : f32
              affine.yield %distance_3 : f32
            }
            %22 = arith.cmpf olt, %distance_2, %least_in_2 : f32
            %least_4, %nearest_4 = scf.if %22 -> (f32, i32) {
              %23 = arith.muli %row, %columns : index
              %nearest_5 = arith.addi %23, %column : index
              %nearest_6 = arith.index_cast %nearest_5 : index to i32
              scf.yield %distance_2, %nearest_6 : f32, i32
            } else {
              scf.yield %least_in_2, %nearest_in_2 : f32, i32
            }
            affine.yield %least_4, %nearest_4 : f32, i32
          } else {
            affine.yield %least_in_2, %nearest_in_2 : f32, i32
          }
          affine.yield %least_3, %nearest_3 : f32, i32
        }
        affine.yield %least_2, %nearest_2 : f32, i32
      }
      affine.store %nearest, %label[%y, %x] : !label
    }
  }
  return
}
