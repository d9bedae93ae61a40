// A small program with exceptions, destructors, a switch and loops, for instrumentation to keep whole.
#include <cstdio>

namespace shapes {
struct Failure { int code; };
struct Scope {
  const char *name;
  ~Scope() { std::printf("leaving %s\n", name); }
};

int sides(int kind) {
  Scope scope{"sides"};
  switch (kind) {
  case 0: return 3;
  case 1: case 5: return 4;
  case 2: return 6;
  default: throw Failure{kind};
  }
}

int scaled(int value, int factor) { return value * factor; }
} // namespace shapes

int main() {
  int total = 0;
  for (int kind = 0; kind < 7; kind++) {
    try {
      total += shapes::scaled(shapes::sides(kind), 10);
    } catch (shapes::Failure &failure) {
      total -= failure.code;
    }
  }
  std::printf("%d\n", total);
}
