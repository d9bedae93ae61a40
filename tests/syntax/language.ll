; A tour of the language as LLVM 22 reads it, typed as a person might.
source_filename = "tour \22of\22 the language"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
module asm "# one" module asm "# two"

%pair = type { i32, %"a name" }
%"a name" = type <{ i8, [3 x i16] }>
%0 = type { ptr addrspace(1), <2 x half> }
%hidden = type opaque
%word = type i64

$group = comdat any
$own = comdat largest

@0 = private unnamed_addr constant [7 x i8] c"a\\b\0A\FF
\00", align 1
@own = global %pair { i32 -1, %"a name" <{ i8 255, [3 x i16] zeroinitializer }> }, section "data", comdat, align 16, !note !1
@local = internal thread_local(initialexec) addrspace(1) externally_initialized global %0 undef, comdat($group)
@far = external hidden global %hidden, code_model "large", no_sanitize_address
@weakly = extern_weak global i8 "key"="value"
@floats = constant { half, bfloat, float, double, x86_fp80, fp128, ppc_fp128, float } {
  half 1.5, bfloat 0xR3F80, float 0x7FF4000000000000, double -1.0e-300, x86_fp80 0xK3FFF8000000000000000,
  fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000001, float -0.0 }
@wide = global { i200, %word, i32 } { i200 -803469022129495137770981046170581301261101496891396417650688, i64 u0xFFFFFFFFFF, i32 s0x7F }
@lanes = global <4 x i32> splat (i32 7)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @own to i64), i64 ptrtoint (ptr @0 to i64)) to i32)
@inside = global ptr getelementptr inbounds inrange(-4, 8) (i8, ptr @own, i64 4)
@special = global [4 x ptr] [ptr blockaddress(@control, %there), ptr dso_local_equivalent @callee, ptr no_cfi @callee, ptr ptrauth (ptr @callee, i32 1, i64 2)]
@same = weak_odr alias i32, getelementptr (i8, ptr @own, i64 1)
@chosen = ifunc void (), ptr @resolver

declare !note !1 void @callee(...) nounwind "a"="b" #0
declare i32 @personality(...)
declare cc77 range(i8 -1, 5) i8 @attributed(ptr byval(%pair) align 8, ptr captures(address_is_null, ret: provenance) initializes((0, 4), (8, 12)), float nofpclass(nan ninf)) memory(read, argmem: readwrite) alignstack(16) uwtable(sync)
declare target("spirv.Image", float, 1, 0) @image(<vscale x 2 x i64>) vscale_range(1, 16)

define ptr @resolver() prefix i32 1 prologue i8 -112 { ret ptr null }

define i32 @arithmetic(i32 %a, i32, <2 x float> %v, ptr %p) align 32 gc "shadow-stack" {
  %2 = add nsw nuw i32 %a, %0   /* a comment, with "one quote */
  %9 = udiv exact i32 %2, 3
  or disjoint i32 %9, 8
  %"the sum" = fadd fast <2 x float> %v, <float 1.0, float poison>
  %n = fneg nnan ninf <2 x float> %"the sum"
  %c = fcmp nsz ult <2 x float> %n, zeroinitializer
  %s = select <2 x i1> %c, <2 x float> %n, <2 x float> %v
  %m = shufflevector <2 x float> %s, <2 x float> undef, <3 x i32> <i32 3, i32 poison, i32 0>
  %e = extractelement <3 x float> %m, i8 1
  %i = insertelement <3 x float> %m, float %e, i64 0
  %d = fpext afn float %e to double
  %t = trunc nuw i32 %10 to i8
  %z = zext nneg i8 %t to i32
  %k = icmp samesign sle i32 %z, -2147483648
  %g = getelementptr nusw nuw %pair, ptr %p, <2 x i64> <i64 0, i64 1>, i32 1, i32 1, i8 %t
  %w = insertvalue %pair poison, i16 3, 1, 1, 2
  %x = extractvalue %pair %w, 0, !note !{!"in place", !{i1 true}}
  %f = freeze i32 %x
  %address = ptrtoaddr ptr %p to i64
  %r = call i32 @llvm.umax.i32(i32 %f, i32 %z)
  ret i32 %r
}

