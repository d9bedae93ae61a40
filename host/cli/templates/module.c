#include <stdio.h>
#include <string.h>

#include "passloom.h"

PASSLOOM_MANIFEST(manifest, PASSLOOM_PASS_KIND_MODULE, "@NAME@", "0.1.0", "@NAME@",
                  "Asks for small functions to be inlined.");

static void declare_options(PassloomContext *cx) {
  PassloomOptionDeclaration option = {
      PASSLOOM_TEXT("max-size"), PASSLOOM_TEXT("The most instructions that a small function has."),
      PASSLOOM_TEXT("{\"type\":\"integer\",\"minimum\":0}"), PASSLOOM_TEXT("10")};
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
  uint64_t max_size = (uint64_t)passloom_option_integer(cx, PASSLOOM_TEXT("max-size"));
  PassloomAttributePosition whole = {PASSLOOM_ATTRIBUTE_SUBJECT_FUNCTION, 0};
  PassloomValueList functions = passloom_selected_functions(cx);
  for (size_t i = 0; i < functions.length; i++) {
    PassloomValue function = functions.data[i];
    if (passloom_function_instructions(cx, function).length <= max_size &&
        !passloom_has_attribute(cx, function, whole, PASSLOOM_TEXT("noinline"))) {
      remark(cx, PASSLOOM_REMARK_KIND_PASSED, function, "is small");
      passloom_add_attribute(cx, function, whole, PASSLOOM_TEXT("inlinehint"));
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
