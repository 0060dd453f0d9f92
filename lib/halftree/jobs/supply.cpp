#include "halftree/jobs/supply.hpp"

#include "halftree/jobs/correlations/extension.hpp"
#include "halftree/schemes/silent/chosen_ot.hpp"
#include "halftree/schemes/silent/records.hpp"
#include "halftree/schemes/silent/triples.hpp"

namespace halftree::jobs {
namespace {

using Ask = Extension (*)(Call&);

Ask ask_of(const Job& job) {
  if (job.name == "cot-extend") return cots_asked;
  if (job.name == "vole-extend") return voles_asked;
  if (job.name == "triple-gen") return triples_asked;
  throw BadInput(job.name, " makes no stream; cot-extend, vole-extend and triple-gen do");
}

}  // namespace

struct Supply::State {
  // A mistake in the arguments does no harm. Anything else ends the session.
  template <class Step>
  void attempt(Step step) {
    if (ended) std::rethrow_exception(ended);
    const Scope::Entry entry(scope);
    try {
      Scope::check();
      step();
    } catch (const BadInput&) {
      throw;
    } catch (const std::exception& failure) {
      ended = scope.stop.stop_requested() ? std::make_exception_ptr(Cancelled())
                                          : std::current_exception();
      call->peer().abandon(fault_of(failure));
      std::rethrow_exception(ended);
    }
  }

  silent::Stream& cots() {
    if (!records) throw BadInput("chosen messages need a stream of cot-extend");
    return records->stream();
  }

  Scope scope;
  std::optional<Call> call{};
  channel::Session* session = nullptr;
  std::optional<silent::Records> records{};
  std::optional<silent::TripleStream> triples{};
  std::exception_ptr ended{};
};

Supply::Supply(Job job, Request request) : state_(new State{request.scope}) {
  const Ask ask = ask_of(job);
  for (Option& option : job.options) {
    if (option.name == "count") option.traits = 0;
  }
  const Scope::Entry entry(state_->scope);
  Call& call = state_->call.emplace(job, std::move(request));
  const Extension asked = ask(call);
  if (call.has("out") || call.has("compress") ||
      (ask == triples_asked && call.text("method") != "cot"))
    throw BadInput("a stream writes no file and no seed; leave out `out`, `compress` and `method`");
  call.attempt([&] {
    channel::Session& session = *(state_->session = &call.peer().meet(asked.hello));
    if (ask == triples_asked) {
      const Block id = crypto::block_of(session.next_id("file"));  // As a peer's file has.
      state_->triples.emplace(id, silent::Stream(session, asked.request));
    } else {
      state_->records.emplace(session, asked.request, asked.is_random_ot);
    }
  });
  call.end_setup();
}

Supply::~Supply() {
  try {
    if (!state_->ended) state_->call->peer().abandon(Fault::system);
  } catch (...) {  // NOLINT(bugprone-empty-catch): the peer finds out when the line ends.
  }
}

size_t Supply::bytes_for(size_t count) const {
  return state_->records ? count * state_->records->description().record_bytes()
                         : 3 * ceil_div(count, 8);
}

void Supply::next(size_t count, MutableBytes records) {
  state_->attempt([&] {
    if (state_->records) return state_->records->next(count, records);
    const size_t size = ceil_div(count, 8);
    silent::require_size(records, 3, size);
    state_->triples->next(count, records.first(size), records.subspan(size, size),
                          records.last(size));
  });
}

Bytes Supply::delta() const { return state_->records ? state_->records->delta() : Bytes(); }

void Supply::send(size_t count, size_t length, Bytes messages0, Bytes messages1) {
  state_->attempt([&] {
    silent::send_chosen(*state_->session, state_->cots(), count, length, messages0, messages1);
  });
}

void Supply::receive(size_t count, size_t length, Bytes choices, MutableBytes messages) {
  state_->attempt([&] {
    silent::receive_chosen(*state_->session, state_->cots(), count, length, choices, messages);
  });
}

void Supply::close() {
  state_->attempt([&] { state_->call->finish(); });
  state_->ended = std::make_exception_ptr(BadInput("the stream is closed"));
}

}  // namespace halftree::jobs
