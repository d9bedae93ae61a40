; PASSES: loop-simplify
; CHECK-LABEL: define i32 @f(
; CHECK: done.loopexit:
; CHECK-NEXT: [[FIRST:%.*]] = phi i32 [ %i, %first ], [ 7, %first.latch ]{{$}}
; CHECK: [[SECOND:done.loopexit.*]]:
; CHECK-NEXT: br label %done
; CHECK: %r = phi i32 [ -1, %entry ], [ [[FIRST]], %done.loopexit ], [ %j, %[[SECOND]] ]{{$}}

@fmt = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i32 @f(i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %done, label %first
first:
  %i = phi i32 [ 0, %entry ], [ %i.next, %first.latch ]
  %i.next = add i32 %i, 2
  %hit = icmp eq i32 %i, %n
  br i1 %hit, label %done, label %first.latch
first.latch:
  %step = add i32 %i, %n
  switch i32 %step, label %first [
    i32 5, label %done
    i32 19, label %second
  ]
second:
  %j = phi i32 [ %i, %first.latch ], [ %j.next, %second ]
  %j.next = add i32 %j, 3
  %more = icmp slt i32 %j, 40
  br i1 %more, label %second, label %done
done:
  %r = phi i32 [ %i, %first ], [ -1, %entry ], [ %j, %second ], [ 7, %first.latch ]
  ret i32 %r
}

define i32 @main() {
  %r0 = call i32 @f(i32 0)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r0)
  %r1 = call i32 @f(i32 6)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1)
  %r2 = call i32 @f(i32 3)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r2)
  %r3 = call i32 @f(i32 9)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r3)
  ret i32 0
}
