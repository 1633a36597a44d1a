// Permutes each tumour's labels among its mutations: a block for each tumour and group.
#include "philox.cuh"
#include "rows.cuh"
#include "scratch.cuh"

// A shuffle is a chain of dependent accesses. All warps draw its random places and write its
// result, so that the one warp which follows the chain has nothing else to wait for.
// `listed` are tumours with at most `most` mutations; `impact` is (groups, mutations, WARP).
template <typename Place>
__device__ inline void shuffle_with(const int* __restrict__ listed, int count, int most,
                                    const int* __restrict__ tumour_start,
                                    const double* __restrict__ label, int mutations, uint64_t key,
                                    uint64_t first, Place* source_scratch,
                                    double* __restrict__ impact) {
  DYNAMIC_SHARED(uint8_t, shared);
  const int tumour = listed[blockIdx.x % count], group = blockIdx.x / count, lane = lane_index();
  const Column<Place> source(Scratch(shared).take(source_scratch, most * WARP), 0, 0, lane);
  const uint64_t permutation = first + group * WARP + lane;
  const int start = tumour_start[tumour], burden = tumour_start[tumour + 1] - start;

  for (int block = start / 4 + warp_index(); 4 * block < start + burden; block += warp_count()) {
    const RandomBlock random = philox(key, permutation, block);
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      const int place = 4 * block + word - start;
      if (0 <= place && place < burden) {
        source[place] = permutation ? below(random.word[word], place + 1) : place;
      }
    }
  }
  __syncthreads();
  if (warp_index() == 0) {
    for (int place = 0, other = 0; place < burden; ++place) {
      const int next = source[min(place + 1, burden - 1)];  // No step has touched it yet.
      source[place] = source[other];
      source[other] = place;
      other = next;
    }
  }
  __syncthreads();
  const Column<double> shuffled(impact, mutations, group, lane);
  for (int place = warp_index(); place < burden; place += warp_count()) {
    shuffled[start + place] = label[start + source[place]];
  }
}

// Shared memory limits the chains in flight, so places are as narrow as the burden allows.
extern "C" __global__ void __launch_bounds__(256)
    shuffle(const int* __restrict__ listed, int count, int most,
            const int* __restrict__ tumour_start, const double* __restrict__ label, int mutations,
            uint64_t key, uint64_t first, uint16_t* source_scratch, double* __restrict__ impact) {
  shuffle_with(listed, count, most, tumour_start, label, mutations, key, first, source_scratch,
               impact);
}

extern "C" __global__ void __launch_bounds__(256)
    shuffle_wide(const int* __restrict__ listed, int count, int most,
                 const int* __restrict__ tumour_start, const double* __restrict__ label,
                 int mutations, uint64_t key, uint64_t first, int* source_scratch,
                 double* __restrict__ impact) {
  shuffle_with(listed, count, most, tumour_start, label, mutations, key, first, source_scratch,
               impact);
}
