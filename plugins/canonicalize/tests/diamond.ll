; PIPELINE: canonicalize
; REMARK: promoted %x to SSA values
; REMARK: %kept stays on the stack: its address is used for more than loads and stores

declare void @use(ptr)

; CHECK-LABEL: define i32 @choose(
; CHECK-NEXT: entry:
; CHECK-NEXT: %kept = alloca i32
; CHECK-LABEL: done:
; CHECK-NEXT: %x = phi i32
; CHECK-DAG: [ 1, %entry ]
; CHECK-DAG: [ 2, %then ]
; CHECK-NEXT: ret i32 %x
define i32 @choose(i1 %c) {
entry:
  %x = alloca i32
  %kept = alloca i32
  call void @use(ptr %kept)
  store i32 1, ptr %x
  br i1 %c, label %then, label %done
then:
  store i32 2, ptr %x
  br label %done
done:
  %result = load i32, ptr %x
  ret i32 %result
}
