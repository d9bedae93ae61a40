; Adds up 100 bytes, as a front end leaves the code: every variable on the stack, and the byte sum
; widened to 32 bits. It prints 132.

@format = private constant [4 x i8] c"%d\0A\00"

declare i32 @printf(ptr, ...)

define i8 @checksum(ptr %bytes, i32 %length) {
entry:
  %sum = alloca i32
  %i = alloca i32
  store i32 0, ptr %sum
  store i32 0, ptr %i
  br label %test

test:
  %index = load i32, ptr %i
  %more = icmp ult i32 %index, %length
  br i1 %more, label %body, label %done

body:
  %address = getelementptr i8, ptr %bytes, i32 %index
  %byte = load i8, ptr %address
  %wide = zext i8 %byte to i32
  %old = load i32, ptr %sum
  %new = add i32 %old, %wide
  store i32 %new, ptr %sum
  %next = add i32 %index, 1
  store i32 %next, ptr %i
  br label %test

done:
  %total = load i32, ptr %sum
  %low = trunc i32 %total to i8
  ret i8 %low
}

define i32 @main() {
entry:
  %bytes = alloca [100 x i8]
  call void @llvm.memset.p0.i64(ptr %bytes, i8 9, i64 100, i1 false)
  %sum = call i8 @checksum(ptr %bytes, i32 100)
  %printed = zext i8 %sum to i32
  call i32 (ptr, ...) @printf(ptr @format, i32 %printed)
  ret i32 0
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
