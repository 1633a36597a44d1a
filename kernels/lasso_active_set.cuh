// One lasso path's active set, worked on by a whole block. Every function is called by all threads
// with the same arguments, returns the same to all, and ends on a barrier.
// mudpath/backends/interface/lasso.py describes the arrays and gives the limits.
#pragma once
#include "common.cuh"
#include "scratch.cuh"

constexpr int TEAM = 8;  // Lanes that share a dot product: rows are short and padded to this.
constexpr int ROWS_IN_FLIGHT = 8;

struct Path {
  int* columns;
  double* signs;
  double* coefficients;
  double* factor;
  double* work;  // Three arrays of `capacity`, in shared memory if they fit.
  int capacity;
  double smallest_pivot;
  int count;
  double penalty;
  bool failed;

  __device__ double* products() const { return work; }
  __device__ double* direction() const { return work + capacity; }
  __device__ double* spare() const { return work + 2 * capacity; }
  __device__ double* row(int index) const {
    const int block = index / 8;
    return factor + int64_t(8 * (block + 1)) * (4 * block + index % 8);
  }
};

__device__ inline double team_sum(double value, int team) {
  for (int step = team / 2; step > 0; step /= 2) value += __shfl_xor_sync(ALL_LANES, value, step);
  return value;
}

// Orders by a non-negative score, and then puts the lower index first, under Max.
__device__ inline uint64_t ranked(float score, int index) {
  return uint64_t(__float_as_uint(score)) << 32 | ~uint32_t(index);
}
__device__ inline float score_of(uint64_t rank) { return __uint_as_float(uint32_t(rank >> 32)); }
__device__ inline int index_of(uint64_t rank) { return int(~uint32_t(rank)); }

// NaN, which exceeds no limit.
__device__ inline float not_a_candidate() { return __int_as_float(0x7fffffff); }

// The column of largest gradient if that exceeds `limit`, else -1. It is not offered again.
__device__ inline int take_largest(float* gradients, int count, double limit) {
  uint64_t best = 0;
  for (int column = threadIdx.x; column < count; column += blockDim.x) {
    if (fabsf(gradients[column]) > limit)
      best = max(best, ranked(fabsf(gradients[column]), column));
  }
  if (!__syncthreads_or(best != 0)) return -1;
  const int column = index_of(block_reduce(best, Max()));
  if (column % blockDim.x == threadIdx.x) gradients[column] = not_a_candidate();
  return column;
}

// direction = M'M products. Returns |M products|^2.
__device__ inline double solve(const Path& path) {
  double* dots = path.spare();
  double explained = 0;
  for (int first = 0; first < path.count; first += blockDim.x / TEAM) {
    const int index = first + threadIdx.x / TEAM, member = threadIdx.x % TEAM;
    double dot = 0;
    if (index < path.count) {
      const double* row = path.row(index);
#pragma unroll 4
      for (int place = member; place <= index; place += TEAM) {
        dot += row[place] * path.products()[place];
      }
    }
    dot = team_sum(dot, TEAM);
    if (index < path.count && member == 0) {
      dots[index] = dot;
      explained += dot * dot;
    }
  }
  explained = block_reduce(explained, Sum());
  for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
    double sum = 0;
    // From the last row up, so that a warp reads one row at a time.
#pragma unroll 8
    for (int index = path.count - 1; index >= place; --index) {
      sum += path.row(index)[place] * dots[index];
    }
    path.direction()[place] = sum;
  }
  __syncthreads();
  return explained;
}

// The rotations that gather column `leaving` of M into one row: cosines in `spare`, sines in
// `products`. Returns that row's entry in the column.
__device__ inline double plan_rotations(const Path& path, int leaving) {
  double *lengths = path.spare(), *entries = path.products();
  for (int index = leaving + threadIdx.x; index < path.count; index += blockDim.x) {
    entries[index] = path.row(index)[leaving];
  }
  __syncthreads();
  for (int index = leaving + threadIdx.x; index < path.count; index += blockDim.x) {
    double squares = 0;
    for (int above = leaving; above <= index; ++above) squares += entries[above] * entries[above];
    lengths[index] = index == leaving ? entries[index] : sqrt(squares);
  }
  __syncthreads();
  const double pivot = lengths[path.count - 1];
  for (int last = path.count - 1; last > leaving; last -= blockDim.x) {
    const int index = last - threadIdx.x;
    const double length = index > leaving ? lengths[index] : 1;
    const double cosine = index > leaving ? lengths[index - 1] / length : 0;
    __syncthreads();
    if (index > leaving) {
      lengths[index] = cosine;
      entries[index] /= length;
    }
  }
  __syncthreads();
  return pivot;
}

