#include <stdio.h>
#include <string.h>

#include "passloom.h"

PASSLOOM_MANIFEST(manifest, PASSLOOM_PASS_KIND_FUNCTION, "@NAME@", "0.1.0", "@NAME@",
                  "Reports how many edges each function has.");
PASSLOOM_MANIFEST(analysis_manifest, PASSLOOM_PASS_KIND_FUNCTION_ANALYSIS, "@NAME@", "0.1.0",
                  "@NAME@-edges", "How many edges a function has.");

/* The result is JSON, so that plugins in any language can read it. */
static void count_edges(PassloomContext *cx, const void *state) {
  (void)state;
  size_t edges = 0;
  PassloomBlockList blocks = passloom_function_blocks(cx, passloom_current_function(cx));
  for (size_t i = 0; i < blocks.length; i++)
    edges += passloom_block_successors(cx, blocks.data[i]).length;
  char text[40];
  PassloomUint8List result = {(const uint8_t *)text, (size_t)snprintf(text, sizeof text, "%zu", edges)};
  passloom_set_analysis_result(cx, result, PASSLOOM_DEPENDENCE_CONTROL_FLOW);
}

static void declare_options(PassloomContext *cx) {
  PassloomOptionDeclaration option = {
      PASSLOOM_TEXT("min-edges"), PASSLOOM_TEXT("Say nothing of functions with fewer edges."),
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
  uint64_t min_edges = (uint64_t)passloom_option_integer(cx, PASSLOOM_TEXT("min-edges"));
  PassloomValue function = passloom_current_function(cx);
  PassloomUint8List result = passloom_analysis_result(cx, PASSLOOM_TEXT("@NAME@-edges"), function);
  char text[40];
  size_t edges = 0;
  snprintf(text, sizeof text, "%.*s", (int)result.length, (const char *)result.data);
  if (sscanf(text, "%zu", &edges) == 1 && edges >= min_edges) {
    snprintf(text, sizeof text, "has %zu edges", edges);
    remark(cx, PASSLOOM_REMARK_KIND_ANALYSIS, function, text);
  }
}

static const PassloomPassDescriptor descriptors[] = {
    {.size = sizeof(PassloomPassDescriptor), .name = PASSLOOM_STATIC_TEXT("@NAME@"), .run = run,
     .declare_options = declare_options},
    {.size = sizeof(PassloomPassDescriptor), .name = PASSLOOM_STATIC_TEXT("@NAME@-edges"), .run = count_edges},
};

PASSLOOM_EXPORT const PassloomPassDescriptor *passloom_pass_at(uint32_t index) {
  return index < sizeof descriptors / sizeof *descriptors ? &descriptors[index] : NULL;
}
