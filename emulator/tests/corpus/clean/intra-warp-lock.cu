#include <cuda_runtime.h>
#include <cstdio>

const int THREADS = 32;

struct Queue {
  int lock, length, items[THREADS];
};

__global__ void enqueue(Queue* queue) {
  while (atomicCAS(&queue->lock, 0, 1) != 0) {
  }
  __threadfence();
  int slot = queue->length;
  queue->items[slot] = threadIdx.x;
  queue->length = slot + 1;
  __threadfence();
  atomicExch(&queue->lock, 0);
}

int main() {
  Queue queue = {}, *d_queue;
  cudaMalloc(&d_queue, sizeof(Queue));
  cudaMemset(d_queue, 0, sizeof(Queue));
  enqueue<<<1, THREADS>>>(d_queue);
  cudaMemcpy(&queue, d_queue, sizeof(Queue), cudaMemcpyDeviceToHost);
  cudaFree(d_queue);
  unsigned seen = 0;
  for (int i = 0; i < THREADS; i++) seen |= 1u << (queue.items[i] & 31);
  bool good = queue.length == THREADS && seen == 0xffffffffu;
  puts(good ? "ok" : "wrong");
  return good ? 0 : 1;
}
