/* Opens one session, and makes several oblivious transfers in it. */
#include "example.h"

int main(void) {
  const halftree_transport transport = fork_parties();
  halftree_job* job = job_named("cot-extend");
  halftree_job_set(job, "role", transport.listens ? "sender" : "receiver");
  halftree_job_transport(job, &transport);
  halftree_stream* stream = NULL;
  must(halftree_stream_open(job, &stream, &error));

  for (uint8_t choices = 1; choices <= 2; ++choices) {
    char chosen[9] = "";
    if (transport.listens) {
      must(halftree_stream_send(stream, 2, 4, "cold dry", "warm wet", &error));
    } else {
      must(halftree_stream_receive(stream, 2, 4, &choices, chosen, &error));
      puts(chosen);
    }
  }
  must(halftree_stream_close(stream, &error));
  halftree_stream_free(stream);
  halftree_job_free(job);
  return transport.listens ? 0 : join_parties();
}
