/* Pulls Beaver triples, a few and then many, and checks them by opening them. */
#include "example.h"

int main(void) {
  const halftree_transport transport = fork_parties();
  halftree_job* job = job_named("triple-gen");
  halftree_job_transport(job, &transport);
  halftree_stream* stream = NULL;
  must(halftree_stream_open(job, &stream, &error));

  enum { kBytes = 10000 };
  static uint8_t few[3];
  static uint8_t own[3][kBytes];
  static uint8_t other[3][kBytes];
  must(halftree_stream_next(stream, 5, few, sizeof few, &error));
  must(halftree_stream_next(stream, 8 * kBytes, own, sizeof own, &error));
  must(halftree_stream_close(stream, &error));
  halftree_stream_free(stream);
  halftree_job_free(job);

  /* The transport is the caller's again. */
  if (transport.listens) return send_all(transport.context, own, sizeof own);
  if (recv(*(int*)transport.context, other, sizeof other, MSG_WAITALL) != sizeof other) return 1;
  int wrong = 0;
  for (int i = 0; i < kBytes; ++i)
    wrong += ((own[0][i] ^ other[0][i]) & (own[1][i] ^ other[1][i])) != (own[2][i] ^ other[2][i]);
  printf("%d wrong\n", wrong);
  return join_parties();
}
