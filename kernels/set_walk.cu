// The walks of GSVA and ssGSEA. A warp takes one set in one tumour: blockIdx.y is the tumour, so
// that blocks which run together read the same row of `positions` from cache.
//
// positions: (tumours, genes), from 0 at the top of the list; scores: (sets, tumours).
#include "common.cuh"

constexpr int WARPS = 256 / WARP;
constexpr int MOST_WORDS_A_LANE = 31;

// Twice GSVA's weight, which is a whole number.
__device__ int weight_at(int position, int genes) { return abs(genes - 2 * position); }

// Marking a set's positions in a bitset sorts them. Each lane then walks its own stretch of the
// bitset, from where the lanes before it end. A list longer than the bitset is walked in windows.
extern "C" __global__ void __launch_bounds__(256)
    excursions(const int32_t* __restrict__ positions, int genes,
               const int32_t* __restrict__ members, const int64_t* __restrict__ offsets, int sets,
               double* __restrict__ scores) {
  __shared__ uint32_t bitsets[WARPS][MOST_WORDS_A_LANE * WARP];
  const int set = blockIdx.x * WARPS + warp_index();
  if (set >= sets) return;
  positions += int64_t(blockIdx.y) * genes;
  members += offsets[set];
  const int size = offsets[set + 1] - offsets[set];

  int64_t total = 0;
  for (int member = lane_index(); member < size; member += WARP) {
    total += weight_at(positions[members[member]], genes);
  }
  const double unit = 1.0 / warp_reduce(total, Sum()), loss = 1.0 / (genes - size);

  // An odd number of words puts the lanes' stretches in different banks.
  const int words = min(MOST_WORDS_A_LANE, ((genes - 1) / (32 * WARP) + 1) | 1);
  const int window = words * 32 * WARP;
  uint32_t* bitset = bitsets[warp_index()];
  uint32_t* stretch = bitset + lane_index() * words;
  double highest = 0, lowest = 0;
  int64_t gained_before = 0;
  int hits_before = 0;
  for (int start = 0; start < genes; start += window) {
    for (int word = 0; word < words; ++word) stretch[word] = 0;
    __syncwarp();
    for (int member = lane_index(); member < size; member += WARP) {
      const int bit = positions[members[member]] - start;
      if (0 <= bit && bit < window) atomicOr(bitset + bit / 32, 1u << bit % 32);
    }
    __syncwarp();

    const auto for_each_hit = [&](auto visit) {
      for (int word = 0; word < words; ++word) {
        for (uint32_t left = stretch[word]; left; left &= left - 1) {
          visit(start + (lane_index() * words + word) * 32 + __ffs(left) - 1);
        }
      }
    };
    int64_t own_gain = 0;
    int own_hits = 0;
    for_each_hit([&](int position) { own_gain += weight_at(position, genes), ++own_hits; });
    int64_t gained = gained_before + warp_scan(own_gain, Sum()) - own_gain;
    int hits = hits_before + warp_scan(own_hits, Sum()) - own_hits;
    for_each_hit([&](int position) {
      const double lost = (position - hits++) * loss;
      lowest = min(lowest, gained * unit - lost);
      gained += weight_at(position, genes);
      highest = max(highest, gained * unit - lost);
    });
    gained_before = __shfl_sync(ALL_LANES, gained, WARP - 1);
    hits_before = __shfl_sync(ALL_LANES, hits, WARP - 1);
  }
  const double score = warp_reduce(highest, Max()) + warp_reduce(lowest, Min());
  if (lane_index() == 0) scores[int64_t(set) * gridDim.y + blockIdx.y] = score;
}

// A gene counts in every step from its own to the last, so the area needs no order.
// weights: (tumours, genes).
extern "C" __global__ void __launch_bounds__(256)
    area(const int32_t* __restrict__ positions, const double* __restrict__ weights, int genes,
         const int32_t* __restrict__ members, const int64_t* __restrict__ offsets, int sets,
         double* __restrict__ scores) {
  const int set = blockIdx.x * WARPS + warp_index();
  if (set >= sets) return;
  const int64_t row = int64_t(blockIdx.y) * genes;
  double weight = 0, steps = 0, weighted = 0;
  for (int64_t member = offsets[set] + lane_index(); member < offsets[set + 1]; member += WARP) {
    const int64_t cell = row + members[member];
    weight += weights[cell];
    steps += genes - positions[cell];
    weighted += weights[cell] * (genes - positions[cell]);
  }
  const double inside = warp_reduce(weighted, Sum()) / warp_reduce(weight, Sum());
  const double outside = (genes * (genes + 1.0) / 2 - warp_reduce(steps, Sum())) /
                         (genes - (offsets[set + 1] - offsets[set]));
  if (lane_index() == 0) scores[int64_t(set) * gridDim.y + blockIdx.y] = inside - outside;
}
