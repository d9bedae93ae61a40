; What every module of generated loops opens with. A case leaves its results in the first global.
target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"

@out = global [12 x i64] zeroinitializer, align 16
@data = global [16 x i64] zeroinitializer, align 16
@escaped = global ptr null, align 8

!0 = !{i32 0, i32 100}
!1 = !{}
!2 = !{i64 4}

declare void @exit(i32) noreturn nounwind
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i32 @llvm.cttz.i32(i32, i1)

define i32 @same(i32 %x) nounwind willreturn speculatable memory(none) {
entry:
  ret i32 %x
}

define i32 @mix(i32 %x) nounwind willreturn speculatable memory(none) {
entry:
  %mixed = mul i32 %x, 3
  ret i32 %mixed
}

define ptr @pass(ptr %p) nounwind willreturn speculatable memory(none) {
entry:
  ret ptr %p
}

define i32 @weigh(ptr %p) nounwind willreturn speculatable memory(none) {
entry:
  %is.null = icmp eq ptr %p, null
  %weight = select i1 %is.null, i32 600, i32 6
  ret i32 %weight
}

define i32 @copied(ptr byval([4 x i8]) align 4 %unused, i32 %x) nounwind willreturn speculatable memory(none) {
entry:
  ret i32 %x
}

define signext i16 @blend(i8 signext %x, i8 zeroext %y, i32 inreg %z) nounwind willreturn speculatable memory(none) {
entry:
  %sum = add i8 %x, %y
  %wide = sext i8 %sum to i16
  ret i16 %wide
}

define i32 @together(i32 %x) convergent nounwind willreturn speculatable memory(none) {
entry:
  ret i32 %x
}

define i32 @ratio(i32 %x) nounwind willreturn memory(none) {
entry:
  %ratio = udiv i32 900, %x
  ret i32 %ratio
}

define i32 @peek(ptr %p) nounwind willreturn memory(read) {
entry:
  %word = load i32, ptr %p, align 4
  ret i32 %word
}

define void @poke(ptr %p, i32 %x) nounwind willreturn {
entry:
  store i32 %x, ptr %p, align 4
  ret void
}

define void @exit_unless(i1 %goes.on) nounwind {
entry:
  br i1 %goes.on, label %fine, label %stop
stop:
  call void @exit(i32 0)
  unreachable
fine:
  ret void
}
