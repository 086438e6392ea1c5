// The forward pass of connectionist temporal classification, with probabilities scaled per frame.
//
// large: batch=601 frames=201 labels=50 letters=29
// small: batch=3 frames=31 labels=13 letters=29
// inputs: chance=uniform(0.01,1) label=integers(1,letters)
!chance = memref<?x?x?xf32> // batch, frames, letters
!label = memref<?x?xi32> // batch, labels
!alpha = memref<?x?xf64> // frames + 1, 2 * labels + 1
!norm = memref<?x?xf64> // batch, frames

func.func @ctc_forward(%batch: index, %frames: index, %labels: index, %letters: index,
    %chance: !chance, %label: !label, %alpha: !alpha, %norm: !norm) {
  %c0 = arith.constant 0 : index
  %c1_f64 = arith.constant 1.0 : f64
  %c0_f64 = arith.constant 0.0 : f64
  %c0_i32 = arith.constant 0 : i32
  affine.for %b = 0 to %batch {
    affine.for %s = 0 to affine_map<()[s0] -> (s0 * 2 + 1)>()[%labels] {
      %0 = arith.cmpi eq, %s, %c0 : index
      %1 = arith.select %0, %c1_f64, %c0_f64 : f64
      affine.store %1, %alpha[0, %s] : !alpha
    }
    affine.for %t = 0 to %frames {
      %total = affine.for %s = 0 to affine_map<()[s0] -> (s0 * 2 + 1)>()[%labels] iter_args(%total_in = %c0_f64) -> (f64) {
        %sum = affine.load %alpha[%t, %s] : !alpha
        %sum_2 = affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%s) -> (f64) {
          %2 = affine.load %alpha[%t, %s - 1] : !alpha
          %sum_3 = arith.addf %sum, %2 : f64
          affine.yield %sum_3 : f64
        } else {
          affine.yield %sum : f64
        }
        %letter, %sum_4 = affine.if affine_set<(d0) : (d0 mod 2 - 1 == 0)>(%s) -> (i32, f64) {
          %letter_2 = affine.load %label[%b, %s floordiv 2] : !label
          %sum_5 = affine.if affine_set<(d0) : (d0 - 3 >= 0)>(%s) -> (f64) {
            %3 = affine.load %label[%b, %s floordiv 2 - 1] : !label
            %4 = arith.cmpi ne, %letter_2, %3 : i32
            %sum_6 = scf.if %4 -> (f64) {
              %5 = affine.load %alpha[%t, %s - 2] : !alpha
              %sum_7 = arith.addf %sum_2, %5 : f64
              scf.yield %sum_7 : f64
            } else {
              scf.yield %sum_2 : f64
            }
            affine.yield %sum_6 : f64
          } else {
            affine.yield %sum_2 : f64
          }
          affine.yield %letter_2, %sum_5 : i32, f64
        } else {
          affine.yield %c0_i32, %sum_2 : i32, f64
        }
        %6 = arith.index_cast %letter : i32 to index
        %7 = memref.load %chance[%b, %t, %6] : !chance
        %8 = arith.extf %7 : f32 to f64
        %9 = arith.mulf %sum_4, %8 : f64
        affine.store %9, %alpha[%t + 1, %s] : !alpha
        %10 = affine.load %alpha[%t + 1, %s] : !alpha
        %total_2 = arith.addf %total_in, %10 : f64
        affine.yield %total_2 : f64
      }
      affine.for %s = 0 to affine_map<()[s0] -> (s0 * 2 + 1)>()[%labels] {
        %11 = affine.load %alpha[%t + 1, %s] : !alpha
        %12 = arith.divf %11, %total : f64
        affine.store %12, %alpha[%t + 1, %s] : !alpha
      }
      affine.store %total, %norm[%b, %t] : !norm
    }
  }
  return
}