// Takes an active column out of M and of the direction. Returns its share of M products.
__device__ inline double leave(Path& path, int leaving) {
  const double released = path.direction()[leaving] / plan_rotations(path, leaving);
  const double *cosines = path.spare(), *sines = path.products();
  const int count = path.count--;
  // A thread owns a column. Everything moves up and left, so all read before any writes.
  for (int first = 0; first < path.count; first += blockDim.x) {
    const int place = first + threadIdx.x, source = min(place + (place >= leaving), count - 1);
    double carried = place < leaving ? path.row(leaving)[place] : 0;
    for (int top = max(leaving, first) + 1; top < count; top += ROWS_IN_FLIGHT) {
      double parts[ROWS_IN_FLIGHT];
#pragma unroll
      for (int down = 0; down < ROWS_IN_FLIGHT; ++down) {
        const int index = top + down;
        parts[down] = index < count && place < index ? path.row(index)[source] : 0;
      }
      __syncthreads();
#pragma unroll
      for (int down = 0; down < ROWS_IN_FLIGHT; ++down) {
        const int index = top + down;
        if (index < count && place < index) {
          path.row(index - 1)[place] = cosines[index] * parts[down] - sines[index] * carried;
          carried = cosines[index] * carried + sines[index] * parts[down];
        }
      }
    }
    const int column = path.columns[source];
    const double sign = path.signs[source], coefficient = path.coefficients[source];
    const double direction = path.direction()[source] - released * carried;
    __syncthreads();
    if (place < path.count) {
      path.columns[place] = column;
      path.signs[place] = sign;
      path.coefficients[place] = coefficient;
      path.direction()[place] = direction;
    }
  }
  __syncthreads();
  return released;
}

// Cuts `step` short if a coefficient reaches zero on the way. Returns its place, or -1.
__device__ inline int first_to_zero(const Path& path, double& step) {
  double own = step;
  int first = -1;
  for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
    const double fall = -path.signs[place] * path.direction()[place];
    const double room = max(path.signs[place] * path.coefficients[place], 0.0);
    if (own * fall > room) {
      own = min(own, room / fall);
      first = place;
    }
  }
  if (!__syncthreads_or(first >= 0)) return -1;
  step = block_reduce(own, Min());
  return block_reduce(own == step ? first : -1, Max());
}

// Moves the coefficients along the solution of the products until `gap` is closed; those that
// reach zero leave. The gap is a fall in lambda, which closes at rate 1, or, given an entering
// column's `variance`, its excess gradient, which closes at what the active ones leave unexplained
// of that. Returns the distance moved.
__device__ inline double slide(Path& path, double gap, double variance, double& rate) {
  const double explained = solve(path);
  rate = variance ? variance - explained : 1;
  double distance = 0;
  while (true) {
    double step = gap / max(rate, path.smallest_pivot);
    const int leaving = first_to_zero(path, step);
    for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
      path.coefficients[place] += step * path.direction()[place];
    }
    __syncthreads();
    distance += step;
    if (leaving < 0) return distance;
    gap = max(gap - step * rate, 0.0);
    const double released = leave(path, leaving);
    if (variance) rate += released * released;
  }
}

// Goes to a lower lambda, with no column entering. False if already there.
__device__ inline bool lower_lambda(Path& path, double target) {
  if (target >= path.penalty) return false;
  for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
    path.products()[place] = path.signs[place];
  }
  __syncthreads();
  double rate;
  slide(path, path.penalty - target, 0, rate);
  path.penalty = target;
  return true;
}

// Takes in a column whose gradient exceeds lambda, given its products with the active ones.
__device__ inline void enter(Path& path, int column, double variance, double gradient) {
  const double sign = gradient > 0 ? 1 : -1;
  for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
    path.products()[place] *= -sign;
  }
  __syncthreads();
  double rate;
  const double distance = slide(path, fabs(gradient) - path.penalty, variance, rate);
  if (!(rate > path.smallest_pivot) || path.count == path.capacity) {
    path.failed = true;
    return;
  }
  const double scale = sign / sqrt(rate);
  for (int place = threadIdx.x; place <= path.count; place += blockDim.x) {
    path.row(path.count)[place] = (place < path.count ? path.direction()[place] : sign) * scale;
  }
  if (threadIdx.x == 0) {
    path.columns[path.count] = column;
    path.signs[path.count] = sign;
    path.coefficients[path.count] = sign * distance;
  }
  ++path.count;
  __syncthreads();
}
