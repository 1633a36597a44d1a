// Cox's risk sets, and shuffles within strata. A thread takes a column of (tumours, columns)
// matrices, so a warp reads neighbouring words and never diverges.
#include "philox.cuh"

// Weighted sums of 1, two terms and their product.
struct Moments {
  double weight = 0, a = 0, b = 0, ab = 0;

  __device__ void add(const Moments& other, double share) {
    weight += share * other.weight, a += share * other.a;
    b += share * other.b, ab += share * other.ab;
  }
};

// blockIdx.y is a pair of terms, so any number of covariates fits in registers.
// log_totals: (models,); means: (terms, models); covariances: (terms, terms, models).
extern "C" __global__ void __launch_bounds__(64)
    risk_sets(const double* __restrict__ weights, const double* __restrict__ features,
              const double* __restrict__ covariates, const int* __restrict__ tied,
              const int* __restrict__ stratum, int tumours, int models, int terms,
              double* __restrict__ log_totals, double* __restrict__ means,
              double* __restrict__ covariances) {
  const int model = blockIdx.x * blockDim.x + threadIdx.x;
  const int64_t first = blockIdx.y / terms, second = blockIdx.y % terms;
  if (model >= models || second > first) return;
  Moments at_risk, leaving;
  double log_total = 0, mean = 0, covariance = 0;
  int waiting = 0;
  for (int64_t tumour = 0; tumour < tumours; ++tumour) {
    if (tumour && stratum[tumour] != stratum[tumour - 1]) at_risk = Moments();
    const int64_t cell = tumour * models + model;
    const double a = first ? covariates[tumour * (terms - 1) + first - 1] : features[cell];
    const double b = second ? covariates[tumour * (terms - 1) + second - 1] : features[cell];
    if (!tied[tumour]) {
      at_risk.add({1, a, b, a * b}, weights[cell]);
      continue;
    }
    leaving.add({1, a, b, a * b}, weights[cell]);
    if (++waiting < tied[tumour]) continue;
    for (int event = 0; event < waiting; ++event) {  // Efron: they join in equal parts.
      at_risk.add(leaving, 1.0 / waiting);
      const double unit = 1 / at_risk.weight;
      if (first == 0) log_total += log(at_risk.weight);
      mean += at_risk.a * unit;
      covariance += at_risk.ab * unit - (at_risk.a * unit) * (at_risk.b * unit);
    }
    leaving = Moments(), waiting = 0;
  }
  if (first == 0) log_totals[model] = log_total;
  if (second == 0) means[first * models + model] = mean;
  covariances[(first * terms + second) * models + model] = covariance;
  covariances[(second * terms + first) * models + model] = covariance;
}

// source: (tumours, permutations).
extern "C" __global__ void __launch_bounds__(64)
    shuffle(const int* __restrict__ stratum_start, int tumours, uint64_t key, uint64_t first,
            int permutations, int* __restrict__ source) {
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= permutations) return;
  source += index;
  for (int block = 0; 4 * block < tumours; ++block) {
    const RandomBlock random = philox(key, first + index, block);
#pragma unroll
    for (int word = 0; word < 4; ++word) {
      const int64_t tumour = 4 * block + word;
      if (tumour >= tumours) break;
      const int start = stratum_start[tumour];
      const int64_t other = start + below(random.word[word], tumour - start + 1);
      if (other != tumour) source[tumour * permutations] = source[other * permutations];
      source[other * permutations] = tumour;
    }
  }
}
