// The check-node update of an LDPC decoder, by offset min-sum on int8 messages.
//
// large: frames=301 checks=1215 degree=19
// small: frames=5 checks=161 degree=19
// inputs: offset=1 in=integers(-127,128)
!in = memref<?x?x?xi8> // frames, checks, degree
!out = memref<?x?x?xi8> // frames, checks, degree

func.func @min_sum(%frames: index, %checks: index, %degree: index, %offset: i32, %in: !in,
    %out: !out) {
  %c127_i32 = arith.constant 127 : i32
  %c0_i32 = arith.constant 0 : i32
  affine.for %f = 0 to %frames {
    affine.for %c = 0 to %checks {
      %second, %least, %parity = affine.for %e = 0 to %degree iter_args(%second_in = %c127_i32, %least_in = %c127_i32, %parity_in = %c0_i32) -> (i32, i32, i32) {
        %0 = affine.load %in[%f, %c, %e] : !in
        %1 = arith.extsi %0 : i8 to i32
        %size = math.absi %1 : i32
        %2 = arith.maxsi %least_in, %size : i32
        %second_2 = arith.minsi %second_in, %2 : i32
        %least_2 = arith.minsi %least_in, %size : i32
        %3 = affine.load %in[%f, %c, %e] : !in
        %4 = arith.extsi %3 : i8 to i32
        %5 = arith.cmpi slt, %4, %c0_i32 : i32
        %6 = arith.extui %5 : i1 to i32
        %parity_2 = arith.xori %parity_in, %6 : i32
        affine.yield %second_2, %least_2, %parity_2 : i32, i32, i32
      }
      affine.for %e = 0 to %degree {
        %message = affine.load %in[%f, %c, %e] : !in
        %message_2 = arith.extsi %message : i8 to i32
        %7 = math.absi %message_2 : i32
        %8 = arith.cmpi eq, %7, %least : i32
        %9 = arith.select %8, %second, %least : i32
        %10 = arith.subi %9, %offset : i32
        %others = arith.maxsi %10, %c0_i32 : i32
        %11 = arith.cmpi slt, %message_2, %c0_i32 : i32
        %12 = arith.extui %11 : i1 to i32
        %13 = arith.xori %parity, %12 : i32
        %14 = arith.cmpi ne, %13, %c0_i32 : i32
        %15 = arith.subi %c0_i32, %others : i32
        %16 = arith.select %14, %15, %others : i32
        %17 = arith.trunci %16 : i32 to i8
        affine.store %17, %out[%f, %c, %e] : !out
      }
    }
  }
  return
}
