// A prover that commits to false values, and goes on from them as if they were true.
#pragma once

#include <map>

#include "halftree/schemes/zk/circuit.hpp"

namespace halftree::testing {

/// What is added to some of the published values, by their number. A commitment is one of those.
using Lies = std::map<size_t, zk::Field>;

class Liar final : public zk::Circuit {
 public:
  Liar(zk::Circuit& inner, Lies lies) : inner_(inner), lies_(std::move(lies)) {}

  zk::Field publish(const zk::Field& value) override {
    return inner_.publish(value + lies_[published_++]);
  }

  zk::Wire random() override { return inner_.random(); }
  zk::Wire constant(const zk::Field& value) override { return inner_.constant(value); }
  void assert_product(std::span<const zk::Wire> factors, const zk::Wire& product) override {
    inner_.assert_product(factors, product);
  }
  void assert_power(const zk::Wire& base, const zk::Wire& power) override {
    inner_.assert_power(base, power);
  }
  size_t degree() const override { return inner_.degree(); }

 private:
  zk::Circuit& inner_;
  Lies lies_;
  size_t published_ = 0;
};

}  // namespace halftree::testing
