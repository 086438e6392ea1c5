// A cloth of masses and springs, with interleaved x, y and z: each mass is pulled by eight others.
//
// large: rows=151 columns=203 steps=121
// small: rows=23 columns=37 steps=2
// inputs: dt=0.01 stiffness=40 rest=uniform(0.4,0.6) velocity=0
!rest = memref<3x3xf32> // 3, 3
!position = memref<?x?x3xf32> // rows, columns, 3
!velocity = memref<?x?x3xf32> // rows, columns, 3

func.func @cloth(%rows: index, %columns: index, %steps: index, %dt: f32, %stiffness: f32,
    %rest: !rest, %position: !position, %velocity: !velocity) {
  %c0_f32 = arith.constant 0.0 : f32
  %cm9_81_f32 = arith.constant -9.81 : f32
  %c1 = arith.constant 1 : index
  %c1_f32 = arith.constant 1.0 : f32
  affine.for %t = 0 to %steps {
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%rows] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%columns] {
        %fx, %fy, %fz = affine.for %a = 0 to 3 iter_args(%fx_in = %c0_f32, %fy_in = %c0_f32, %fz_in = %cm9_81_f32) -> (f32, f32, f32) {
          %fx_2, %fy_2, %fz_2 = affine.for %b = 0 to 3 iter_args(%fx_in_2 = %fx_in, %fy_in_2 = %fy_in, %fz_in_2 = %fz_in) -> (f32, f32, f32) {
            %0 = arith.cmpi ne, %a, %c1 : index
            %1 = arith.cmpi ne, %b, %c1 : index
            %2 = arith.ori %0, %1 : i1
            %fx_3, %fy_3, %fz_3 = scf.if %2 -> (f32, f32, f32) {
              %3 = affine.load %position[%i + %a - 1, %j + %b - 1, 0] : !position
              %4 = affine.load %position[%i, %j, 0] : !position
              %dx = arith.subf %3, %4 : f32
              %5 = affine.load %position[%i + %a - 1, %j + %b - 1, 1] : !position
              %6 = affine.load %position[%i, %j, 1] : !position
              %dy = arith.subf %5, %6 : f32
              %7 = affine.load %position[%i + %a - 1, %j + %b - 1, 2] : !position
              %8 = affine.load %position[%i, %j, 2] : !position
              %dz = arith.subf %7, %8 : f32
              %9 = affine.load %rest[%a, %b] : !rest
              %10 = arith.mulf %dx, %dx : f32
              %11 = arith.mulf %dy, %dy : f32
              %12 = arith.addf %10, %11 : f32
              %13 = arith.mulf %dz, %dz : f32
              %14 = arith.addf %12, %13 : f32
              %15 = math.sqrt %14 : f32
              %16 = arith.divf %9, %15 : f32
              %17 = arith.subf %c1_f32, %16 : f32
              %pull = arith.mulf %stiffness, %17 : f32
              %18 = arith.mulf %pull, %dx : f32
              %fx_4 = arith.addf %fx_in_2, %18 : f32
              %19 = arith.mulf %pull, %dy : f32
              %fy_4 = arith.addf %fy_in_2, %19 : f32
              %20 = arith.mulf %pull, %dz : f32
              %fz_4 = arith.addf %fz_in_2, %20 : f32
              scf.yield %fx_4, %fy_4, %fz_4 : f32, f32, f32
            } else {
              scf.yield %fx_in_2, %fy_in_2, %fz_in_2 : f32, f32, f32
            }
            affine.yield %fx_3, %fy_3, %fz_3 : f32, f32, f32
          }
          affine.yield %fx_2, %fy_2, %fz_2 : f32, f32, f32
        }
        %21 = arith.mulf %dt, %fx : f32
        %22 = affine.load %velocity[%i, %j, 0] : !velocity
        %23 = arith.addf %22, %21 : f32
        affine.store %23, %velocity[%i, %j, 0] : !velocity
        %24 = arith.mulf %dt, %fy : f32
        %25 = affine.load %velocity[%i, %j, 1] : !velocity
        %26 = arith.addf %25, %24 : f32
        affine.store %26, %velocity[%i, %j, 1] : !velocity
        %27 = arith.mulf %dt, %fz : f32
        %28 = affine.load %velocity[%i, %j, 2] : !velocity
        %29 = arith.addf %28, %27 : f32
        affine.store %29, %velocity[%i, %j, 2] : !velocity
      }
    }
    affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%rows] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 - 1)>()[%columns] {
        affine.for %k = 0 to 3 {
          %30 = affine.load %velocity[%i, %j, %k] : !velocity
          %31 = arith.mulf %dt, %30 : f32
          %32 = affine.load %position[%i, %j, %k] : !position
          %33 = arith.addf %32, %31 : f32
          affine.store %33, %position[%i, %j, %k] : !position
        }
      }
    }
  }
  return
}
