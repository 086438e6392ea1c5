#product = {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
#dot = {indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>], iterator_types = ["reduction"]}
func.func @main() {
  %a = arith.constant dense<[[1.0, -2.0, 3.0], [4.5, 5.0, -6.0]]> : vector<2x3xf32>
  %b = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 0.25]]> : vector<3x2xf32>
  %c = arith.constant dense<[[10.0, 20.0], [30.0, 40.0]]> : vector<2x2xf32>
  %u = arith.constant dense<[2.0, -3.0]> : vector<2xf32>
  %v = arith.constant dense<[1.0, 7.0, 0.5]> : vector<3xf32>
  %s = arith.constant 100.0 : f32
  %0 = vector.contract #product %a, %b, %c : vector<2x3xf32>, vector<3x2xf32> into vector<2x2xf32>
  vector.print %0 : vector<2x2xf32>
  %1 = vector.contract #dot %v, %v, %s : vector<3xf32>, vector<3xf32> into f32
  vector.print %1 : f32
  %2 = vector.outerproduct %u, %v, %a : vector<2xf32>, vector<3xf32>
  vector.print %2 : vector<2x3xf32>
  %3 = vector.outerproduct %u, %v, %a {kind = #vector.kind<maximumf>} : vector<2xf32>, vector<3xf32>
  vector.print %3 : vector<2x3xf32>
  %4 = vector.outerproduct %v, %s : vector<3xf32>, f32
  vector.print %4 : vector<3xf32>
  %5 = vector.multi_reduction <add>, %a, %v [0] : vector<2x3xf32> to vector<3xf32>
  vector.print %5 : vector<3xf32>
  %6 = vector.multi_reduction <minnumf>, %a, %u [1] : vector<2x3xf32> to vector<2xf32>
  vector.print %6 : vector<2xf32>
  %7 = vector.multi_reduction <mul>, %a, %s [0, 1] : vector<2x3xf32> to f32
  vector.print %7 : f32
  %some = arith.constant dense<[[true, false, true], [false, false, true]]> : vector<2x3xi1>
  %8 = vector.mask %some { vector.multi_reduction <add>, %a, %u [1] : vector<2x3xf32> to vector<2xf32> } : vector<2x3xi1> -> vector<2xf32>
  vector.print %8 : vector<2xf32>
  %ends = arith.constant dense<[true, false, true]> : vector<3xi1>
  %9 = vector.mask %ends { vector.reduction <maxnumf>, %v : vector<3xf32> into f32 } : vector<3xi1> -> f32
  vector.print %9 : f32
  %10 = vector.fma %a, %a, %2 : vector<2x3xf32>
  vector.print %10 : vector<2x3xf32>
  %whole = arith.constant dense<[-5, 12, 7, -128]> : vector<4xi8>
  %seed = arith.constant 9 : i8
  %11 = vector.reduction <maxui>, %whole, %seed : vector<4xi8> into i8
  vector.print %11 : i8
  %12 = vector.reduction <xor>, %whole : vector<4xi8> into i8
  vector.print %12 : i8
  return
}
