// The number of right-and-down routes to each cell of a grid with walls, modulo a prime.
//
// large: rows=1000 columns=1150
// small: rows=70 columns=80
// inputs: terrain=integers(0,100) wall=97 routes=0
!terrain = memref<?x?xi8> // rows, columns
!routes = memref<?x?xi32> // rows + 1, columns + 1

func.func @route_counts(%rows: index, %columns: index, %wall: i32, %terrain: !terrain,
    %routes: !routes) {
  %c1_i32 = arith.constant 1 : i32
  %c0_i32 = arith.constant 0 : i32
  %c0x3b9aca07_i32 = arith.constant 1000000007 : i32
  affine.store %c1_i32, %routes[0, 1] : !routes
  affine.for %i = 1 to affine_map<()[rows] -> (rows + 1)>()[%rows] {
    affine.for %j = 1 to affine_map<()[columns] -> (columns + 1)>()[%columns] {
      %terrain_value = affine.load %terrain[%i - 1, %j - 1] : !terrain
      %terrain_value_i32 = arith.extui %terrain_value : i8 to i32
      %is_at_least = arith.cmpi sge, %terrain_value_i32, %wall : i32
      scf.if %is_at_least {
        affine.store %c0_i32, %routes[%i, %j] : !routes
      } else {
        %routes_value = affine.load %routes[%i - 1, %j] : !routes
        %routes_value_2 = affine.load %routes[%i, %j - 1] : !routes
        %sum = arith.addi %routes_value, %routes_value_2 : i32
        %routes_new = arith.remsi %sum, %c0x3b9aca07_i32 : i32
        affine.store %routes_new, %routes[%i, %j] : !routes
      }
    }
  }
  return
}
