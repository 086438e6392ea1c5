// The Landau-Lifshitz equation in a magnetic film, with each spin's three components interleaved.
//
// large: rows=255 columns=381 steps=81
// small: rows=27 columns=43 steps=3
// inputs: dt=0.02 damping=0.1 applied=0.5 spin=uniform(-0.57,0.57)
!spin = memref<?x?x3xf32> // rows + 2, columns + 2, 3
!field = memref<?x?x3xf32> // rows, columns, 3

func.func @micromagnetics(%rows: index, %columns: index, %steps: index, %dt: f32, %damping: f32,
    %applied: f32, %spin: !spin, %field: !field) {
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %i = 0 to %rows {
      affine.for %j = 0 to %columns {
        affine.for %k = 0 to 3 {
          %0 = affine.load %spin[%i, %j + 1, %k] : !spin
          %1 = affine.load %spin[%i + 2, %j + 1, %k] : !spin
          %2 = arith.addf %0, %1 : f32
          %3 = affine.load %spin[%i + 1, %j, %k] : !spin
          %4 = arith.addf %2, %3 : f32
          %5 = affine.load %spin[%i + 1, %j + 2, %k] : !spin
          %6 = arith.addf %4, %5 : f32
          affine.store %6, %field[%i, %j, %k] : !field
        }
      }
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%rows] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%columns] {
        %x = affine.load %spin[%i, %j, 0] : !spin
        %y = affine.load %spin[%i, %j, 1] : !spin
        %z = affine.load %spin[%i, %j, 2] : !spin
        %hx = affine.load %field[%i - 1, %j - 1, 0] : !field
        %hy = affine.load %field[%i - 1, %j - 1, 1] : !field
        %7 = affine.load %field[%i - 1, %j - 1, 2] : !field
        %hz = arith.addf %7, %applied : f32
        %8 = arith.mulf %y, %hz : f32
        %9 = arith.mulf %z, %hy : f32
        %px = arith.subf %8, %9 : f32
        %10 = arith.mulf %z, %hx : f32
        %11 = arith.mulf %x, %hz : f32
        %py = arith.subf %10, %11 : f32
        %12 = arith.mulf %x, %hy : f32
        %13 = arith.mulf %y, %hx : f32
        %pz = arith.subf %12, %13 : f32
        %14 = arith.mulf %y, %pz : f32
        %15 = arith.mulf %z, %py : f32
        %16 = arith.subf %14, %15 : f32
        %17 = arith.mulf %damping, %16 : f32
        %18 = arith.addf %px, %17 : f32
        %19 = arith.mulf %dt, %18 : f32
        %nx = arith.subf %x, %19 : f32
        %20 = arith.mulf %z, %px : f32
        %21 = arith.mulf %x, %pz : f32
        %22 = arith.subf %20, %21 : f32
        %23 = arith.mulf %damping, %22 : f32
        %24 = arith.addf %py, %23 : f32
        %25 = arith.mulf %dt, %24 : f32
        %ny = arith.subf %y, %25 : f32
        %26 = arith.mulf %x, %py : f32
        %27 = arith.mulf %y, %px : f32
        %28 = arith.subf %26, %27 : f32
        %29 = arith.mulf %damping, %28 : f32
        %30 = arith.addf %pz, %29 : f32
        %31 = arith.mulf %dt, %30 : f32
        %nz = arith.subf %z, %31 : f32
        %32 = arith.mulf %nx, %nx : f32
        %33 = arith.mulf %ny, %ny : f32
        %34 = arith.addf %32, %33 : f32
        %35 = arith.mulf %nz, %nz : f32
        %36 = arith.addf %34, %35 : f32
        %37 = math.sqrt %36 : f32
        %scale = arith.divf %c1_f32, %37 : f32
        %38 = arith.mulf %nx, %scale : f32
        affine.store %38, %spin[%i, %j, 0] : !spin
        %39 = arith.mulf %ny, %scale : f32
        affine.store %39, %spin[%i, %j, 1] : !spin
        %40 = arith.mulf %nz, %scale : f32
        affine.store %40, %spin[%i, %j, 2] : !spin
      }
    }
  }
  return
}
