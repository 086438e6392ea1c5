// The local weekday, hour and minute of Unix timestamps.
//
// large: n=750000
// small: n=2500
// inputs: seconds=integers(1500000000,1800000000) utc_offset=3600
!seconds = memref<?xi64> // n
!weekday = memref<?xi8> // n
!hour = memref<?xi8> // n
!minute = memref<?xi8> // n

func.func @timestamp_fields(%n: index, %utc_offset: i32, %seconds: !seconds, %weekday: !weekday,
    %hour: !hour, %minute: !minute) {
  %c86400_i64 = arith.constant 86400 : i64
  %c4_i64 = arith.constant 4 : i64
  %c7_i64 = arith.constant 7 : i64
  %c3600_i32 = arith.constant 3600 : i32
  %c60_i32 = arith.constant 60 : i32
  affine.for %i = 0 to %n {
    %seconds_i = affine.load %seconds[%i] : !seconds
    %utc_offset_i64 = arith.extsi %utc_offset : i32 to i64
    %local = arith.addi %seconds_i, %utc_offset_i64 : i64
    %remainder = arith.remsi %local, %c86400_i64 : i64
    %time_of_day = arith.trunci %remainder : i64 to i32
    %quotient = arith.divsi %local, %c86400_i64 : i64
    %sum = arith.addi %quotient, %c4_i64 : i64
    %remainder_2 = arith.remsi %sum, %c7_i64 : i64
    %weekday_new = arith.trunci %remainder_2 : i64 to i8
    affine.store %weekday_new, %weekday[%i] : !weekday
    %quotient_2 = arith.divsi %time_of_day, %c3600_i32 : i32
    %hour_new = arith.trunci %quotient_2 : i32 to i8
    affine.store %hour_new, %hour[%i] : !hour
    %remainder_3 = arith.remsi %time_of_day, %c3600_i32 : i32
    %quotient_3 = arith.divsi %remainder_3, %c60_i32 : i32
    %minute_new = arith.trunci %quotient_3 : i32 to i8
    affine.store %minute_new, %minute[%i] : !minute
  }
  return
}
