; Nothing is inferred for, or learnt from, a linkonce_odr body, a naked function or an unsplit
; coroutine. An indirect callee and an operand bundle capture everything too.
; FORBID: ^define [^@\n]*@inline\(.*captures\([^%\n]*%x[,)]
; FORBID: ^define [^@\n]*@bare\(.*captures\([^%\n]*%x[,)]
; FORBID: ^define [^@\n]*@coroutine\(.*captures\([^%\n]*%x[,)]
; FORBID: ^define [^@\n]*@f\(.*captures\([^%\n]*%a[,)]
; FORBID: ^define [^@\n]*@f\(.*captures\([^%\n]*%b[,)]
; FORBID: ^define [^@\n]*@f\(.*captures\([^%\n]*%c[,)]
; FORBID: ^define [^@\n]*@f\(.*captures\([^%\n]*%d[,)]
; FORBID: ^define [^@\n]*@f\(.*captures\([^%\n]*%e[,)]
; EXPECT: ^define [^@\n]*@exact\(.*captures\(none\)[^%\n]*%x[,)]
; EXPECT: ^define [^@\n]*@f\(.*captures\(none\)[^%\n]*%g[,)]

@fmt = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define linkonce_odr void @inline(ptr %x) {
  ret void
}

define void @bare(ptr %x) naked noinline {
  unreachable
}

define void @coroutine(ptr %x) presplitcoroutine {
  ret void
}

define internal void @exact(ptr %x) {
  ret void
}

define i32 @f(ptr %a, ptr %b, ptr %c, ptr %d, ptr %e, ptr %g, i1 %all) {
entry:
  call void @inline(ptr %a)
  call void @exact(ptr %g)
  br i1 %all, label %rest, label %done
rest:
  call void @bare(ptr %b)
  call void @coroutine(ptr %c)
  call void %g(ptr %d)
  call void @exact(ptr null) [ "deopt"(ptr %e) ]
  br label %done
done:
  ret i32 1
}

define i32 @main() {
  %r1 = call i32 @f(ptr null, ptr null, ptr null, ptr null, ptr null, ptr @exact, i1 false)
  call i32 (ptr, ...) @printf(ptr @fmt, i32 %r1)
  ret i32 0
}
