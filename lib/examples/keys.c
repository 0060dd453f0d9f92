/* Shares the function that is 7 at 12345, and adds the two parties' shares around that point. */
#include "example.h"

int main(void) {
  const halftree_shape shape = {.bits = 20, .group = "u64"};
  const halftree_point alpha = {12345, 0};
  const uint64_t beta = 7;
  halftree_keys* pair[2];
  must(halftree_keys_generate(&shape, 1, &alpha, &beta, sizeof beta, pair, &error));

  const halftree_points points = {.count = 3, .first = {12344, 0}};
  uint64_t shares[2][3];
  for (int party = 0; party < 2; ++party) {
    halftree_buffer room = {shares[party], sizeof shares[party], 0};
    must(halftree_keys_evaluate(pair[party], &points, &room, &error));
    halftree_keys_free(pair[party]);
  }
  for (int i = 0; i < 3; ++i) printf("%d\n", (int)(shares[0][i] + shares[1][i]));
  return 0;
}
