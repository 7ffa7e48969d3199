// Moves particles, in a shuffled order, through a wind field that a texture holds.
struct Swarm {
  float4* positions;
  const int* order;
  int count;
};

struct Step {
  float seconds;
  float3 gravity;
};

__global__ void advance(Swarm swarm, Step step, cudaTextureObject_t wind) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= swarm.count) return;
  float4 p = swarm.positions[swarm.order[i]];
  const float2 push = tex2D<float2>(wind, p.x, p.y);
  p.x += step.seconds * (push.x + step.gravity.x) / p.w;
  p.y += step.seconds * (push.y + step.gravity.y) / p.w;
  p.z += step.seconds * step.gravity.z * expf(-p.z);
  swarm.positions[swarm.order[i]] = p;
}
