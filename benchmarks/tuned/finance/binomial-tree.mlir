// American puts, priced backwards through a Cox-Ross-Rubinstein tree.
//
// large: options=300 steps=750
// small: options=10 steps=100
// inputs: up=1.01 p=0.5005 discount=0.9999 spot=uniform(80,120) strike=uniform(80,120)
!spot = memref<?xf64> // options
!strike = memref<?xf64> // options
!stock = memref<?xf64> // steps + 1
!value = memref<?xf64> // steps + 1
!price = memref<?xf64> // options

func.func @binomial_tree(%options: index, %steps: index, %up: f64, %p: f64, %discount: f64,
    %spot: !spot, %strike: !strike, %stock: !stock, %value: !value, %price: !price) {
  %c0 = arith.constant 0.0 : f64
  %c1 = arith.constant 1.0 : f64
  affine.for %o = 0 to %options {
    %node = affine.load %spot[%o] : !spot
    %node_2 = affine.for %t = 0 to %steps iter_args(%node_in = %node) -> (f64) {
      %node_3 = arith.divf %node_in, %up : f64
      affine.yield %node_3 : f64
    }
    %node_4 = affine.for %j = 0 to affine_map<()[s0] -> (s0 + 1)>()[%steps] iter_args(%node_in_2 = %node_2) -> (f64) {
      affine.store %node_in_2, %stock[%j] : !stock
      %0 = affine.load %strike[%o] : !strike
      %1 = arith.subf %0, %node_in_2 : f64
      %2 = arith.cmpf ogt, %1, %c0 : f64
      %3 = arith.select %2, %1, %c0 : f64
      affine.store %3, %value[%j] : !value
      %4 = arith.mulf %up, %up : f64
      %node_5 = arith.mulf %node_in_2, %4 : f64
      affine.yield %node_5 : f64
    }
    affine.for %t_up = 0 to %steps {
      %t = affine.apply affine_map<(d0)[s0] -> (s0 - d0 - 1)>(%t_up)[%steps]
      affine.for %j = 0 to affine_map<(d0) -> (d0 + 1)>(%t) {
        %5 = affine.load %stock[%j] : !stock
        %6 = arith.mulf %5, %up : f64
        affine.store %6, %stock[%j] : !stock
        %7 = affine.load %value[%j + 1] : !value
        %8 = arith.mulf %p, %7 : f64
        %9 = arith.subf %c1, %p : f64
        %10 = affine.load %value[%j] : !value
        %11 = arith.mulf %9, %10 : f64
        %12 = arith.addf %8, %11 : f64
        %held = arith.mulf %discount, %12 : f64
        %13 = affine.load %strike[%o] : !strike
        %14 = affine.load %stock[%j] : !stock
        %15 = arith.subf %13, %14 : f64
        %16 = arith.cmpf ogt, %held, %15 : f64
        %17 = arith.select %16, %held, %15 : f64
        affine.store %17, %value[%j] : !value
      }
    }
    %18 = affine.load %value[0] : !value
    affine.store %18, %price[%o] : !price
  }
  return
}
