// Mutation factors, interaction factors and the scores made of them, as rows.
#include "rows.cuh"
#include "scratch.cuh"

// A warp for each gene. `by_gene`, `tumour` and `per_kilobase` are in order of gene, then tumour.
// `hit` gets the gene's tumours with a non-synonymous mutation. `harmed` (groups, mutations) gets
// those as a bit for each lane, at the gene's last mutation in each tumour, and 0 elsewhere.
extern "C" __global__ void __launch_bounds__(256)
    mutation_factors(const double* __restrict__ impact, const int* __restrict__ gene_start,
                     const int* __restrict__ by_gene, const int* __restrict__ tumour,
                     const double* __restrict__ per_kilobase, int genes, int tumours,
                     double* __restrict__ factor, int* __restrict__ hit,
                     uint32_t* __restrict__ harmed) {
  const int gene = warp_item(), mutations = gene_start[genes];
  if (gene >= genes) return;
  const Column<const double> shuffled(impact, mutations);
  harmed += int64_t(blockIdx.y) * mutations;
  const int start = gene_start[gene], end = gene_start[gene + 1];
  double sum = 0;
  int harmful = 0, tumours_hit = 0;
  bool in_tumour = false;
  for (int index = start; index < end; ++index) {
    const double label = shuffled[by_gene[index]];
    sum += max(label, 0.0) * per_kilobase[index];
    harmful += label >= 0;
    in_tumour |= label >= 0;
    const bool counts = in_tumour && (index + 1 == end || tumour[index + 1] != tumour[index]);
    const uint32_t lanes = __ballot_sync(ALL_LANES, counts);
    if (lane_index() == 0) harmed[index] = lanes;
    tumours_hit += counts;
    in_tumour &= !counts;
  }
  Column<double>(factor, genes)[gene] =
      sum * (harmful / (double(tumours) * max(end - start - harmful, 1)));
  Column<int>(hit, genes)[gene] = tumours_hit;
}

// The interaction distances that pass, for one gene.
struct Neighbours {
  double limit, total = 0, count = 0;

  __device__ void add(double gap, double genes) {
    if (gap <= limit) total += genes * gap, count += genes;  // False for 0 / 0 too.
  }
};

// Another node of the graph, with 32 of its mutations, a lane each.
struct Other {
  int steps, hits, start, end, tumour;
  uint32_t harmed;
};

// In how many of the warp's 32 tumours this lane's bit is set. Few have any set.
__device__ inline int count_lane(uint32_t lanes) {
  int count = 0;
  for (uint32_t left = __ballot_sync(ALL_LANES, lanes != 0); left; left &= left - 1) {
    count += __shfl_sync(ALL_LANES, lanes, __ffs(left) - 1) >> lane_index() & 1;
  }
  return count;
}

// A block for each node and group, whose warps share out the graph's other nodes.
extern "C" __global__ void __launch_bounds__(256, 3)
    interaction_factors(const int* __restrict__ hit, const uint32_t* __restrict__ harmed,
                        const int* __restrict__ gene_start, const int* __restrict__ tumour,
                        const int* __restrict__ node_gene, const int* __restrict__ node_pathway,
                        const int* __restrict__ node_start,
                        const int64_t* __restrict__ distance_start,
                        const uint8_t* __restrict__ distance, const int* __restrict__ unlisted_at,
                        int distances, int nodes, int genes, int tumours, double limit,
                        uint32_t* own_scratch, double* __restrict__ interaction) {
  DYNAMIC_SHARED(uint8_t, shared);
  __shared__ double of_warp[2][256];
  const int node = blockIdx.x % nodes, group = blockIdx.x / nodes, gene = node_gene[node];
  const Column<const int> tumours_hit(hit, genes, group, lane_index());
  harmed += int64_t(group) * gene_start[genes];
  uint32_t* own_lanes = Scratch(shared).take(own_scratch, tumours);
  for (int index = threadIdx.x; index < tumours; index += blockDim.x) own_lanes[index] = 0;
  __syncthreads();
  const int start = gene_start[gene], end = gene_start[gene + 1];
  for (int index = start + threadIdx.x; index < end; index += blockDim.x) {
    if (harmed[index]) own_lanes[tumour[index]] = harmed[index];
  }
  __syncthreads();

  const int pathway = node_pathway[node], own = tumours_hit[gene];
  const int base = node_start[pathway], size = node_start[pathway + 1] - base;
  distance += distance_start[pathway] + int64_t(node - base) * size;
  Neighbours neighbours = {limit};
  for (int first = warp_index(); first < size; first += blockDim.x) {
    const int other = first + lane_index() * warp_count();
    const int steps = other < size ? distance[other] : 0;
    const int its_gene = steps ? node_gene[base + other] : 0;
    const int its_start = gene_start[its_gene], its_end = gene_start[its_gene + 1];
    const double reach = limit * (double(tumours) + end - start + its_end - its_start);
    const bool near = steps && double(steps) * tumours <= reach;
    const auto load = [&](uint32_t left) {
      const auto theirs = [&](int value) { return __shfl_sync(ALL_LANES, value, __ffs(left) - 1); };
      Other next = {theirs(steps), tumours_hit[theirs(its_gene)], theirs(its_start),
                    theirs(its_end)};
      const int index = next.start + lane_index();
      if (index < next.end) next.tumour = tumour[index], next.harmed = harmed[index];
      return next;
    };
    uint32_t left = __ballot_sync(ALL_LANES, near);
    if (!left) continue;
    for (Other next = load(left); left;) {
      const Other now = next;
      if (left &= left - 1) next = load(left);  // On its way while this one is worked on.
      int both = count_lane(now.harmed & own_lanes[now.tumour]);
      for (int from = now.start + WARP; from < now.end; from += WARP) {
        const int index = from + lane_index();
        both += count_lane(index < now.end ? harmed[index] & own_lanes[tumour[index]] : 0);
      }
      const double either = own + now.hits - both, one = own + now.hits - 2 * both;
      const double scale = double(now.steps) * tumours;
      if (one > 0) neighbours.add(scale * either / (one * (either + tumours)), 1);
    }
  }
  of_warp[0][threadIdx.x] = neighbours.total, of_warp[1][threadIdx.x] = neighbours.count;
  __syncthreads();
  if (warp_index()) return;
  for (int thread = threadIdx.x + WARP; thread < blockDim.x; thread += WARP) {
    neighbours.total += of_warp[0][thread], neighbours.count += of_warp[1][thread];
  }
  const double one_step = tumours / double(own + tumours);
  unlisted_at += int64_t(node) * distances;
#pragma unroll 5
  for (int index = 0; index < distances; ++index) {
    neighbours.add((index + 1) * one_step, own ? unlisted_at[index] : 0);
  }
  Column<double>(interaction, nodes, group, lane_index())[node] =
      neighbours.count ? exp(-neighbours.total / neighbours.count) : 0;
}
