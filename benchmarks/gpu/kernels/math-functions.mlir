// Row k of each output holds one math function of its input.
//
// inputs: x=uniform(0.001,12) y=uniform(0.001,12)
!x = memref<?xf32> // n
!y = memref<?xf64> // n
!x_results = memref<?x?xf32> // 9, n
!y_results = memref<?x?xf64> // 9, n

func.func @math_functions(%n: index, %x: !x, %y: !y, %x_results: !x_results,
    %y_results: !y_results) {
  affine.for %i = 0 to %n {
    %x_value = affine.load %x[%i] : !x
    %x_exp = math.exp %x_value : f32
    affine.store %x_exp, %x_results[0, %i] : !x_results
    %x_log = math.log %x_value : f32
    affine.store %x_log, %x_results[1, %i] : !x_results
    %x_sin = math.sin %x_value : f32
    affine.store %x_sin, %x_results[2, %i] : !x_results
    %x_cos = math.cos %x_value : f32
    affine.store %x_cos, %x_results[3, %i] : !x_results
    %x_tanh = math.tanh %x_value : f32
    affine.store %x_tanh, %x_results[4, %i] : !x_results
    %x_erf = math.erf %x_value : f32
    affine.store %x_erf, %x_results[5, %i] : !x_results
    %x_sqrt = math.sqrt %x_value : f32
    affine.store %x_sqrt, %x_results[6, %i] : !x_results
    %x_powf = math.powf %x_value, %x_sin : f32
    affine.store %x_powf, %x_results[7, %i] : !x_results
    %x_divf = arith.divf %x_log, %x_value : f32
    affine.store %x_divf, %x_results[8, %i] : !x_results
    %y_value = affine.load %y[%i] : !y
    %y_exp = math.exp %y_value : f64
    affine.store %y_exp, %y_results[0, %i] : !y_results
    %y_log = math.log %y_value : f64
    affine.store %y_log, %y_results[1, %i] : !y_results
    %y_sin = math.sin %y_value : f64
    affine.store %y_sin, %y_results[2, %i] : !y_results
    %y_cos = math.cos %y_value : f64
    affine.store %y_cos, %y_results[3, %i] : !y_results
    %y_tanh = math.tanh %y_value : f64
    affine.store %y_tanh, %y_results[4, %i] : !y_results
    %y_erf = math.erf %y_value : f64
    affine.store %y_erf, %y_results[5, %i] : !y_results
    %y_sqrt = math.sqrt %y_value : f64
    affine.store %y_sqrt, %y_results[6, %i] : !y_results
    %y_powf = math.powf %y_value, %y_sin : f64
    affine.store %y_powf, %y_results[7, %i] : !y_results
    %y_divf = arith.divf %y_log, %y_value : f64
    affine.store %y_divf, %y_results[8, %i] : !y_results
  }
  return
}
