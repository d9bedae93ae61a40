; Prints 4950, 42 and 7.
source_filename = "sums.c"

@format = private constant [10 x i8] c"%d %d %d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @sum() {
entry:
  br label %loop

loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %more = add i32 %total, %i
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, 100
  br i1 %again, label %loop, label %done

done:
  ret i32 %more
}

define i32 @scale(i32 %x) {
entry:
  %twice = mul i32 %x, 2
  %scaled = add i32 %twice, 2
  ret i32 %scaled
}

define i32 @_ZN4mesh4stepEi(i32 %x) {
entry:
  %stepped = add i32 %x, 4
  %same = or i32 %stepped, 0
  ret i32 %same
}

define i32 @main() {
entry:
  %a = call i32 @sum()
  %b = call i32 @scale(i32 20)
  %c = call i32 @_ZN4mesh4stepEi(i32 3)
  %written = call i32 (ptr, ...) @printf(ptr @format, i32 %a, i32 %b, i32 %c)
  ret i32 0
}
