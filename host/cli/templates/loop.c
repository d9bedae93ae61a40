#include <stdio.h>
#include <string.h>

#include "passloom.h"

PASSLOOM_MANIFEST(manifest, PASSLOOM_PASS_KIND_LOOP, "@NAME@", "0.1.0", "@NAME@",
                  "Moves bitwise operations that are the same in every round out of their loop.");

static void declare_options(PassloomContext *cx) {
  PassloomOptionDeclaration option = {
      PASSLOOM_TEXT("min-depth"), PASSLOOM_TEXT("Leave loops alone that are nested less deeply."),
      PASSLOOM_TEXT("{\"type\":\"integer\",\"minimum\":0}"), PASSLOOM_TEXT("1")};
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
  uint64_t min_depth = (uint64_t)passloom_option_integer(cx, PASSLOOM_TEXT("min-depth"));
  PassloomLoop loop = passloom_current_loop(cx);
  PassloomBlock preheader = passloom_loop_preheader(cx, loop);
  if (!preheader || passloom_loop_depth(cx, loop) < min_depth)
    return;
  PassloomValue end = passloom_block_terminator(cx, preheader);
  PassloomValueList all = passloom_block_instructions(cx, passloom_loop_header(cx, loop));
  for (size_t i = 0; i < all.length; i++) {
    PassloomValue inst = all.data[i];
    PassloomOpcode opcode = passloom_opcode(cx, inst).value;
    if ((opcode == PASSLOOM_OPCODE_AND || opcode == PASSLOOM_OPCODE_OR || opcode == PASSLOOM_OPCODE_XOR) &&
        passloom_value_dominates(cx, passloom_operand(cx, inst, 0), end) &&
        passloom_value_dominates(cx, passloom_operand(cx, inst, 1), end)) {
      remark(cx, PASSLOOM_REMARK_KIND_PASSED, inst, "left its loop");
      passloom_move_instruction(cx, inst, passloom_point_before(cx, end));
      passloom_forget_location(cx, inst);
    }
  }
}

static const PassloomPassDescriptor descriptors[] = {
    {.size = sizeof(PassloomPassDescriptor), .name = PASSLOOM_STATIC_TEXT("@NAME@"), .run = run,
     .declare_options = declare_options},
};

PASSLOOM_EXPORT const PassloomPassDescriptor *passloom_pass_at(uint32_t index) {
  return index < sizeof descriptors / sizeof *descriptors ? &descriptors[index] : NULL;
}
