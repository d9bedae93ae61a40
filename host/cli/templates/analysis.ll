; PASSES: @NAME@<min-edges=1>
; REMARK-NOT: @straight
; REMARK: @choose has 3 edges

define void @straight() {
  ret void
}

; CHECK: define void @choose(
define void @choose(i1 %c) {
entry:
  br i1 %c, label %then, label %done
then:
  br label %done
done:
  ret void
}
