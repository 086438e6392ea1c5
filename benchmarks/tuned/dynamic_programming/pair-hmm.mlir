// A variant caller's pair HMM: the likelihood of each read given a haplotype, over all alignments.
//
// large: reads=251 length=101 bases=203
// small: reads=5 length=23 bases=47
// inputs: open=0.001 extend=0.1 read=integers(0,4) haplotype=integers(0,4) error=uniform(0.001,0.05) match=0 insertion=0 deletion=0
!read = memref<?x?xi8> // reads, length
!error = memref<?x?xf32> // reads, length
!haplotype = memref<?xi8> // bases
!match = memref<?x?xf64> // length + 1, bases + 1
!insertion = memref<?x?xf64> // length + 1, bases + 1
!deletion = memref<?x?xf64> // length + 1, bases + 1
!likelihood = memref<?xf64> // reads

func.func @pair_hmm(%reads: index, %length: index, %bases: index, %open: f64, %extend: f64,
    %read: !read, %error: !error, %haplotype: !haplotype, %match: !match, %insertion: !insertion,
    %deletion: !deletion, %likelihood: !likelihood) {
  %c1 = arith.constant 1.0 : f64
  %c3 = arith.constant 3.0 : f64
  %c2 = arith.constant 2.0 : f64
  %c0 = arith.constant 0.0 : f64
  affine.for %j = 0 to affine_map<()[s0] -> (s0 + 1)>()[%bases] {
    %0 = arith.index_cast %bases : index to i32
    %1 = arith.sitofp %0 : i32 to f64
    %2 = arith.divf %c1, %1 : f64
    affine.store %2, %deletion[0, %j] : !deletion
  }
  affine.for %r = 0 to %reads {
    affine.for %i = 1 to affine_map<()[s0] -> (s0 + 1)>()[%length] {
      affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%bases] {
        %wrong = affine.load %error[%r, %i - 1] : !error
        %wrong_2 = arith.extf %wrong : f32 to f64
        %3 = affine.load %read[%r, %i - 1] : !read
        %4 = affine.load %haplotype[%j - 1] : !haplotype
        %5 = arith.extui %3 : i8 to i32
        %6 = arith.extui %4 : i8 to i32
        %7 = arith.cmpi eq, %5, %6 : i32
        %8 = arith.subf %c1, %wrong_2 : f64
        %9 = arith.divf %wrong_2, %c3 : f64
        %prior = arith.select %7, %8, %9 : f64
        %10 = affine.load %insertion[%i - 1, %j - 1] : !insertion
        %11 = affine.load %deletion[%i - 1, %j - 1] : !deletion
        %gaps = arith.addf %10, %11 : f64
        %12 = arith.mulf %c2, %open : f64
        %13 = arith.subf %c1, %12 : f64
        %14 = affine.load %match[%i - 1, %j - 1] : !match
        %15 = arith.mulf %13, %14 : f64
        %16 = arith.subf %c1, %extend : f64
        %17 = arith.mulf %16, %gaps : f64
        %18 = arith.addf %15, %17 : f64
        %19 = arith.mulf %prior, %18 : f64
        affine.store %19, %match[%i, %j] : !match
        %20 = affine.load %match[%i - 1, %j] : !match
        %21 = arith.mulf %open, %20 : f64
        %22 = affine.load %insertion[%i - 1, %j] : !insertion
        %23 = arith.mulf %extend, %22 : f64
        %24 = arith.addf %21, %23 : f64
        affine.store %24, %insertion[%i, %j] : !insertion
        %25 = affine.load %match[%i, %j - 1] : !match
        %26 = arith.mulf %open, %25 : f64
        %27 = affine.load %deletion[%i, %j - 1] : !deletion
        %28 = arith.mulf %extend, %27 : f64
        %29 = arith.addf %26, %28 : f64
        affine.store %29, %deletion[%i, %j] : !deletion
      }
    }
    %sum = affine.for %j = 1 to affine_map<()[s0] -> (s0 + 1)>()[%bases] iter_args(%sum_in = %c0) -> (f64) {
      %30 = affine.load %match[symbol(%length), %j] : !match
      %31 = affine.load %insertion[symbol(%length), %j] : !insertion
      %32 = arith.addf %30, %31 : f64
      %sum_2 = arith.addf %sum_in, %32 : f64
      affine.yield %sum_2 : f64
    }
    affine.store %sum, %likelihood[%r] : !likelihood
  }
  return
}
