// How many genes score at least as much as each level, with no sort of the genes. They are dealt
// into buckets by the leading bits of their scores, so a level is compared with one bucket alone.
#include "rows.cuh"
#include "scratch.cuh"
#include "wks.cuh"

// A warp for each level: its score, and that score's weight.
extern "C" __global__ void __launch_bounds__(256)
    score_levels(const double* __restrict__ factor, const double* __restrict__ interaction,
                 const int* __restrict__ level_gene, int genes, int nodes, int levels,
                 double* __restrict__ score, double* __restrict__ weight) {
  const int level = warp_item();
  if (level >= levels) return;
  double value = Column<const double>(factor, genes)[level_gene[level]];
  if (level < nodes) value *= 1 + Column<const double>(interaction, nodes)[level];
  Column<double>(score, levels)[level] = value;
  Column<double>(weight, levels)[level] = tabulated_weight(value);
}

// From (groups, items, WARP) to (groups, WARP, items), or back, through a tile for each block. A
// block of `count` reads one permutation, and would waste most of every row that it touched.
template <typename T>
__device__ inline void turn(const T* source, int items, bool to_rows, T* target) {
  __shared__ T tile[WARP][WARP + 1];
  const int first = blockIdx.x * WARP, lane = lane_index();
  const int64_t group = int64_t(blockIdx.y) * items * WARP;
  const auto cell = [&](bool in_rows, int line) -> int64_t {
    const int item = first + (in_rows ? line : lane);
    if (item >= items) return -1;
    return group + (in_rows ? int64_t(item) * WARP + lane : int64_t(line) * items + item);
  };
  for (int line = warp_index(); line < WARP; line += warp_count()) {
    if (cell(!to_rows, line) >= 0) tile[line][lane] = source[cell(!to_rows, line)];
  }
  __syncthreads();
  for (int line = warp_index(); line < WARP; line += warp_count()) {
    if (cell(to_rows, line) >= 0) target[cell(to_rows, line)] = tile[lane][line];
  }
}

extern "C" __global__ void __launch_bounds__(256)
    from_rows(const double* __restrict__ rows, int items, double* __restrict__ by_permutation) {
  turn(rows, items, false, by_permutation);
}

extern "C" __global__ void __launch_bounds__(256)
    to_rows(const int* __restrict__ by_permutation, int items, int* __restrict__ rows) {
  turn(by_permutation, items, true, rows);
}

struct Buckets {
  int64_t top;
  int shift, count;
  int* start;
  uint32_t* mixed;  // A bit for each bucket whose scores differ. Ties crowd the others.
  double* dealt;

  __device__ int of(double score) const {
    return min(max((top - __double_as_longlong(score)) >> shift, int64_t(0)), int64_t(count - 1));
  }

  __device__ bool is_mixed(int bucket) const { return mixed[bucket / 32] >> (bucket % 32) & 1; }

  __device__ int at_least(double level) const {
    const int bucket = of(level), first = start[bucket], end = start[bucket + 1];
    if (!is_mixed(bucket)) return first < end && dealt[first] >= level ? end : first;
    int found = first;
    for (int slot = first; slot < end; ++slot) found += dealt[slot] >= level;
    return found;
  }

  // The place from the top of the score in `own`, which no other has.
  __device__ int rank(int own) const {
    const int bucket = of(dealt[own]);
    if (!is_mixed(bucket)) return own;
    int found = start[bucket];
    for (int slot = found; slot < start[bucket + 1]; ++slot) {
      found += dealt[slot] > dealt[own] || (dealt[slot] == dealt[own] && slot < own);
    }
    return found;
  }
};

// A block for each permutation and list: the genes with no interaction factor, and then with their
// imputed ones. `above` is (permutations, lists * levels). If `rank` is given, it gets each gene's
// place, or -1 for a score of 0, and `ranked` (permutations, genes, 3) each place's score, weight
// and genes at or above.
extern "C" __global__ void __launch_bounds__(1024, 1)
    count(const double* __restrict__ factor, const double* __restrict__ draw,
          const double* __restrict__ score, int genes, int nodes, int levels, int lists, double tie,
          int64_t top, int shift, int bucket_count, int* start_scratch, uint32_t* mixed_scratch,
          double* dealt_scratch, int* __restrict__ above, int* rank, double* __restrict__ ranked) {
  DYNAMIC_SHARED(uint8_t, shared);
  const int permutation = blockIdx.x / lists, list = blockIdx.x % lists;
  const int step = blockDim.x;
  Scratch scratch(shared);
  const Buckets buckets = {top,
                           shift,
                           bucket_count,
                           scratch.take(start_scratch, bucket_count + 1),
                           scratch.take(mixed_scratch, bucket_count / 32 + 1),
                           scratch.take(dealt_scratch, genes)};
  const double* factors = factor + int64_t(permutation) * genes;
  const auto value_of = [&](int gene) { return factors[gene] * (list ? 1 + draw[gene] : 1); };
  rank = rank && !list ? rank + int64_t(permutation) * genes : nullptr;

  for (int bucket = threadIdx.x; bucket <= bucket_count; bucket += step) {
    buckets.start[bucket] = 0;
    if (bucket % 32 == 0) buckets.mixed[bucket / 32] = 0;
  }
  __syncthreads();
  for (int gene = threadIdx.x; gene < genes; gene += step) {
    const double value = value_of(gene);
    if (value > 0) atomicAdd(&buckets.start[buckets.of(value)], 1);
  }
  __syncthreads();
  const int each = (bucket_count / step + 1) | 1;  // Odd, to put the threads in different banks.
  const int first = min(threadIdx.x * each, bucket_count + 1u);
  const int last = min(first + each, bucket_count + 1);
  int own = 0, scoring;
  for (int bucket = first; bucket < last; ++bucket) own += buckets.start[bucket];
  int end = block_exclusive_sum(own, scoring);
  for (int bucket = first; bucket < last; ++bucket) {
    buckets.start[bucket] = end += buckets.start[bucket];
  }
  __syncthreads();
  for (int gene = threadIdx.x; gene < genes; gene += step) {
    const double value = value_of(gene);
    const int slot = value > 0 ? atomicSub(&buckets.start[buckets.of(value)], 1) - 1 : -1;
    if (slot >= 0) buckets.dealt[slot] = value;
    if (rank) rank[gene] = slot;
  }
  __syncthreads();
  for (int slot = threadIdx.x; slot < scoring; slot += step) {
    const int bucket = buckets.of(buckets.dealt[slot]);
    if (buckets.dealt[slot] != buckets.dealt[buckets.start[bucket]]) {
      atomicOr(&buckets.mixed[bucket / 32], 1u << (bucket % 32));
    }
  }
  __syncthreads();

  const double* scores = score + int64_t(permutation) * levels;
  int* counts = above + int64_t(permutation) * lists * levels;
  for (int level = threadIdx.x; level < levels; level += step) {
    const double value = level < nodes || !list ? scores[level] : 0;
    counts[list * levels + level] = value > 0 ? buckets.at_least(value * (1 - tie)) : 0;
  }
  for (int gene = threadIdx.x; rank && gene < genes; gene += step) {
    if (rank[gene] < 0) continue;
    const double value = buckets.dealt[rank[gene]];
    rank[gene] = buckets.rank(rank[gene]);
    double* place = ranked + 3 * (int64_t(permutation) * genes + rank[gene]);
    place[0] = value, place[1] = tabulated_weight(value);
    place[2] = buckets.at_least(value * (1 - tie));
  }
}
