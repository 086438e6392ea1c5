func.func @main() {
  %a = arith.constant dense<[[-128, -7, 0], [7, 100, 127]]> : vector<2x3xi8>
  %b = arith.constant dense<[[3, 2, -5], [-2, 4, 127]]> : vector<2x3xi8>
  %floor = arith.floordivsi %a, %b : vector<2x3xi8>
  vector.print %floor : vector<2x3xi8>
  %four = arith.constant dense<4> : vector<2x3xi8>
  %quarter = arith.floordivsi %a, %four : vector<2x3xi8>
  vector.print %quarter : vector<2x3xi8>
  %ceil = arith.ceildivsi %a, %b : vector<2x3xi8>
  vector.print %ceil : vector<2x3xi8>
  %up = arith.ceildivui %a, %b : vector<2x3xi8>
  vector.print %up : vector<2x3xi8>
  %u = vector.shape_cast %a : vector<2x3xi8> to vector<6xi8>
  %v = vector.shape_cast %b : vector<2x3xi8> to vector<6xi8>
  %low, %high = arith.mulsi_extended %u, %v : vector<6xi8>
  vector.print %low : vector<6xi8>
  vector.print %high : vector<6xi8>
  %ulow, %uhigh = arith.mului_extended %u, %v : vector<6xi8>
  vector.print %uhigh : vector<6xi8>
  %sum, %carry = arith.addui_extended %u, %v : vector<6xi8>, vector<6xi1>
  vector.print %carry : vector<6xi1>
  %less = arith.cmpi ult, %a, %b : vector<2x3xi8>
  %either = arith.select %less, %a, %b : vector<2x3xi1>, vector<2x3xi8>
  %real = arith.sitofp %either : vector<2x3xi8> to vector<2x3xf32>
  %divisor = arith.constant dense<2.5> : vector<2x3xf32>
  %rest = arith.remf %real, %divisor : vector<2x3xf32>
  %size = math.absf %rest : vector<2x3xf32>
  %wide = arith.extf %size fastmath<contract> : vector<2x3xf32> to vector<2x3xf64>
  vector.print %wide : vector<2x3xf64>
  %index = arith.index_castui %u : vector<6xi8> to vector<6xindex>
  vector.print %index : vector<6xindex>
  %odd = arith.constant dense<[0xFF800000, 0x3FC00000, 2.0]> : vector<3xf32>
  vector.print %odd : vector<3xf32>
  %zeros = arith.constant dense<[0.0, -0.0]> : vector<2xf64>
  vector.print %zeros : vector<2xf64>
  %infinite = arith.constant dense<0x7FF0000000000000> : vector<2xf64>
  vector.print %infinite : vector<2xf64>
  %twelve = arith.constant 12 : i32
  %three = arith.constant 3 : i32
  %exact = arith.divsi %twelve, %three exact : i32
  %small = arith.trunci %exact overflow<nsw> : i32 to i8
  vector.print %small : i8
  return
}
