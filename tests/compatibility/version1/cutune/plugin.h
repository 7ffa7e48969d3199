/* The interface of a native cutune plugin: a shared library that exports cutune_get_plugin.
 *
 * cutune calls setup, then any number of times: configure, reset, and one or more enqueue. It ends
 * with teardown, unless the process is killed first, as after a crash, a failed baseline or Ctrl-C.
 * After teardown it may start over, at the same size or another. All calls come from one thread,
 * with the GPU's primary context current.
 * A function that returns text returns NULL for success, or else a message that stays valid until
 * the next call. So do the lists that it gives out. */
#ifndef CUTUNE_PLUGIN_H
#define CUTUNE_PLUGIN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define CUTUNE_ABI_VERSION 1

struct CUstream_st; /* cudaStream_t and CUstream point to this. */
struct CUfunc_st;   /* cudaFunction_t and CUfunction point to this. */

/* A variable or a parameter. Numbers are written as C reads them. */
typedef struct CutuneValue {
  const char* name;
  const char* text;
} CutuneValue;

/* A result of a run, in device or host memory. cutune overwrites it with garbage before reset. */
typedef struct CutuneOutput {
  const char* name;
  void* data;
  size_t count;
  const char* type; /* "float", "double", "int32", "uint64", "half", "float4", ... */
  /* A value may differ by absolute + relative * |expected|. With both 0, cutune chooses. */
  double relative;
  double absolute;
} CutuneOutput;

/* A launch that a run makes, so that its limits and occupancy are known before it is made. */
typedef struct CutuneKernel {
  struct CUfunc_st* function; /* From cudaGetFuncBySymbol. */
  unsigned grid[3];
  unsigned block[3];
  size_t shared_bytes;
} CutuneKernel;

typedef struct CutunePlugin {
  unsigned abi_version; /* CUTUNE_ABI_VERSION */

  /* JSON, as in a job file: "description", "variables", "parameters", "constraints", "threads",
   * "baseline", "reference" (with "parameters"), "bytes", "flops" and "max_launch_ms". */
  const char* declaration;

  /* Allocates and fills the inputs. The values are the variables and the device's limits. */
  const char* (*setup)(const CutuneValue* values, size_t count, void** state);

  /* Takes on one configuration. It is not timed, but it is called before each sample. A message
   * makes the configuration illegal. */
  const char* (*configure)(void* state, const CutuneValue* parameters, size_t count);

  /* Restores whatever a run changes and the next one reads. It is not timed. */
  const char* (*reset)(void* state, struct CUstream_st* stream);

  /* Starts one run. Work on other streams must start after what `stream` holds, and be joined to
   * it before this returns. */
  const char* (*enqueue)(void* state, struct CUstream_st* stream);

  /* For the present configuration. Every configuration has the same outputs. The main kernel comes
   * first; a run that only calls a library lists none. */
  const char* (*outputs)(void* state, const CutuneOutput** list, size_t* count);
  const char* (*kernels)(void* state, const CutuneKernel** list, size_t* count);

  void (*teardown)(void* state);
} CutunePlugin;

__attribute__((visibility("default"))) const CutunePlugin* cutune_get_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
