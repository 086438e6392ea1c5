// A mixture-of-experts router: each token's two best experts, their weights and each expert's load.
//
// large: tokens=12289 width=384 experts=60
// small: tokens=51 width=72 experts=14
// inputs: x=uniform(-1,1) weight=uniform(-0.1,0.1) load=0
!x = memref<?x?xf32> // tokens, width
!weight = memref<?x?xf32> // width, experts
!logit = memref<?xf32> // experts
!chosen = memref<?x2xi32> // tokens, 2
!share = memref<?x2xf32> // tokens, 2
!load = memref<?xi32> // experts

func.func @expert_router(%tokens: index, %width: index, %experts: index, %x: !x, %weight: !weight,
    %logit: !logit, %chosen: !chosen, %share: !share, %load: !load) {
  %c0_f32 = arith.constant 0.0 : f32
  %cm1e30_f32 = arith.constant -1.0e+30 : f32
  %c0_i32 = arith.constant 0 : i32
  %c1_f32 = arith.constant 1.0 : f32
  %c1_i32 = arith.constant 1 : i32
  affine.for %t = 0 to %tokens {
    affine.for %e = 0 to %experts {
      affine.store %c0_f32, %logit[%e] : !logit
    }
    affine.for %i = 0 to %width {
      affine.for %e = 0 to %experts {
        %0 = affine.load %x[%t, %i] : !x
        %1 = affine.load %weight[%i, %e] : !weight
        %2 = arith.mulf %0, %1 : f32
        %3 = affine.load %logit[%e] : !logit
        %4 = arith.addf %3, %2 : f32
        affine.store %4, %logit[%e] : !logit
      }
    }
    %next, %second, %top, %first = affine.for %e = 0 to %experts iter_args(%next_in = %cm1e30_f32, %second_in = %c0_i32, %top_in = %cm1e30_f32, %first_in = %c0_i32) -> (f32, i32, f32, i32) {
      %5 = affine.load %logit[%e] : !logit
      %6 = arith.cmpf ogt, %5, %top_in : f32
      %next_2, %second_2, %top_2, %first_2 = scf.if %6 -> (f32, i32, f32, i32) {
        %top_3 = affine.load %logit[%e] : !logit
        %first_3 = arith.index_cast %e : index to i32
        scf.yield %top_in, %first_in, %top_3, %first_3 : f32, i32, f32, i32
      } else {
        %7 = affine.load %logit[%e] : !logit
        %8 = arith.cmpf ogt, %7, %next_in : f32
        %next_3, %second_3 = scf.if %8 -> (f32, i32) {
          %next_4 = affine.load %logit[%e] : !logit
          %second_4 = arith.index_cast %e : index to i32
          scf.yield %next_4, %second_4 : f32, i32
        } else {
          scf.yield %next_in, %second_in : f32, i32
        }
        scf.yield %next_3, %second_3, %top_in, %first_in : f32, i32, f32, i32
      }
      affine.yield %next_2, %second_2, %top_2, %first_2 : f32, i32, f32, i32
    }
    affine.store %first, %chosen[%t, 0] : !chosen
    affine.store %second, %chosen[%t, 1] : !chosen
    %9 = arith.subf %next, %top : f32
    %10 = math.exp %9 : f32
    %11 = arith.addf %c1_f32, %10 : f32
    %12 = arith.divf %c1_f32, %11 : f32
    affine.store %12, %share[%t, 0] : !share
    %13 = affine.load %share[%t, 0] : !share
    %14 = arith.subf %c1_f32, %13 : f32
    affine.store %14, %share[%t, 1] : !share
    %15 = arith.index_cast %first : i32 to index
    %16 = memref.load %load[%15] : !load
    %17 = arith.addi %16, %c1_i32 : i32
    memref.store %17, %load[%15] : !load
    %18 = arith.index_cast %second : i32 to index
    %19 = memref.load %load[%18] : !load
    %20 = arith.addi %19, %c1_i32 : i32
    memref.store %20, %load[%18] : !load
  }
  return
}
