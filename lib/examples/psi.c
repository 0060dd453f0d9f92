/* A client finds which of its addresses a server has. Nothing touches a disk. */
#include "example.h"

int main(void) {
  halftree_buffer key = new_buffer();
  halftree_buffer public_key = new_buffer();
  halftree_job* job = job_named("keygen");
  halftree_job_set(job, "kind", "psi");
  halftree_job_output(job, "out", &key);
  halftree_job_output(job, "out.pub", &public_key);
  run_and_free(job);

  halftree_buffer encoding = new_buffer();
  job = job_named("psi-encode");
  give(job, "key", &key);
  give_text(job, "input", "ann@example.org\nbob@example.org\n");
  halftree_job_set(job, "serial", "1");
  halftree_job_output(job, "out", &encoding);
  run_and_free(job);

  const halftree_transport transport = fork_parties();
  job = job_named(transport.listens ? "psi-serve" : "psi-query");
  halftree_job_transport(job, &transport);
  if (transport.listens) {
    give(job, "key", &key);
    give(job, "encoding", &encoding);
  } else {
    give(job, "public-key", &public_key);
    halftree_job_set(job, "min-serial", "1");
    give_text(job, "input", "eve@example.org\nAnn@Example.org\n");
    halftree_job_output_to(job, "out", print, NULL);
  }
  run_and_free(job);
  return transport.listens ? 0 : join_parties();
}
