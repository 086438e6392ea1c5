// The counts behind a heartbeat series' sample entropy: pairs of runs of two and three that match.
//
// large: records=11 beats=1501
// small: records=3 beats=301
// inputs: tolerance=20 interval=integers(740,860)
!interval = memref<?x?xi16> // records, beats + 2
!matches = memref<?x2xi32> // records, 2

func.func @sample_entropy(%records: index, %beats: index, %tolerance: i32, %interval: !interval,
    %matches: !matches) {
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  affine.for %r = 0 to %records {
    %twos, %threes = affine.for %i = 0 to %beats iter_args(%twos_in = %c0_i32, %threes_in = %c0_i32) -> (i32, i32) {
      %twos_2, %threes_2 = affine.for %j = affine_map<(d0) -> (d0 + 1)>(%i) to %beats iter_args(%twos_in_2 = %twos_in, %threes_in_2 = %threes_in) -> (i32, i32) {
        %distance = affine.for %k = 0 to 2 iter_args(%distance_in = %c0_i32) -> (i32) {
          %0 = affine.load %interval[%r, %i + %k] : !interval
          %1 = affine.load %interval[%r, %j + %k] : !interval
          %2 = arith.extsi %0 : i16 to i32
          %3 = arith.extsi %1 : i16 to i32
          %4 = arith.subi %2, %3 : i32
          %5 = math.absi %4 : i32
          %distance_2 = arith.maxsi %distance_in, %5 : i32
          affine.yield %distance_2 : i32
        }
        %6 = arith.cmpi sle, %distance, %tolerance : i32
        %twos_3, %threes_3 = scf.if %6 -> (i32, i32) {
          %twos_4 = arith.addi %twos_in_2, %c1_i32 : i32
          %7 = affine.load %interval[%r, %i + 2] : !interval
          %8 = affine.load %interval[%r, %j + 2] : !interval
          %9 = arith.extsi %7 : i16 to i32
          %10 = arith.extsi %8 : i16 to i32
          %11 = arith.subi %9, %10 : i32
          %12 = math.absi %11 : i32
          %13 = arith.cmpi sle, %12, %tolerance : i32
          %threes_4 = scf.if %13 -> (i32) {
            %threes_5 = arith.addi %threes_in_2, %c1_i32 : i32
            scf.yield %threes_5 : i32
          } else {
            scf.yield %threes_in_2 : i32
          }
          scf.yield %twos_4, %threes_4 : i32, i32
        } else {
          scf.yield %twos_in_2, %threes_in_2 : i32, i32
        }
        affine.yield %twos_3, %threes_3 : i32, i32
      }
      affine.yield %twos_2, %threes_2 : i32, i32
    }
    affine.store %twos, %matches[%r, 0] : !matches
    affine.store %threes, %matches[%r, 1] : !matches
  }
  return
}
