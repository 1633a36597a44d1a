// GSVA's kernel CDF in linear time; mudpath/backends/interface/smoothing.py explains the boxes.
//
// A warp takes a gene, and each lane one term of the polynomials. The warp climbs through the
// occupied boxes with the moments of three of them in registers, so it needs no scratch memory and
// no atomics, and equal values get equal bits.
#include "common.cuh"

constexpr int NO_BOX = 0x7fffffff;

struct Gene {
  const double* coordinates;
  int tumours, sources;
  double horner[8];  // Of this lane's inner polynomial.

  __device__ double term(double t) const {
    double inner = horner[0];
#pragma unroll
    for (int power = 1; power < 8; ++power) inner = inner * t + horner[power];
    for (int doubling = 0; doubling < 3; ++doubling) t = 2 * t * t - 1;
    const int degree = lane_index() / 8;
    return inner * (degree == 0   ? 1
                    : degree == 1 ? t
                    : degree == 2 ? 2 * t * t - 1
                                  : (4 * t * t - 3) * t);
  }

  // Calls visit(tumour, this lane's term) on all lanes for each value in `box`, and returns the
  // next occupied box.
  template <typename Visit>
  __device__ int for_each_in(int box, Visit visit) const {
    int next = NO_BOX;
    for (int first = 0; first < tumours; first += WARP) {
      const int mine = first + lane_index();
      const double coordinate = mine < tumours ? coordinates[mine] : -1.0;
      const int its_box = int(coordinate);
      if (its_box > box) next = min(next, its_box);
      for (uint32_t left = __ballot_sync(ALL_LANES, its_box == box); left; left &= left - 1) {
        const int lane = __ffs(left) - 1;
        visit(first + lane, term(__shfl_sync(ALL_LANES, 2 * (coordinate - box) - 1, lane)));
      }
    }
    return warp_reduce(next, Min());
  }
};

struct Box {
  int index, next, count;
  double moment;  // The sum of this lane's term over the box's values.
};

__device__ Box gather(const Gene& gene, int index) {
  Box box{index, NO_BOX, 0, 0};
  if (index == NO_BOX) return box;
  box.next = gene.for_each_in(index, [&](int tumour, double term) {
    if (tumour >= gene.sources) return;
    box.moment += term;
    ++box.count;
  });
  return box;
}

// What a box's values add to this lane's coefficient.
__device__ double transfer(const Box& source, const double* matrix) {
  double sum = 0;
#pragma unroll 8
  for (int term = 0; term < WARP; ++term) {
    sum += __shfl_sync(ALL_LANES, source.moment, term) * matrix[term * WARP + lane_index()];
  }
  return sum;
}

// coordinates: (genes, tumours), of which the first `sources` columns make the distribution;
// levels: its columns from `first` on; horner: (8, 8); transfers: (tabulated, 3, 32, 32).
extern "C" __global__ void __launch_bounds__(128, 6)
    smoothed_levels(const double* __restrict__ coordinates, int genes, int tumours, int sources,
                    int first, const double* __restrict__ horner,
                    const double* __restrict__ transfers, int tabulated, double scale,
                    int64_t* __restrict__ levels) {
  const int64_t row = int64_t(blockIdx.x) * warp_count() + warp_index();
  if (row >= genes) return;
  levels += row * (tumours - first);
  Gene gene{coordinates + row * tumours, tumours, sources};
#pragma unroll
  for (int power = 0; power < 8; ++power) gene.horner[power] = horner[8 * power + lane_index() % 8];
  constexpr int MATRIX = WARP * WARP;
  Box below = gather(gene, 0);  // Always empty.
  Box box = gather(gene, below.next);
  int lower_values = 0;
  while (box.index != NO_BOX) {
    const Box above = gather(gene, box.next);
    const double* matrices = transfers + (min(box.index, tabulated) - 1) * 3 * MATRIX;
    const bool adjoins = below.index == box.index - 1;
    const int far_below = lower_values - (adjoins ? below.count : 0);
    double coefficient = transfer(box, matrices + MATRIX);
    if (adjoins) coefficient += transfer(below, matrices);
    if (above.index == box.index + 1) coefficient += transfer(above, matrices + 2 * MATRIX);
    gene.for_each_in(box.index, [&](int tumour, double term) {
      if (tumour < first) return;
      const double value = far_below + warp_reduce(coefficient * term, Sum());
      if (lane_index() == 0) levels[tumour - first] = int64_t(value * scale + 0.5);
    });
    lower_values += box.count;
    below = box;
    box = above;
  }
}
