#include "halftree/core/base/scope.hpp"

namespace halftree {
namespace {

thread_local const Scope* entered = nullptr;

}  // namespace

const Scope& Scope::current() {
  static const Scope outside;
  return entered != nullptr ? *entered : outside;
}

Scope::Entry::Entry(const Scope& scope) : outer_(std::exchange(entered, &scope)) {}

Scope::Entry::~Entry() { entered = outer_; }

}  // namespace halftree
