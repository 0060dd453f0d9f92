// Stocks, and the online phase on those of a dealer.
#include "halftree/schemes/oprf/online.hpp"

#include <set>

#include "testing/catch.hpp"
#include "testing/gold_parties.hpp"

namespace halftree::oprf {
namespace {

using namespace testing;
using namespace testing::gold;
using channel::Message;

TEST_CASE("A stock gives each row once, and wipes its place", "[oprf]") {
  static_assert(!std::is_copy_constructible_v<ServerStock>);
  static_assert(!std::is_copy_constructible_v<ClientStock>);
  const Elements all = some_inputs(10);
  SecretVector<Field> rows;
  rows.append(all);
  const std::span<const Field> place = rows;
  ClientStock stock(Security::half_malicious, {all[0], all[1]}, std::move(rows));
  CHECK(stock.size() == 5);
  CHECK(stock.spend(0).empty());
  CHECK(std::ranges::equal(stock.spend(1), std::span(all).first(2)));
  stock.discard(1);
  ClientStock part = stock.split_off(2);
  CHECK(std::ranges::equal(place.first(8), Elements(8)));
  CHECK(part.security() == Security::half_malicious);
  CHECK(part.shared().key_offset == all[0]);
  CHECK(part.shared().own_delta == all[1]);
  CHECK(std::ranges::equal(part.spend(2), std::span(all).subspan(4, 4)));

  CHECK_THROWS_AS(stock.spend(2), std::logic_error);
  CHECK_THROWS_AS(stock.discard(2), std::logic_error);
  CHECK(std::ranges::equal(stock.spend(1), std::span(all).last(2)));
  CHECK(stock.size() == 0);
  CHECK(ClientStock().size() == 0);
}

TEST_CASE("Masks are 2^128th powers of random elements, and none is given twice", "[oprf]") {
  SeededRandom random;
  SeededRandom same;
  std::multiset<arith::Limbs<6>> expected;
  for (const Field& root : random_elements<Field>(same, 20)) {
    expected.insert(plain::squared(root, 128).limbs);
  }
  Masks masks;
  std::multiset<arith::Limbs<6>> given;
  for (const auto& [ahead, count] :
       {std::pair<size_t, size_t>{0, 0}, {0, 1}, {9, 2}, {3, 3}, {5, 9}, {5, 5}}) {
    masks.prepare(random, ahead);
    for (const Field& mask : masks.spend(random, count)) given.insert(mask.limbs);
  }
  CHECK(given == expected);
}

TEST_CASE("The online phase gives Gold, in batches of any size and in one round trip", "[oprf]") {
  const SecretKey key = key_from(1);
  for (const Security security : kSecurities) {
    Stocks stocks = deal(key.element(), security, 25);
    for (const size_t count : {0, 1, 7, 8, 9}) {
      CAPTURE(security, count);
      const Elements inputs = some_inputs(count, count);
      const Online online(stocks, key.public_key(), inputs);
      CHECK(online.errors() == "");
      CHECK(online.values == plain::gold(key.element(), inputs));
      CHECK(online.outcomes[kClient].traffic.rounds == 1);
    }
    CHECK(stocks.server.size() + stocks.client.size() == 0);
  }
}

TEST_CASE("The input -k gives a true zero, and spoils no other", "[oprf]") {
  const SecretKey key = key_from(1);
  const Elements inputs = {{}, plain::minus({}, key.element()), plain::modulus<Field>(1)};
  for (const Security security : kSecurities) {
    Stocks stocks = deal(key.element(), security, inputs.size());
    const Online online(stocks, key.public_key(), inputs);
    REQUIRE(online.values == plain::gold(key.element(), inputs));
    CHECK(online.values[1] == Field{});
  }
}

TEST_CASE("The server sees u * (k + x), and the client k + x only under a new mask", "[oprf]") {
  const SecretKey key = key_from(1);
  const Elements inputs(4, some_inputs(1)[0]);
  const Field sum = plain::plus(key.element(), inputs[0]);
  for (const Security security : kSecurities) {
    Elements asked(4);
    Elements replies(4);
    const auto keep = [](Message kind, Elements& into) {
      return on_each(kind, [&into](MutableBytes body) {
        copy_bytes(mutable_bytes_of(std::span(into)).data(), body);
      });
    };
    Stocks stocks = deal(key.element(), security, 4);
    const Online online(stocks, key.public_key(), inputs,
                        {keep(Message::gold_replies, replies), keep(Message::gold_inputs, asked)});
    REQUIRE(online.errors() == "");

    Stocks same = deal(key.element(), security, 4);
    const Field delta = plain::minus(key.element(), same.client.shared().key_offset);
    std::set<arith::Limbs<6>> seen = {sum.limbs};
    for (size_t i = 0; i < 4; ++i) {
      const SecretVector<Field> row = same.client.spend(1);
      const Field& u = row[ClientPart::kU];
      const Field v = plain::minus(row[ClientPart::kW], plain::multiply_add(u, delta));
      CHECK(asked[i] == plain::multiply_add(u, sum, v));
      const Field masked =
          plain::multiply_add(replies[i], plain::power(u, bytes_in(plain::modulus<Field>(2))));
      CHECK(seen.insert(masked.limbs).second);
    }
  }
}

struct ThreeInputs {
  Online spoiled(Security security, size_t cheat, Message kind, const Spoiler::Spoil& spoil) const {
    Stocks stocks = deal(key.element(), security, inputs.size());
    std::array<Edit, 2> edits;
    edits[cheat] = on_each(kind, spoil);
    return {stocks, key.public_key(), inputs, edits};
  }

