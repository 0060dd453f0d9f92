/* Gets record 2 from two servers, neither of which learns which. */
#include "example.h"

int main(void) {
  halftree_buffer queries[2] = {new_buffer(), new_buffer()};
  halftree_job* job = job_named("dpf-gen");
  halftree_job_set(job, "bits", "2");
  halftree_job_set(job, "group", "bit");
  give_text(job, "input", "2");
  halftree_job_output(job, "out.0", &queries[0]);
  halftree_job_output(job, "out.1", &queries[1]);
  run_and_free(job);

  halftree_buffer answers[2] = {new_buffer(), new_buffer()};
  for (int server = 0; server < 2; ++server) {
    job = job_named("dpf-eval");
    give(job, "keys", &queries[server]);
    give_text(job, "dot", "ann\nbob\neve\nkim\n");
    halftree_job_set(job, "record-size", "4");
    halftree_job_output(job, "out", &answers[server]);
    run_and_free(job);
  }

  job = job_named("combine");
  give(job, "a", &answers[0]);
  give(job, "b", &answers[1]);
  halftree_job_output_to(job, "out", print, NULL);
  run_and_free(job);
  return 0;
}
