#include "halftree/api/c_job.hpp"
#include "halftree/jobs/supply.hpp"

using namespace halftree::api;  // NOLINT(google-build-using-namespace)

struct halftree_stream {
  halftree::jobs::Supply supply;
};

halftree_status halftree_stream_open(halftree_job* job, halftree_stream** stream,
                                     halftree_error* error) {
  return guarded(error, [&] {
    required(stream) = nullptr;
    halftree::jobs::Request request = required(job).request();
    *stream = new halftree_stream{{job->job, std::move(request)}};
  });
}

halftree_status halftree_stream_close(halftree_stream* stream, halftree_error* error) {
  return guarded(error, [&] { required(stream).supply.close(); });
}

void halftree_stream_free(halftree_stream* stream) { delete stream; }

size_t halftree_stream_bytes(const halftree_stream* stream, size_t count) {
  return stream->supply.bytes_for(count);
}

halftree_status halftree_stream_next(halftree_stream* stream, size_t count, void* records,
                                     size_t size, halftree_error* error) {
  return guarded(error, [&] { required(stream).supply.next(count, bytes_at(records, size)); });
}

halftree_status halftree_stream_delta(const halftree_stream* stream, halftree_buffer* delta,
                                      halftree_error* error) {
  return guarded(error, [&] { fill(delta, required(stream).supply.delta()); });
}

halftree_status halftree_stream_send(halftree_stream* stream, size_t count, size_t length,
                                     const void* messages0, const void* messages1,
                                     halftree_error* error) {
  return guarded(error, [&] {
    required(stream).supply.send(count, length, bytes_at(messages0, count, length),
                                 bytes_at(messages1, count, length));
  });
}

halftree_status halftree_stream_receive(halftree_stream* stream, size_t count, size_t length,
                                        const uint8_t* choices, void* messages,
                                        halftree_error* error) {
  return guarded(error, [&] {
    required(stream).supply.receive(count, length, bytes_at(choices, halftree::ceil_div(count, 8)),
                                    bytes_at(messages, count, length));
  });
}
