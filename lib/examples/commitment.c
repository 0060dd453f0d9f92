/* Commits to four messages, opens all but one, and is refused a second opening. It writes c.com,
 * c.state and the folder `state`. */
#include "example.h"

static halftree_status open_hiding(const char* index, halftree_buffer* opening) {
  halftree_job* job = job_named("avc-open");
  halftree_job_folders(job, NULL, "state");
  halftree_job_set(job, "state", "c.state");
  halftree_job_set(job, "hide", index);
  halftree_job_output(job, "out", opening);
  const halftree_status status = halftree_job_run(job, &error);
  halftree_job_free(job);
  return status;
}

int main(void) {
  halftree_job* job = job_named("avc-commit");
  halftree_job_folders(job, NULL, "state");
  halftree_job_set(job, "leaves", "4");
  halftree_job_set(job, "out", "c");
  run_and_free(job);

  halftree_buffer opening = new_buffer();
  must(open_hiding("1", &opening));

  halftree_buffer messages = new_buffer();
  job = job_named("avc-verify");
  halftree_job_set(job, "commitment", "c.com");
  give(job, "opening", &opening);
  halftree_job_set(job, "hide", "1");
  halftree_job_set(job, "format", "raw");
  halftree_job_output(job, "out", &messages);
  run_and_free(job);
  printf("%d bytes, then status %d\n", (int)messages.size, (int)open_hiding("2", &opening));
  return 0;
}
