/* What the examples share: a way to stop at a failure, and a transport between two processes. */
#include <halftree.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static halftree_error error;

static inline void must(halftree_status status) {
  if (status == HALFTREE_OK) return;
  (void)fprintf(stderr, "%s\n", error.message);
  exit((int)status);
}

static inline halftree_job* job_named(const char* name) {
  halftree_job* job = NULL;
  must(halftree_job_new(name, &job, &error));
  return job;
}

static inline void run_and_free(halftree_job* job) {
  must(halftree_job_run(job, &error));
  halftree_job_free(job);
}

static inline void give_text(halftree_job* job, const char* option, const char* text) {
  halftree_job_input(job, option, text, strlen(text));
}

static inline void give(halftree_job* job, const char* option, const halftree_buffer* file) {
  halftree_job_input(job, option, file->data, file->size);
}

/* Room for one of the examples' small files. It lasts until the process ends. */
static inline halftree_buffer new_buffer(void) {
  enum { kEach = 1 << 16, kMost = 8 };
  static char pool[kMost][kEach];
  static int used = 0;
  if (used == kMost) abort();
  return (halftree_buffer){pool[used++], kEach, 0};
}

static inline int print(void* context, const void* data, size_t size) {
  (void)context;
  return fwrite(data, 1, size, stdout) != size;
}

static inline int send_all(void* socket, const void* data, size_t size) {
  return send(*(int*)socket, data, size, MSG_NOSIGNAL) != (ssize_t)size;
}

static inline size_t receive_some(void* socket, void* data, size_t capacity) {
  const ssize_t size = recv(*(int*)socket, data, capacity, 0);
  return size > 0 ? (size_t)size : 0;
}

/* Returns in two processes, each with its end. The child's is the one that listens. */
static inline halftree_transport fork_parties(void) {
  static int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) abort();
  const int is_child = fork() == 0;
  close(ends[!is_child]);
  return (halftree_transport){send_all, receive_some, &ends[is_child], is_child, "example",
                              0,        NULL};
}

/* The child's exit status. */
static inline int join_parties(void) {
  int status = 0;
  return wait(&status) < 0 || status != 0;
}
