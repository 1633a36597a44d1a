// Lasso paths over few predictors, followed on their training set's Gram matrix: a block a path.
// Neighbouring blocks share a training set, so its 16-bit matrix is read from the L2 cache.
#include "lasso_active_set.cuh"

// Sets every column's gradient, roughly. Returns the coefficients' 1-norm.
__device__ inline double scan(const Path& path, const int16_t* coarse, double quantum,
                              const double* starts, int stride, float* gradients) {
  float* weights = reinterpret_cast<float*>(path.spare());
  double norm = 0;
  for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
    weights[place] = float(quantum * path.coefficients[place]);
    norm += fabs(path.coefficients[place]);
  }
  norm = block_reduce(norm, Sum());
  for (int first = 4 * threadIdx.x; first < stride; first += 4 * blockDim.x) {
    float sums[4] = {0, 0, 0, 0};
#pragma unroll 8
    for (int place = 0; place < path.count; ++place) {
      const int16_t* row = coarse + int64_t(path.columns[place]) * stride;
      const uint64_t four = *reinterpret_cast<const uint64_t*>(row + first);
#pragma unroll
      for (int next = 0; next < 4; ++next)
        sums[next] += weights[place] * int16_t(four >> 16 * next);
    }
#pragma unroll
    for (int next = 0; next < 4; ++next) {
      gradients[first + next] = float(starts[first + next]) - sums[next];
    }
  }
  __syncthreads();
  return norm;
}

// One column's gradient. Its products with the active columns are left in the path.
__device__ inline double exact_gradient(const Path& path, const double* gram_row, double start) {
  double fitted = 0;
  for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
    path.products()[place] = gram_row[path.columns[place]];
    fitted += path.products()[place] * path.coefficients[place];
  }
  return start - block_reduce(fitted, Sum());
}

// Writes the held-out residuals, and returns their sum of squares.
__device__ inline double hold_out(const Path& path, const double* held_columns, const int* rows,
                                  int held, const double* response, double* residuals) {
  double squares = 0;
  for (int index = threadIdx.x; index < held; index += blockDim.x) {
    double residual = rows[index] >= 0 ? response[rows[index]] : 0;
#pragma unroll 8
    for (int place = 0; place < path.count; ++place) {
      residual -=
          path.coefficients[place] * held_columns[int64_t(path.columns[place]) * held + index];
    }
    residuals[index] = residual;
    squares += residual * residual;
  }
  return block_reduce(squares, Sum());
}

// Each block needs `work_size` doubles of `work`, 3 capacity + stride / 2. `stride` is the padded
// number of predictors.
extern "C" __global__ void __launch_bounds__(128, 4)
    follow(const int* __restrict__ pending, const double* __restrict__ exact,
           const int16_t* __restrict__ coarse, const double* __restrict__ held_columns,
           const int* __restrict__ held_rows, const double* __restrict__ starts,
           const int* __restrict__ sets, const double* __restrict__ lambdas,
           const double* __restrict__ responses, const int* __restrict__ stops, int* solved,
           double* penalties, int* passes, int* counts, int* columns, double* signs,
           double* coefficients, double* factors, double* held_out, double* squares, double* work,
           int work_size, int predictors, int stride, int width, int held, int grid_size,
           int capacity, int64_t factor_size, double quantum, double tolerance, double drift,
           double smallest_pivot, int pass_limit) {
  DYNAMIC_SHARED(uint8_t, shared);
  const int64_t own = pending[blockIdx.x], first_row = int64_t(sets[own]) * predictors;
  Path path{columns + own * capacity,
            signs + own * capacity,
            coefficients + own * capacity,
            factors + own * factor_size,
            Scratch(shared).take(work, work_size),
            capacity,
            smallest_pivot,
            counts[own],
            penalties[own],
            false};
  float* gradients = reinterpret_cast<float*>(path.work + 3 * capacity);
  starts += own * stride;
  int step = solved[own], pass = 0;
  while (step < stops[own] && !path.failed) {
    lower_lambda(path, lambdas[own * grid_size + step]);
    const double norm = scan(path, coarse + first_row * stride, quantum, starts, stride, gradients);
    const double slack = quantum * norm + drift;
    bool drifted = false;
    for (int place = threadIdx.x; place < path.count; place += blockDim.x) {
      float& gradient = gradients[path.columns[place]];
      drifted |= !(fabs(gradient - path.penalty * path.signs[place]) <= slack);
      gradient = not_a_candidate();
    }
    path.failed = __syncthreads_or(drifted) || ++pass == pass_limit;
    bool optimal = true;
    for (int column; !path.failed &&
                     (column = take_largest(gradients, predictors, path.penalty - slack)) >= 0;) {
      const double* gram_row = exact + (first_row + column) * predictors;
      const double gradient = exact_gradient(path, gram_row, starts[column]);
      if (fabs(gradient) > path.penalty + tolerance) {
        enter(path, column, gram_row[column], gradient);
        optimal = false;
      }
    }
    if (optimal) {
      const int64_t cell = own * grid_size + step++;
      const double sum =
          hold_out(path, held_columns + first_row * held, held_rows + sets[own] * held, held,
                   responses + own * width, held_out + cell * held);
      if (threadIdx.x == 0) squares[cell] = sum;
      pass = 0;
    }
  }
  if (threadIdx.x == 0) {
    solved[own] = step;
    penalties[own] = path.penalty;
    counts[own] = path.count;
    passes[own] = path.failed ? pass_limit : 0;
  }
}
