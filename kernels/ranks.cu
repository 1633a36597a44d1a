// Ranks from sorted orders. Matrices are (rows, width), and a thread takes a cell.
#include "common.cuh"

// Each column's position in its row's `order`.
extern "C" __global__ void __launch_bounds__(256)
    positions(const int64_t* __restrict__ order, int64_t cells, int width,
              int32_t* __restrict__ position) {
  const int64_t cell = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  const int place = cell % width;
  position[cell - place + order[cell]] = place;
}

// The first place in [low, high) of a descending order at which `passed` holds, else `high`.
template <typename Test>
__device__ int first_place(const double* row, const int64_t* order, int low, int high,
                           Test passed) {
  while (low < high) {
    const int middle = low + (high - low) / 2;
    if (passed(row[order[middle]])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

// For each value, how many in its row are no larger, and how many are smaller.
extern "C" __global__ void __launch_bounds__(256)
    count_lower(const double* __restrict__ values, const int64_t* __restrict__ descending,
                int64_t cells, int width, int32_t* __restrict__ at_or_below,
                int32_t* __restrict__ below) {
  const int64_t cell = int64_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (cell >= cells) return;
  const int place = cell % width;
  const double* row = values + (cell - place);
  const int64_t* order = descending + (cell - place);
  const double value = row[order[place]];
  int first = place, end = place + 1;  // Of the run of equal values; most are alone.
  if (first > 0 && row[order[first - 1]] == value) {
    first = first_place(row, order, 0, first, [=](double other) { return other <= value; });
  }
  if (end < width && row[order[end]] == value) {
    end = first_place(row, order, end, width, [=](double other) { return other < value; });
  }
  at_or_below[cell - place + order[place]] = width - first;
  below[cell - place + order[place]] = width - end;
}