  SecretKey key = key_from(1);
  Elements inputs = some_inputs(3);
};

bool client_caught(const Online& online, const std::string& words) {
  return caught(online.outcomes[kClient], words) && online.values.empty();
}

TEST_CASE_METHOD(ThreeInputs, "An altered reply is caught, but only in malicious mode", "[oprf]") {
  constexpr const char* kAltered = "not those that it committed to";
  const auto check = [&](size_t cheat, Message kind, const Spoiler::Spoil& spoil) {
    CHECK(client_caught(spoiled(Security::malicious, cheat, kind, spoil), kAltered));
    const Online unchecked = spoiled(Security::half_malicious, cheat, kind, spoil);
    CHECK(unchecked.errors() == "");
    CHECK(unchecked.values != plain::gold(key.element(), inputs));
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    check(kServer, Message::gold_replies, add_one_at(i));
    // The server then answers truly, but what it was not asked.
    check(kClient, Message::gold_inputs, add_one_at(i));
  }
  check(kServer, Message::gold_replies, [](MutableBytes body) {
    std::ranges::swap_ranges(body.first(sizeof(Field)), body.last(sizeof(Field)));
  });
  for (const size_t bit : {0, 255}) {
    CHECK(client_caught(spoiled(Security::malicious, kServer, Message::gold_opening,
                                [bit](MutableBytes body) { flip_bit(body, bit); }),
                        kAltered));
  }
}

TEST_CASE_METHOD(ThreeInputs, "A reply of zero is caught in both modes", "[oprf]") {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto zero = [i](MutableBytes body) { store(&body[i * sizeof(Field)], Field{}); };
    CHECK(client_caught(spoiled(Security::half_malicious, kServer, Message::gold_replies, zero),
                        "reply is zero"));
    CHECK(client_caught(spoiled(Security::malicious, kServer, Message::gold_replies, zero), ""));
  }
  // Zero is a 2^128th power, so the offline phase lets a server commit to it.
  Stocks stocks = deal(key.element(), Security::malicious, inputs.size(), Field{});
  CHECK(client_caught({stocks, key.public_key(), inputs}, "reply is zero"));
}

TEST_CASE_METHOD(ThreeInputs, "A server that answers from other rows is caught", "[oprf]") {
  Stocks stocks = deal(key.element(), Security::malicious, inputs.size() + 1);
  stocks.server.discard(1);
  CHECK(client_caught({stocks, key.public_key(), inputs}, "not those that it committed to"));
}

TEST_CASE_METHOD(ThreeInputs, "An input or reply outside the field is refused", "[oprf]") {
  const auto outside = [](MutableBytes body) {
    store(body.last(sizeof(Field)).data(), plain::modulus<Field>());
  };
  for (const Security security : kSecurities) {
    CHECK(client_caught(spoiled(security, kServer, Message::gold_replies, outside),
                        "outside the field"));
    const Online online = spoiled(security, kClient, Message::gold_inputs, outside);
    CHECK(caught(online.outcomes[kServer], "outside the field"));
    CHECK(online.sent[kServer].empty());
  }
}

}  // namespace
}  // namespace halftree::oprf
