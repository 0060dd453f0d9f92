// What the offline phase leaves each party with, for a number of evaluations.
//
// Using a server's part twice gives away its key, and a client's part its inputs. So a stock cannot
// be copied, and the only way to its contents removes them.
#pragma once

#include <cstdint>
#include <span>

#include "halftree/core/base/secret.hpp"
#include "halftree/schemes/oprf/gold.hpp"

namespace halftree::oprf {

/// Which server a client withstands. A server always withstands a malicious client. The values are
/// those on the wire and in files.
enum class Security : uint8_t { malicious = 0, half_malicious = 1 };

/// The most evaluations of one offline phase.
inline constexpr uint64_t kMaxStock = uint64_t{1} << 20;

/// Here v is the server's key of a VOLE, a mask is alpha^(2^128), and the product is mask * v.
struct ServerPart {
  static constexpr size_t width(Security security) {
    return security == Security::malicious ? 4 : 1;
  }

  /// In half-malicious mode a row is just v, and its mask is drawn later.
  enum Column : uint8_t { kMask = 0, kMaskMac = 1, kProduct = 2, kProductMac = 3 };

  struct Shared {};
};

struct ClientPart {
  static constexpr size_t width(Security security) {
    return security == Security::malicious ? 4 : 2;
  }

  /// The VOLE has w = v + u * Delta. The keys are those of the server's mask, and of mask * v.
  enum Column : uint8_t { kU = 0, kW = 1, kMaskKey = 2, kProductKey = 3 };

  struct Shared {
    Field key_offset;  ///< The server's key, less that Delta.
    Field own_delta;   ///< Of the server's commitments.
  };
};

/// A row of elements for each evaluation.
template <class Part>
class Stock {
 public:
  Stock() = default;
  Stock(Security security, const typename Part::Shared& shared, SecretVector<Field> rows)
      : security_(security), shared_(shared), rows_(std::move(rows)) {}

  Security security() const { return security_; }
  const typename Part::Shared& shared() const { return *shared_; }
  size_t width() const { return Part::width(security_); }
  size_t size() const { return rows_.empty() ? 0 : rows_.size() / width() - spent_; }

  /// Removes the next `count`, and wipes their place.
  SecretVector<Field> spend(size_t count) {
    expects(count <= size(), "no correlation is used twice");
    SecretVector<Field> spent;
    spent.append(std::span(rows_).subspan(spent_ * width(), count * width()));
    discard(count);
    return spent;
  }

  void discard(size_t count) {
    expects(count <= size(), "a stock discards only what it has");
    if (count > 0) wipe(&rows_[spent_ * width()], count * width() * sizeof(Field));
    spent_ += count;
  }

  Stock split_off(size_t count) { return {security_, *shared_, spend(count)}; }

 private:
  Security security_{};
  Secret<typename Part::Shared> shared_;
  SecretVector<Field> rows_;
  size_t spent_ = 0;
};

using ServerStock = Stock<ServerPart>;
using ClientStock = Stock<ClientPart>;

}  // namespace halftree::oprf
