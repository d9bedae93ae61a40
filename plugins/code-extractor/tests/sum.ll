; The whole output is compared with sum.snap, which shows what an extracted loop looks like.
; PASSES: code-extractor

define i32 @twice_the_sum(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %total, %loop ]
  %total = add i32 %sum, %i
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  %twice = shl i32 %total, 1
  ret i32 %twice
}
