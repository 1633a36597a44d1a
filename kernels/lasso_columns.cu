// One round of lasso paths over many predictors: a block a path. A half-precision matrix product
// has estimated all gradients. They only propose columns; every decision is made in float64.
#include "lasso_products.cuh"

// Four times the rounding of one half-precision number.
constexpr float HALF_ERROR = 0x1p-9f;

// One path's estimates. Slot `buckets * i + b` holds the i-th column of bucket b.
struct Screen {
  uint16_t* estimates;
  const float* gains;  // What turns an estimate into a gradient; 0 in the padding.
  const int* column_at;
  const int* slot_of;
  int slots;
  int buckets;
};

struct __align__(16) FourGains {
  float values[4];
};

// The size of a half-precision number.
__device__ inline float half_size(uint32_t bits) {
  bits &= 0x7fff;
  return bits < 0x400 ? bits * 0x1p-24f : __uint_as_float((bits << 13) + ((127 - 15) << 23));
}

// The estimate above which a column may be a violator. Roundings are independent from tumour to
// tumour, so those of a unit column's product with the residuals add as squares.
__device__ inline float doubtful_above(const Design& design, const Path& path,
                                       const double* residuals) {
  float largest = 0;
  for (int row = threadIdx.x; row < design.width; row += blockDim.x) {
    largest = max(largest, float(fabs(residuals[row])));
  }
  const float spread = block_reduce(largest, Max()) * sqrtf(design.width), penalty = path.penalty;
  return max(penalty - HALF_ERROR * (penalty + spread), 0.0f);
}

// Of a bucket's columns whose estimate exceeds `doubtful`, the one whose true gradient most exceeds
// `limit`, or -1. One warp calls it.
__device__ inline int worst_violator(const Design& design, const Screen& screen, int bucket,
                                     const double* residuals, float doubtful, double limit) {
  int worst = -1;
  for (int first = 0; first < screen.slots; first += WARP * screen.buckets) {
    const int slot = first + lane_index() * screen.buckets + bucket;
    const bool flagged =
        slot < screen.slots && half_size(screen.estimates[slot]) * screen.gains[slot] > doubtful;
    const int own = flagged ? screen.column_at[slot] : 0;
    const int index = design.dense_index[own];
    const double scale = design.scales[own];
    for (uint32_t left = __ballot_sync(ALL_LANES, flagged); left; left &= left - 1) {
      const int lane = __ffs(left) - 1, column = __shfl_sync(ALL_LANES, own, lane);
      const double product =
          warp_dot(design, column, __shfl_sync(ALL_LANES, index, lane), residuals);
      const double size = fabs(product) * __shfl_sync(ALL_LANES, scale, lane);
      if (size > limit) {
        limit = size;
        worst = column;
      }
    }
  }
  return worst;
}

// Each bucket's inactive slot of largest estimate, and that in `scores`.
__device__ inline void bucket_maxima(const Screen& screen, const Path& path, int* slots,
                                     float* scores) {
  for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
    screen.estimates[screen.slot_of[path.columns[place]]] = 0;
  }
  __syncthreads();
  for (int bucket = 4 * threadIdx.x; bucket < screen.buckets; bucket += 4 * blockDim.x) {
    float best[4] = {0, 0, 0, 0};
    int at[4] = {0, 0, 0, 0};
#pragma unroll 4
    for (int slot = bucket; slot < screen.slots; slot += screen.buckets) {
      const uint64_t four = *reinterpret_cast<const uint64_t*>(screen.estimates + slot);
      const FourGains gains = *reinterpret_cast<const FourGains*>(screen.gains + slot);
#pragma unroll
      for (int next = 0; next < 4; ++next) {
        const float score = half_size(uint32_t(four >> 16 * next)) * gains.values[next];
        at[next] = score > best[next] ? slot + next : at[next];
        best[next] = max(best[next], score);
      }
    }
#pragma unroll
    for (int next = 0; next < 4; ++next) {
      slots[bucket + next] = at[next];
      scores[bucket + next] = best[next];
    }
  }
  __syncthreads();
}

// Lists each bucket's worst violator, or else its best column if the estimate exceeds `least`.
// Returns the length of the list.
__device__ inline int shortlist(const Design& design, const Screen& screen, const Path& path,
                                const double* residuals, double least, double limit, int* listed,
                                float* scores, bool& violated) {
  bucket_maxima(screen, path, listed, scores);
  const float doubtful = doubtful_above(design, path, residuals);
  int count = 0;
  bool any = false;
  for (int first = 0; first < screen.buckets; first += blockDim.x) {
    const int bucket = first + lane_index() * warp_count() + warp_index();
    int column = scores[bucket] > least ? screen.column_at[listed[bucket]] : -1;
    for (uint32_t left = __ballot_sync(ALL_LANES, scores[bucket] > doubtful); left;
         left &= left - 1) {
      const int lane = __ffs(left) - 1, theirs = __shfl_sync(ALL_LANES, bucket, lane);
      const int worst = worst_violator(design, screen, theirs, residuals, doubtful, limit);
      any |= worst >= 0;
      if (worst >= 0 && lane == lane_index()) column = worst;
    }
    int found;
    const int before = block_exclusive_sum(int(column >= 0), found);
    if (column >= 0) listed[count + before] = column;
    count += found;
  }
  violated = __syncthreads_or(any);
  return count;
}

