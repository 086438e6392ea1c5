// Schrodinger's equation at each trial energy by Numerov's method, with the count of nodes.
//
// large: energies=1001 points=5003
// small: energies=45 points=501
// inputs: h=0.002 energy=uniform(1,100) potential=uniform(0,5)
!energy = memref<?xf64> // energies
!potential = memref<?xf64> // points
!end = memref<?xf64> // energies
!nodes = memref<?xi32> // energies

func.func @numerov(%energies: index, %points: index, %h: f64, %energy: !energy,
    %potential: !potential, %end: !end, %nodes: !nodes) {
  %c6_f64 = arith.constant 6.0 : f64
  %c0_i32 = arith.constant 0 : i32
  %c0_f64 = arith.constant 0.0 : f64
  %c1_f64 = arith.constant 1.0 : f64
  %c5_f64 = arith.constant 5.0 : f64
  %c2_f64 = arith.constant 2.0 : f64
  %c1_i32 = arith.constant 1 : i32
  %0 = arith.mulf %h, %h : f64
  %scale = arith.divf %0, %c6_f64 : f64
  affine.for %e = 0 to %energies {
    %crossings, %before, %here = affine.for %i = 1 to affine_map<()[s0] -> (s0 - 1)>()[%points] iter_args(%crossings_in = %c0_i32, %before_in = %c0_f64, %here_in = %h) -> (i32, f64, f64) {
      %1 = affine.load %energy[%e] : !energy
      %2 = affine.load %potential[%i - 1] : !potential
      %3 = arith.subf %1, %2 : f64
      %4 = arith.mulf %scale, %3 : f64
      %behind = arith.addf %c1_f64, %4 : f64
      %5 = arith.mulf %c5_f64, %scale : f64
      %6 = affine.load %energy[%e] : !energy
      %7 = affine.load %potential[%i] : !potential
      %8 = arith.subf %6, %7 : f64
      %9 = arith.mulf %5, %8 : f64
      %middle = arith.subf %c1_f64, %9 : f64
      %10 = affine.load %energy[%e] : !energy
      %11 = affine.load %potential[%i + 1] : !potential
      %12 = arith.subf %10, %11 : f64
      %13 = arith.mulf %scale, %12 : f64
      %ahead = arith.addf %c1_f64, %13 : f64
      %14 = arith.mulf %c2_f64, %middle : f64
      %15 = arith.mulf %14, %here_in : f64
      %16 = arith.mulf %behind, %before_in : f64
      %17 = arith.subf %15, %16 : f64
      %next = arith.divf %17, %ahead : f64
      %18 = arith.mulf %next, %here_in : f64
      %19 = arith.cmpf olt, %18, %c0_f64 : f64
      %crossings_2 = scf.if %19 -> (i32) {
        %crossings_3 = arith.addi %crossings_in, %c1_i32 : i32
        scf.yield %crossings_3 : i32
      } else {
        scf.yield %crossings_in : i32
      }
      affine.yield %crossings_2, %here_in, %next : i32, f64, f64
    }
    affine.store %here, %end[%e] : !end
    affine.store %crossings, %nodes[%e] : !nodes
  }
  return
}
