/* A plugin in C: rewrites `add x, y` as `sub x, (sub 0, y)`, as an obfuscator would.
 *
 *     cc -shared -fPIC -I plugin-api/abi/include add_to_sub.c -o libadd_to_sub.so
 */

#include "passloom.h"

PASSLOOM_MANIFEST(manifest, PASSLOOM_PASS_KIND_FUNCTION, "add-to-sub", "1.0.0", "add-to-sub",
                  "Rewrites additions as subtractions.");

static void declare_options(PassloomContext *cx) {
  PassloomOptionDeclaration option = {
      PASSLOOM_TEXT("limit"), PASSLOOM_TEXT("The most additions to rewrite in one function."),
      PASSLOOM_TEXT("{\"type\":\"integer\",\"minimum\":0}"), PASSLOOM_TEXT("1000")};
  passloom_declare_option(cx, option);
}

static PassloomValue build_sub(PassloomContext *cx, PassloomInsertionPoint at, PassloomValue left,
                               PassloomValue right) {
  PassloomValue operands[] = {left, right};
  return passloom_build_operation(cx, at, PASSLOOM_OPCODE_SUB, (PassloomValueList){operands, 2});
}

static void run(PassloomContext *cx, const void *state) {
  (void)state;
  int64_t left = passloom_option_integer(cx, PASSLOOM_TEXT("limit"));
  /* A list stays valid until the pass returns, unless it sets `cx->release_lists`. */
  PassloomValueList all = passloom_function_instructions(cx, passloom_current_function(cx));
  for (size_t i = 0; i < all.length && left > 0 && !cx->failed; i++) {
    PassloomValue add = all.data[i];
    if (passloom_opcode(cx, add).value != PASSLOOM_OPCODE_ADD)
      continue;
    PassloomInsertionPoint at = passloom_point_before(cx, add);
    PassloomValue zero = passloom_constant_zero(cx, passloom_value_type(cx, add));
    PassloomValue negated = build_sub(cx, at, zero, passloom_operand(cx, add, 1));
    passloom_replace_uses(cx, add, build_sub(cx, at, passloom_operand(cx, add, 0), negated));
    passloom_erase_instructions(cx, (PassloomValueList){&add, 1});
    passloom_statistic_add(cx, PASSLOOM_TEXT("rewritten"), 1);
    left--;
  }
}

static const PassloomPassDescriptor descriptor = {
    .size = sizeof descriptor,
    .name = PASSLOOM_STATIC_TEXT("add-to-sub"),
    .run = run,
    .declare_options = declare_options,
};

PASSLOOM_EXPORT const PassloomPassDescriptor *passloom_pass_at(uint32_t index) {
  return index == 0 ? &descriptor : NULL;
}