// Lets in those of the `listed` columns that exceed `limit`, the worst first. True if any entered.
__device__ inline bool enter_violators(const Design& design, Path& path, const double* response,
                                       const double* residuals, double limit, const int* listed,
                                       int count, float* excesses, double* zeros) {
  for_products(design, listed, count, residuals, -1, [&](int place, int column, double product) {
    excesses[place] = float(max(fabs(product) * design.scales[column] - limit, 0.0));
  });
  bool entered = false;
  for (int place; !path.failed && (place = take_largest(excesses, count, 0)) >= 0;) {
    double variance;
    const double gradient = describe_entry(design, path, listed[place], response, zeros, variance);
    if (fabs(gradient) > limit) {
      enter(path, listed[place], variance, gradient);
      entered = true;
    }
  }
  return entered;
}

__device__ inline bool has_drifted(const Design& design, const Path& path, const double* residuals,
                                   double drift) {
  bool drifted = false;
  for_products(
      design, path.columns, path.count, residuals, -1, [&](int place, int column, double sum) {
        drifted |= !(fabs(sum * design.scales[column] - path.penalty * path.signs[place]) <= drift);
      });
  return __syncthreads_or(drifted);
}

// `estimates` is (blocks, slots). Each block needs `work_size` doubles of `work`, 3 capacity +
// buckets, and `width` of `vectors`.
extern "C" __global__ void __launch_bounds__(256, 2)
    refine(const int* __restrict__ pending, const double* __restrict__ dense,
           const int* __restrict__ dense_index, const int64_t* __restrict__ starts,
           const int* __restrict__ rows, const double* __restrict__ values,
           const double* __restrict__ means, const double* __restrict__ scales,
           const double* __restrict__ weights, const int* __restrict__ held_rows,
           uint16_t* estimates, const float* __restrict__ gains, const int* __restrict__ column_at,
           const int* __restrict__ slot_of, double* residuals, const int* __restrict__ sets,
           const double* __restrict__ lambdas, const double* __restrict__ responses,
           const int* __restrict__ stops, int* solved, double* penalties, int* passes, int* counts,
           int* columns, double* signs, double* coefficients, double* factors, double* held_out,
           double* squares, double* work, double* vectors, int work_size, int predictors, int slots,
           int buckets, int width, int held, int grid_size, int capacity, int64_t factor_size,
           double shortlist_share, double tolerance, double drift, double smallest_pivot,
           int pass_limit) {
  DYNAMIC_SHARED(uint8_t, shared);
  Scratch scratch(shared);
  const int64_t own = pending[blockIdx.x], set = sets[own];
  Path path{columns + own * capacity,
            signs + own * capacity,
            coefficients + own * capacity,
            factors + own * factor_size,
            scratch.take(work, work_size),
            capacity,
            smallest_pivot,
            counts[own],
            penalties[own],
            false};
  double* zeros = scratch.take(vectors, width);
  int* listed = reinterpret_cast<int*>(path.work + 3 * capacity);
  float* scores = reinterpret_cast<float*>(listed + buckets);
  // All threads use the same pointers, which would fill their registers.
  __shared__ Design design;
  __shared__ Screen screen;
  if (threadIdx.x == 0) {
    design = {dense,
              dense_index,
              starts,
              rows,
              values,
              means + set * predictors,
              scales + set * predictors,
              weights + set * width,
              width};
    screen = {estimates + int64_t(blockIdx.x) * slots,
              gains + set * slots,
              column_at,
              slot_of,
              slots,
              buckets};
  }
  const double* response = responses + own * width;
  residuals += own * width;
  lambdas += own * grid_size;
  for (int row = threadIdx.x; row < width; row += blockDim.x) zeros[row] = 0;
  __syncthreads();

  int step = solved[own], pass = passes[own] + 1;
  bool violated;
  const int count = shortlist(design, screen, path, residuals, shortlist_share * path.penalty,
                              path.penalty + tolerance, listed, scores, violated);
  while (step < stops[own] && !path.failed) {
    double* kept = held_out + (own * grid_size + step) * held;
    const bool unset = lambdas[step] == lambdas[max(step - 1, 0)];  // No move sets `kept`.
    bool changed = lower_lambda(path, lambdas[step]);
    for (int turn = 0; turn < pass_limit && !path.failed; ++turn) {
      if (changed || unset) {
        update_residuals(design, path, response, zeros, residuals, held_rows + set * held, held,
                         kept);
      }
      if (!(changed || violated) ||
          !enter_violators(design, path, response, residuals, path.penalty + tolerance, listed,
                           count, scores, zeros)) {
        break;
      }
      changed = true;
    }
    if (changed) break;  // All columns must be screened again.
    path.failed = has_drifted(design, path, residuals, drift);
    double sum = 0;
    for (int index = threadIdx.x; index < held; index += blockDim.x)
      sum += kept[index] * kept[index];
    sum = block_reduce(sum, Sum());
    if (threadIdx.x == 0) squares[own * grid_size + step] = sum;
    ++step;
    pass = 0;
  }
  if (threadIdx.x == 0) {
    solved[own] = step;
    penalties[own] = path.penalty;
    counts[own] = path.count;
    passes[own] = path.failed ? pass_limit : pass;
  }
}
