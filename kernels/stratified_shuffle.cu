// Each row of a binary matrix placed anew within strata of tumours, by Floyd's algorithm: a block
// for each permutation, and a thread for each row.
#include "philox.cuh"
#include "scratch.cuh"

// Fills `coverage` (permutations, sets, words) with the union of each set's rows.
extern "C" __global__ void __launch_bounds__(64)
    shuffle_in_strata(const int* __restrict__ row_start, const int* __restrict__ first,
                      const int* __restrict__ span, const int* __restrict__ set_start,
                      const int* __restrict__ set_row, int rows, int sets, int words, uint64_t key,
                      uint64_t first_permutation, uint64_t* ones_scratch,
                      uint64_t* __restrict__ coverage) {
  DYNAMIC_SHARED(uint8_t, shared);
  uint64_t* ones = Scratch(shared).take(ones_scratch, int64_t(rows) * words);
  for (int cell = threadIdx.x; cell < rows * words; cell += blockDim.x) ones[cell] = 0;
  __syncthreads();

  for (int row = threadIdx.x; row < rows; row += blockDim.x) {
    uint64_t* bits = ones + row * words;
    const int begin = row_start[row], end = row_start[row + 1];
    for (int block = begin / 4; 4 * block < end; ++block) {
      const RandomBlock random = philox(key, first_permutation + blockIdx.x, block);
#pragma unroll
      for (int word = 0; word < 4; ++word) {
        const int draw = 4 * block + word;
        if (draw < begin || draw >= end) continue;
        int tumour = first[draw] + below(random.word[word], span[draw]);
        if (bits[tumour / 64] >> (tumour % 64) & 1) tumour = first[draw] + span[draw] - 1;
        bits[tumour / 64] |= uint64_t(1) << (tumour % 64);
      }
    }
  }
  __syncthreads();

  for (int cell = threadIdx.x; cell < sets * words; cell += blockDim.x) {
    const int set = cell / words, word = cell % words;
    uint64_t covered = 0;
    for (int index = set_start[set]; index < set_start[set + 1]; ++index) {
      covered |= ones[set_row[index] * words + word];
    }
    coverage[int64_t(blockIdx.x) * sets * words + cell] = covered;
  }
}
