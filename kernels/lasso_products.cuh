// Exact products of a design's columns, with residuals and with each other. Unless it says
// otherwise, a function is called by the whole block and ends on a barrier.
#pragma once
#include "lasso_active_set.cuh"

// Sums of sparse columns are kept in fixed point, where atomics add up the same in any order.
constexpr double FIXED_POINT = 0x1p46;

struct __align__(16) Pair {
  double first, second;
};

// The predictors as one training set sees them.
struct Design {
  const double* dense;
  const int* dense_index;
  const int64_t* starts;
  const int* rows;
  const double* values;
  const double* means;
  const double* scales;
  const double* weights;
  int width;

  __device__ const double* dense_column(int index) const { return dense + int64_t(index) * width; }
  // Lanes that share a sparse column, whose length goes with the number of tumours.
  __device__ int team() const { return width <= 2048 ? 4 : 16; }
};

// A column's product, as it is stored, with `vector`. One warp calls it.
__device__ inline double warp_dot(const Design& design, int column, int dense_index,
                                  const double* vector) {
  double sum = 0;
  if (dense_index >= 0) {
    const Pair* own = reinterpret_cast<const Pair*>(design.dense_column(dense_index));
#pragma unroll 4
    for (int pair = lane_index(); pair < design.width / 2; pair += WARP) {
      const Pair left = own[pair], right = reinterpret_cast<const Pair*>(vector)[pair];
      sum += left.first * right.first + left.second * right.second;
    }
  } else {
    const int64_t end = design.starts[column + 1];
    for (int64_t entry = design.starts[column] + lane_index(); entry < end; entry += WARP) {
      sum += design.values[entry] * vector[design.rows[entry]];
    }
  }
  return warp_reduce(sum, Sum());
}

// One thread calls `use(place, column, product)` for each of `columns` and its product with
// `vector`. If that is zero wherever the sparse column `within` is, only those rows of a dense
// column are read; -1 is for none.
template <typename Use>
__device__ inline void for_products(const Design& design, const int* columns, int count,
                                    const double* vector, int within, Use use) {
  const int team = design.team(), member = threadIdx.x % team;
  for (int first = 0; first < count; first += blockDim.x / team) {
    const int place = first + threadIdx.x / team, column = columns[min(place, count - 1)];
    const int index = design.dense_index[column], listed = index < 0 ? column : within;
    const bool taken = place < count && listed >= 0;
    double sum = 0;
    if (taken) {
      const int64_t start = design.starts[listed];
      const int length = int(design.starts[listed + 1] - start);
      const double* values = index < 0 ? design.values + start : design.dense_column(index);
#pragma unroll 4
      for (int entry = member; entry < length; entry += team) {
        const int row = design.rows[start + entry];
        sum += values[index < 0 ? entry : row] * vector[row];
      }
    }
    sum = team_sum(sum, team);
    if (taken && member == 0) use(place, column, sum);
  }
  for (int first = 0; first < count && within < 0; first += blockDim.x) {
    const int place = first + lane_index() * warp_count() + warp_index();
    const int column = place < count ? columns[place] : -1;
    const int index = column >= 0 ? design.dense_index[column] : -1;
    double own = 0;
    for (uint32_t left = __ballot_sync(ALL_LANES, index >= 0); left; left &= left - 1) {
      const int lane = __ffs(left) - 1;
      const double sum = warp_dot(design, 0, __shfl_sync(ALL_LANES, index, lane), vector);
      if (lane == lane_index()) own = sum;
    }
    if (index >= 0) use(place, column, own);
  }
  __syncthreads();
}

// Shares out a column's stored entries, as `use(row, value)`. There is no barrier.
template <typename Use>
__device__ inline void for_entries(const Design& design, int column, Use use) {
  if (const int index = design.dense_index[column]; index >= 0) {
    const double* values = design.dense_column(index);
    for (int row = threadIdx.x; row < design.width; row += blockDim.x) use(row, values[row]);
  }
  const int64_t end = design.starts[column + 1];
  for (int64_t entry = design.starts[column] + threadIdx.x; entry < end; entry += blockDim.x) {
    use(design.rows[entry], design.values[entry]);
  }
}

