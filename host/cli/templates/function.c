#include <stdio.h>
#include <string.h>

#include "passloom.h"

PASSLOOM_MANIFEST(manifest, PASSLOOM_PASS_KIND_FUNCTION, "@NAME@", "0.1.0", "@NAME@",
                  "Turns multiplications by a power of two into shifts.");

static void declare_options(PassloomContext *cx) {
  PassloomOptionDeclaration option = {
      PASSLOOM_TEXT("max-shift"), PASSLOOM_TEXT("The largest shift to make."),
      PASSLOOM_TEXT("{\"type\":\"integer\",\"minimum\":0}"), PASSLOOM_TEXT("16")};
  passloom_declare_option(cx, option);
}

/* Makes a remark that starts with the name of its subject. */
static void remark(PassloomContext *cx, PassloomRemarkKind kind, PassloomValue about, const char *rest) {
  char message[200];
  PassloomText subject = passloom_operand_text(cx, about);
  snprintf(message, sizeof message, "%.*s %s", (int)subject.length, subject.data, rest);
  PassloomRemark made = {kind, PASSLOOM_TEXT("Example"), {message, strlen(message)}, about, 0};
  passloom_remark(cx, made);
}

static void run(PassloomContext *cx, const void *state) {
  (void)state;
  uint64_t max_shift = (uint64_t)passloom_option_integer(cx, PASSLOOM_TEXT("max-shift"));
  PassloomValueList all = passloom_function_instructions(cx, passloom_current_function(cx));
  for (size_t i = 0; i < all.length; i++) {
    PassloomValue inst = all.data[i];
    if (passloom_opcode(cx, inst).value != PASSLOOM_OPCODE_MUL)
      continue;
    PassloomOptionalInteger factor = passloom_integer_value(cx, passloom_operand(cx, inst, 1));
    if (factor.value.words.length != 1 || __builtin_popcountll(factor.value.words.data[0]) != 1)
      continue;
    uint64_t shift = (uint64_t)__builtin_ctzll(factor.value.words.data[0]);
    if (shift > max_shift)
      continue;
    remark(cx, PASSLOOM_REMARK_KIND_PASSED, inst, "is now a shift");
    PassloomInteger amount = {factor.value.width, {&shift, 1}};
    PassloomValue operands[] = {passloom_operand(cx, inst, 0), passloom_constant_integer(cx, amount)};
    PassloomValue shifted = passloom_build_operation(cx, passloom_point_before(cx, inst), PASSLOOM_OPCODE_SHL,
                                                     (PassloomValueList){operands, 2});
    passloom_set_value_name(cx, shifted, passloom_value_name(cx, inst));
    passloom_replace_uses(cx, inst, shifted);
    passloom_erase_instructions(cx, (PassloomValueList){&inst, 1});
  }
}

static const PassloomPassDescriptor descriptors[] = {
    {.size = sizeof(PassloomPassDescriptor), .name = PASSLOOM_STATIC_TEXT("@NAME@"), .run = run,
     .declare_options = declare_options},
};

PASSLOOM_EXPORT const PassloomPassDescriptor *passloom_pass_at(uint32_t index) {
  return index < sizeof descriptors / sizeof *descriptors ? &descriptors[index] : NULL;
}
