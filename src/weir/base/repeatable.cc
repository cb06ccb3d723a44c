#include "weir/base/repeatable.h"

namespace weir {
namespace {

thread_local Repeatable* current = nullptr;

}  // namespace

Repeatable::Repeatable(std::uint64_t seed) : random_(seed) { current = this; }

Repeatable::~Repeatable() { current = nullptr; }

Repeatable* Repeatable::Current() { return current; }

}  // namespace weir
