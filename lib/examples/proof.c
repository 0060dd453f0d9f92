/* Proves knowledge of a bit whose AND with 1 is 1. */
#include "example.h"

static void say(void* context, halftree_level level, const char* message) {
  (void)context;
  if (level == HALFTREE_NOTE) puts(message);
}

int main(void) {
  const halftree_transport transport = fork_parties();
  halftree_job* job = job_named(transport.listens ? "zk-prove" : "zk-verify");
  halftree_job_transport(job, &transport);
  give_text(job, "circuit", "1 3\n2 1 1\n1 1\n2 1 0 1 2 AND\n");
  give_text(job, "statement", "? 1 1\n");
  if (transport.listens) {
    give_text(job, "witness", "1\n");
  } else {
    halftree_job_observe(job, &(halftree_observer){.say = say});
  }
  run_and_free(job);
  return transport.listens ? 0 : join_parties();
}
