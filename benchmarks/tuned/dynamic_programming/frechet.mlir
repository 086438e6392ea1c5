// The discrete Frechet distance from one route to each recorded track of interleaved x and y.
//
// large: tracks=251 points=173 stops=149
// small: tracks=9 points=61 stops=47
!track = memref<?x?x2xf32> // tracks, points, 2
!route = memref<?x2xf32> // stops, 2
!leash = memref<?x?xf32> // points + 1, stops + 1
!distance = memref<?xf32> // tracks

func.func @frechet(%tracks: index, %points: index, %stops: index, %track: !track, %route: !route,
    %leash: !leash, %distance: !distance) {
  %c1e30_f32 = arith.constant 1.0e+30 : f32
  %c0_f32 = arith.constant 0.0 : f32
  affine.for %i = 0 to affine_map<()[s0] -> (s0 + 1)>()[%points] {
    affine.store %c1e30_f32, %leash[%i, 0] : !leash
  }
  affine.for %j = 0 to affine_map<()[s0] -> (s0 + 1)>()[%stops] {
    affine.store %c1e30_f32, %leash[0, %j] : !leash
  }
  affine.store %c0_f32, %leash[0, 0] : !leash
  affine.for %n = 0 to %tracks {
    affine.for %i = 0 to %points {
      affine.for %j = 0 to %stops {
        %0 = affine.load %track[%n, %i, 0] : !track
        %1 = affine.load %route[%j, 0] : !route
        %dx = arith.subf %0, %1 : f32
        %2 = affine.load %track[%n, %i, 1] : !track
        %3 = affine.load %route[%j, 1] : !route
        %dy = arith.subf %2, %3 : f32
        %4 = affine.load %leash[%i, %j] : !leash
        %5 = affine.load %leash[%i, %j + 1] : !leash
        %6 = arith.cmpf olt, %4, %5 : f32
        %7 = arith.select %6, %4, %5 : f32
        %8 = affine.load %leash[%i + 1, %j] : !leash
        %9 = arith.cmpf olt, %7, %8 : f32
        %before = arith.select %9, %7, %8 : f32
        %10 = arith.mulf %dx, %dx : f32
        %11 = arith.mulf %dy, %dy : f32
        %12 = arith.addf %10, %11 : f32
        %13 = arith.cmpf ogt, %before, %12 : f32
        %14 = arith.select %13, %before, %12 : f32
        affine.store %14, %leash[%i + 1, %j + 1] : !leash
      }
    }
    %15 = affine.load %leash[symbol(%points), symbol(%stops)] : !leash
    %16 = math.sqrt %15 : f32
    affine.store %16, %distance[%n] : !distance
  }
  return
}
