; What LLVM 14 writes and later releases do not.
%node = type { %node*, i32 (i8*, ...)*, i8 addrspace(3)** }

@first = global %node zeroinitializer
@table = constant { [2 x i8*] } { [2 x i8*] [i8* null, i8* bitcast (i32 (%node*)* @length to i8*)] }
@entry = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)
@folded = global i64 select (i1 icmp ult (%node* @first, %node* inttoptr (i64 64 to %node*)), i64 udiv (i64 ptrtoint (%node* @first to i64), i64 3), i64 0)
@other = alias i8, bitcast (%node* @first to i8*)

declare void @llvm.dbg.value(metadata, metadata, metadata)
declare x86_mmx @old(i8* nocapture readonly) argmemonly readonly

define i32 @length(%node* %list) !dbg !3 {
  tail call void @llvm.dbg.value(metadata %node* %list, metadata !4, metadata !DIExpression()) nounwind, !dbg !5
  %slot = alloca %node*
  store %node* %list, %node** %slot
  %field = getelementptr %node, %node* %list, i64 0, i32 1
  %callback = load i32 (i8*, ...)*, i32 (i8*, ...)** %field
  %a = call i32 (i8*, ...) %callback(i8* null, i32 1)
  %b = call i32 bitcast (x86_mmx (i8*)* @old to i32 (i32)*)(i32 %a)
  %c = call i32 asm "", "=r,0"(i32 %b)
  ret i32 %c
}

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!2 = !DIFile(filename: "typed.c", directory: "")
!3 = distinct !DISubprogram(name: "length", unit: !1, spFlags: DISPFlagDefinition)
!4 = !DILocalVariable(name: "list", arg: 1, scope: !3)
!5 = !DILocation(line: 1, scope: !3)
