// A satellite receiver's code search: int8 I/Q against each spreading code at each circular shift.
//
// large: satellites=31 chips=1023
// small: satellites=7 chips=255
// inputs: signal=integers(-8,8) code=integers(0,2)
!signal = memref<?x2xi8> // chips, 2
!code = memref<?x?xi8> // satellites, chips
!power = memref<?x?xf32> // satellites, chips

func.func @code_search(%satellites: index, %chips: index, %signal: !signal, %code: !code,
    %power: !power) {
  %c0_i32 = arith.constant 0 : i32
  %c2_i32 = arith.constant 2 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %s = 0 to %satellites {
    affine.for %shift = 0 to %chips {
      %i, %q = affine.for %n = 0 to %chips iter_args(%i_in = %c0_i32, %q_in = %c0_i32) -> (i32, i32) {
        %0 = arith.addi %n, %shift : index
        %1 = arith.cmpi slt, %0, %chips : index
        %2 = arith.addi %n, %shift : index
        %3 = arith.addi %n, %shift : index
        %4 = arith.subi %3, %chips : index
        %place = arith.select %1, %2, %4 : index
        %5 = memref.load %code[%s, %place] : !code
        %6 = arith.extui %5 : i8 to i32
        %7 = arith.muli %c2_i32, %6 : i32
        %sign = arith.subi %c1_i32, %7 : i32
        %8 = affine.load %signal[%n, 0] : !signal
        %9 = arith.extsi %8 : i8 to i32
        %10 = arith.muli %sign, %9 : i32
        %i_2 = arith.addi %i_in, %10 : i32
        %11 = affine.load %signal[%n, 1] : !signal
        %12 = arith.extsi %11 : i8 to i32
        %13 = arith.muli %sign, %12 : i32
        %q_2 = arith.addi %q_in, %13 : i32
        affine.yield %i_2, %q_2 : i32, i32
      }
      %14 = arith.sitofp %i : i32 to f32
      %15 = arith.sitofp %i : i32 to f32
      %16 = arith.mulf %14, %15 : f32
      %17 = arith.sitofp %q : i32 to f32
      %18 = arith.sitofp %q : i32 to f32
      %19 = arith.mulf %17, %18 : f32
      %20 = arith.addf %16, %19 : f32
      affine.store %20, %power[%s, %shift] : !power
    }
  }
  return
}