define void @memory(ptr %p, i32 %n) {
entry:
  %slots = alloca %pair, i32 %n, align 8, addrspace(5)
  %v = load atomic volatile i32, ptr %p syncscope("singlethread") acquire, align 4, !range !2
  store volatile i32 %v, ptr %p
  store atomic i32 %v, ptr %p release, align 4
  fence syncscope("agent") seq_cst
  %pair = cmpxchg weak volatile ptr %p, i32 %v, i32 0 acq_rel monotonic, align 4
  %old = atomicrmw volatile uinc_wrap ptr %p, i32 1 monotonic
  %arg = va_arg ptr %p, double
  ret void
}

define i32 @control(i32 %x, ptr %p, ...) {
  switch i32 %x, label %1 [ i32 0, label %there  i32 1, label %there ]
1:
  indirectbr ptr %p, [label %there, label %"far away"]
there:
  %v = phi i32 [ 1, %0 ], [ 1, %0 ], [ %x, %1 ], [ %later, %loop ]
  br label %loop
loop:
  %later = add i32 %v, 1
  br i1 poison, label %there, label %"far away", !prof !3
"far away":
  callbr void asm sideeffect inteldialect "", "r,!i"(i32 %x) to label %cold [label %stop]
cold:
  notail call void (...) @callee(i8 signext 1) #0 [ "deopt"(i32 %x), "other"() ]
  %r = musttail call i32 (i32, ptr, ...) @control(i32 %x, ptr %p, ...)
  ret i32 %r
stop:
  unreachable
}

define void @itanium() personality ptr @personality {
  invoke void (...) @callee() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup catch ptr @far filter [1 x ptr] [ptr @own]
  resume { ptr, i32 } %e
done:
  ret void
}

define void @windows() personality ptr @personality {
  invoke void (...) @callee() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind label %cleanup
handler:
  %catch = catchpad within %switch [ptr null, i32 64]
  call void (...) @callee() [ "funclet"(token %catch) ]
  catchret from %catch to label %done
cleanup:
  %pad = cleanuppad within none []
  cleanupret from %pad unwind to caller
done:
  ret void
}

define i32 @described(i32 %a, ptr %p) !dbg !12 {
    #dbg_value(i32 %a, !13, !DIExpression(), !14)
    #dbg_value(!DIArgList(i32 %a, i32 %b), !13, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !14)
  %b = add i32 %a, 1, !dbg !DILocation(line: 2, scope: !12)
  store i32 %b, ptr %p, !DIAssignID !16
    #dbg_assign(i32 %b, !13, !DIExpression(), !16, ptr %p, !DIExpression(), !14)
    #dbg_label(!17, !14)
    #dbg_value(!{}, !13, !DIExpression(), !14)
  ret i32 %b, !dbg !14
  uselistorder i32 %b, { 1, 0 }
}

attributes #0 = { cold "flag" }

!llvm.dbg.cu = !{!10} !llvm.module.flags = !{!4}
!odd\20name = !{!1, !4000000000}
!1 = !{ptr @own, null, !"text"}
!2 = !{i32 0, i32 10}
!3 = !{!"branch_weights", i32 1, i32 9}
!4 = !{i32 2, !"Debug Info Version", i32 3}
!10 = distinct !DICompileUnit(language: DW_LANG_C11, file: !11, isOptimized: true, emissionKind: FullDebug)
!11 = !DIFile(filename: "tour.c", directory: "")
!12 = distinct !DISubprogram(name: "described", type: !DISubroutineType(types: !{null}), unit: !10,
                             flags: DIFlagPrototyped|DIFlagArtificial, spFlags: DISPFlagDefinition)
!13 = !DILocalVariable(name: "a", arg: 1, scope: !12, type: !15)
!14 = !DILocation(line: 1, column: 2, scope: !12)
!15 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!16 = distinct !DIAssignID()
!17 = !DILabel(scope: !12, name: "here", file: !11, line: 3)
!18 = !GenericDINode(tag: 3, header: "h", operands: {!1, null})
!19 = !DISubrange(count: -1, lowerBound: 4294967296)
!4000000000 = distinct !{!4000000000, !18, !19}

^0 = module: (path: "tour.o", hash: (0, 0, 0, 0, 0))
^1 = blockcount: 0
