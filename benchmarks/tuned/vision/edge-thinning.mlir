// Canny's edge thinning: a pixel stays where its strength peaks along its interleaved gradient.
//
// large: height=2159 width=3837
// small: height=51 width=77
// inputs: low=40 high=160 gradient=integers(-255,256) strength=integers(0,256)
!gradient = memref<?x?x2xi16> // height, width, 2
!strength = memref<?x?xi16> // height, width
!edge = memref<?x?xi8> // height, width

func.func @edge_thinning(%height: index, %width: index, %low: i32, %high: i32, %gradient: !gradient,
    %strength: !strength, %edge: !edge) {
  %c128_i32 = arith.constant 128 : i32
  %c53_i32 = arith.constant 53 : i32
  %c309_i32 = arith.constant 309 : i32
  %c0_i32 = arith.constant 0 : i32
  %c1_i32 = arith.constant 1 : i32
  %c2_i32 = arith.constant 2 : i32
  affine.for %y = 1 to affine_map<()[s0] -> (s0 - 1)>()[%height] {
    affine.for %x = 1 to affine_map<()[s0] -> (s0 - 1)>()[%width] {
      %gx = affine.load %gradient[%y, %x, 0] : !gradient
      %gx_2 = arith.extsi %gx : i16 to i32
      %gy = affine.load %gradient[%y, %x, 1] : !gradient
      %gy_2 = arith.extsi %gy : i16 to i32
      %0 = math.absi %gy_2 : i32
      %1 = arith.muli %0, %c128_i32 : i32
      %2 = math.absi %gx_2 : i32
      %3 = arith.muli %2, %c53_i32 : i32
      %4 = arith.cmpi slt, %1, %3 : i32
      %rival = scf.if %4 -> (i32) {
        %5 = affine.load %strength[%y, %x - 1] : !strength
        %6 = affine.load %strength[%y, %x + 1] : !strength
        %7 = arith.extsi %5 : i16 to i32
        %8 = arith.extsi %6 : i16 to i32
        %rival_2 = arith.maxsi %7, %8 : i32
        scf.yield %rival_2 : i32
      } else {
        %9 = math.absi %gy_2 : i32
        %10 = arith.muli %9, %c128_i32 : i32
        %11 = math.absi %gx_2 : i32
        %12 = arith.muli %11, %c309_i32 : i32
        %13 = arith.cmpi sgt, %10, %12 : i32
        %rival_3 = scf.if %13 -> (i32) {
          %14 = affine.load %strength[%y - 1, %x] : !strength
          %15 = affine.load %strength[%y + 1, %x] : !strength
          %16 = arith.extsi %14 : i16 to i32
          %17 = arith.extsi %15 : i16 to i32
          %rival_4 = arith.maxsi %16, %17 : i32
          scf.yield %rival_4 : i32
        } else {
          %18 = arith.muli %gx_2, %gy_2 : i32
          %19 = arith.cmpi sgt, %18, %c0_i32 : i32
          %rival_5 = scf.if %19 -> (i32) {
            %20 = affine.load %strength[%y - 1, %x - 1] : !strength
            %21 = affine.load %strength[%y + 1, %x + 1] : !strength
            %22 = arith.extsi %20 : i16 to i32
            %23 = arith.extsi %21 : i16 to i32
            %rival_6 = arith.maxsi %22, %23 : i32
            scf.yield %rival_6 : i32
          } else {
            %24 = affine.load %strength[%y - 1, %x + 1] : !strength
            %25 = affine.load %strength[%y + 1, %x - 1] : !strength
            %26 = arith.extsi %24 : i16 to i32
            %27 = arith.extsi %25 : i16 to i32
            %rival_7 = arith.maxsi %26, %27 : i32
            scf.yield %rival_7 : i32
          }
          scf.yield %rival_5 : i32
        }
        scf.yield %rival_3 : i32
      }
      %here = affine.load %strength[%y, %x] : !strength
      %here_2 = arith.extsi %here : i16 to i32
      %28 = arith.cmpi slt, %here_2, %rival : i32
      %29 = arith.cmpi slt, %here_2, %low : i32
      %30 = arith.ori %28, %29 : i1
      %31 = arith.cmpi slt, %here_2, %high : i32
      %32 = arith.select %31, %c1_i32, %c2_i32 : i32
      %33 = arith.select %30, %c0_i32, %32 : i32
      %34 = arith.trunci %33 : i32 to i8
      affine.store %34, %edge[%y, %x] : !edge
    }
  }
  return
}
