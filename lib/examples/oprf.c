/* A client gets the pseudonym that the key's owner computes, and the owner never sees its input. */
#include "example.h"

int main(void) {
  halftree_buffer key = new_buffer();
  halftree_buffer public_key = new_buffer();
  halftree_job* job = job_named("keygen");
  halftree_job_set(job, "kind", "oprf");
  halftree_job_output(job, "out", &key);
  halftree_job_output(job, "out.pub", &public_key);
  run_and_free(job);

  const halftree_transport transport = fork_parties();
  job = job_named(transport.listens ? "oprf-serve" : "oprf-query");
  halftree_job_transport(job, &transport);
  if (transport.listens) {
    give(job, "key", &key);
    run_and_free(job);
    return 0;
  }
  halftree_buffer asked = new_buffer();
  give(job, "public-key", &public_key);
  give_text(job, "input", "ann");
  halftree_job_output(job, "out", &asked);
  run_and_free(job);

  halftree_buffer computed = new_buffer();
  job = job_named("oprf-eval");
  give(job, "key", &key);
  give_text(job, "input", "ann");
  halftree_job_output(job, "out", &computed);
  run_and_free(job);
  printf("%d bytes, %s\n", (int)asked.size,
         memcmp(asked.data, computed.data, computed.size) == 0 ? "equal" : "different");
  return join_parties();
}
