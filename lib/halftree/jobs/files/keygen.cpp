#include "halftree/io/net/channel_key.hpp"
#include "halftree/jobs/keys/mask_key.hpp"
#include "halftree/jobs/run/call.hpp"
#include "halftree/jobs/run/catalogue.hpp"
#include "halftree/schemes/oprf/keys.hpp"
#include "halftree/schemes/psi/keys.hpp"

namespace halftree::jobs {
namespace {

template <class Key>
void make_shared_key(Call& call) {
  crypto::SystemRandom random;
  Key::generate(random).write(call.open_output(Secrecy::secret, Content::binary));
}

template <class SecretKey>
void make_pair(Call& call) {
  file::Output& secret = call.open_output(Secrecy::secret, Content::binary);
  if (secret.target().empty() && !call.has_sinks("out")) {
    throw BadInput("`out` must name a file, as the public key goes beside it in FILE.pub");
  }
  file::Output& shown = call.open_output(call.text("out") + ".pub", Secrecy::open, Content::binary);
  crypto::SystemRandom random;
  const SecretKey key = SecretKey::generate(random);
  key.write(secret);
  key.public_key().write(shown);
}

void run(Call& call) {
  const auto make =
      call.choice<void (*)(Call&)>("kind", {{"psi", make_pair<psi::SecretKey>},
                                            {"oprf", make_pair<oprf::SecretKey>},
                                            {"channel", make_shared_key<net::ChannelKey>},
                                            {"mask", make_shared_key<MaskKey>}});
  make(call);
}

}  // namespace

Job keygen() {
  return {"keygen",
          "Make a long-term key",
          {
              {"kind", "", "psi or oprf, for a server; or channel or mask, which two parties share",
               Option::kPositional},
              {"out", "FILE", "Write the key to FILE, and a server's public key to FILE.pub",
               Option::kRequired | Option::kOutput},
          },
          run};
}

}  // namespace halftree::jobs
