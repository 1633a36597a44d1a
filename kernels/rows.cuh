// Arrays (groups, items, WARP) with a lane for each permutation of a group. Which genes, pairs and
// pathways exist is the same in every permutation, so a warp reads whole rows and never diverges.
#pragma once

#include "common.cuh"

// One permutation's values, by item.
template <typename T>
class Column {
 public:
  __device__ Column(T* rows, int64_t items, int64_t group, int lane)
      : first_(rows + group * items * WARP + lane) {}

  // This lane's, in a grid whose y is the group.
  __device__ Column(T* rows, int64_t items) : Column(rows, items, blockIdx.y, lane_index()) {}

  __device__ T& operator[](int item) const { return first_[int64_t(item) * WARP]; }

 private:
  T* first_;
};

// The item of a warp, in a grid whose x runs over items.
__device__ inline int warp_item() { return blockIdx.x * warp_count() + warp_index(); }
