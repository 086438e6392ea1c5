// CKY parsing: the best log probability of each symbol over each span, for a dense binary grammar.
//
// large: words=41 symbols=19
// small: words=17 symbols=11
// inputs: lexical=uniform(-9,0) rule=uniform(-9,0) chart=0
!lexical = memref<?x?xf32> // words, symbols
!rule = memref<?x?x?xf32> // symbols, symbols, symbols
!chart = memref<?x?x?xf32> // words, words + 1, symbols

func.func @cky(%words: index, %symbols: index, %lexical: !lexical, %rule: !rule, %chart: !chart) {
  %cm1e30_f32 = arith.constant -1.0e+30 : f32
  affine.for %i = 0 to %words {
    affine.for %a = 0 to %symbols {
      %0 = affine.load %lexical[%i, %a] : !lexical
      affine.store %0, %chart[%i, %i + 1, %a] : !chart
    }
  }
  affine.for %span = 2 to affine_map<()[s0] -> (s0 + 1)>()[%words] {
    affine.for %i = 0 to affine_map<(d0)[s0] -> (s0 - d0 + 1)>(%span)[%words] {
      affine.for %a = 0 to %symbols {
        %best = affine.for %k = affine_map<(d0) -> (d0 + 1)>(%i) to affine_map<(d0, d1) -> (d0 + d1)>(%i, %span) iter_args(%best_in = %cm1e30_f32) -> (f32) {
          %best_2 = affine.for %b = 0 to %symbols iter_args(%best_in_2 = %best_in) -> (f32) {
            %best_3 = affine.for %c = 0 to %symbols iter_args(%best_in_3 = %best_in_2) -> (f32) {
              %1 = affine.load %rule[%a, %b, %c] : !rule
              %2 = affine.load %chart[%i, %k, %b] : !chart
              %3 = arith.addf %1, %2 : f32
              %4 = affine.load %chart[%k, %i + %span, %c] : !chart
              %5 = arith.addf %3, %4 : f32
              %6 = arith.cmpf ogt, %best_in_3, %5 : f32
              %best_4 = arith.select %6, %best_in_3, %5 : f32
              affine.yield %best_4 : f32
            }
            affine.yield %best_3 : f32
          }
          affine.yield %best_2 : f32
        }
        affine.store %best, %chart[%i, %i + %span, %a] : !chart
      }
    }
  }
  return
}