// A column's gradient and `variance`, from no residuals. Its products with the active ones are
// left in the path. `zeros` is borrowed, and left as it was.
__device__ inline double describe_entry(const Design& design, const Path& path, int column,
                                        const double* response, double* zeros, double& variance) {
  const double mean = design.means[column], scale = design.scales[column];
  double squares = 0, gradient = 0;
  for_entries(design, column, [&](int row, double value) {
    const double weighted = zeros[row] = value * design.weights[row];
    squares += weighted * value;
    gradient += weighted * response[row] * scale;
  });
  variance = (block_reduce(squares, Sum()) - mean * mean) * scale * scale;
  const int within = design.dense_index[column] < 0 ? column : -1;
  for_products(
      design, path.columns, path.count, zeros, within, [&](int place, int other, double sum) {
        const double product = (sum - mean * design.means[other]) * scale * design.scales[other];
        path.products()[place] = product;
        gradient -= product * path.coefficients[place];
      });
  for_entries(design, column, [&](int row, double) { zeros[row] = 0; });
  return block_reduce(gradient, Sum());
}

// Adds the sparse active columns into `sums`, and lists the slopes and indices of the dense ones.
// Returns how many those are.
__device__ inline int split_fit(const Design& design, const Path& path, double* sums,
                                double* slopes, int* indices, double& intercept) {
  const int team = design.team();
  for (int place = threadIdx.x / team; place < path.count; place += blockDim.x / team) {
    const int column = path.columns[place];
    const double slope = path.coefficients[place] * design.scales[column] * FIXED_POINT;
    const int64_t end = design.starts[column + 1];
    for (int64_t entry = design.starts[column] + threadIdx.x % team; entry < end; entry += team) {
      atomicAdd(reinterpret_cast<uint64_t*>(sums) + design.rows[entry],
                uint64_t(llrint(slope * design.values[entry])));
    }
  }
  int listed = 0;
  double own = 0;
  for (int first = 0; first < path.count; first += blockDim.x) {
    const int place = first + threadIdx.x, column = path.columns[min(place, path.count - 1)];
    const int index = place < path.count ? design.dense_index[column] : -1;
    const double slope = place < path.count ? path.coefficients[place] * design.scales[column] : 0;
    own -= slope * design.means[column];
    int found;
    const int at = listed + block_exclusive_sum(int(index >= 0), found);
    if (index >= 0) {
      slopes[at] = slope;
      indices[at] = index;
    }
    listed += found;
  }
  intercept = block_reduce(own, Sum());
  return listed;
}

// Sets the weighted `residuals`, and in `held_out` the plain ones of the `held` tumours of
// `held_rows`. `zeros` is borrowed.
__device__ inline void update_residuals(const Design& design, const Path& path,
                                        const double* response, double* zeros, double* residuals,
                                        const int* held_rows, int held, double* held_out) {
  double *slopes = path.products(), intercept;
  int* indices = reinterpret_cast<int*>(path.spare());
  const int listed = split_fit(design, path, zeros, slopes, indices, intercept);
  for (int row = 2 * threadIdx.x; row < design.width; row += 2 * blockDim.x) {
    const int64_t* sparse = reinterpret_cast<const int64_t*>(zeros) + row;
    double first = response[row] - intercept - sparse[0] / FIXED_POINT;
    double second = response[row + 1] - intercept - sparse[1] / FIXED_POINT;
#pragma unroll 8
    for (int place = 0; place < listed; ++place) {
      const Pair values = *reinterpret_cast<const Pair*>(design.dense_column(indices[place]) + row);
      first -= slopes[place] * values.first;
      second -= slopes[place] * values.second;
    }
    residuals[row] = first;
    residuals[row + 1] = second;
  }
  __syncthreads();
  for (int index = threadIdx.x; index < held; index += blockDim.x) {
    held_out[index] = held_rows[index] >= 0 ? residuals[held_rows[index]] : 0;
  }
  __syncthreads();
  for (int row = threadIdx.x; row < design.width; row += blockDim.x) {
    residuals[row] *= design.weights[row];
    zeros[row] = 0;
  }
  __syncthreads();
}
