// Three reversals that cancel, around one addition.
func.func @add(%a: vector<4xf32>, %b: vector<4xf32>) -> vector<4xf32> {
  %x = vector.shuffle %a, %a [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  %y = vector.shuffle %b, %b [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  %s = arith.addf %x, %y : vector<4xf32>
  %r = vector.shuffle %s, %s [3, 2, 1, 0] : vector<4xf32>, vector<4xf32>
  return %r : vector<4xf32>
}
