// What the worker links to, but needs only for textures and native plugins. Their arguments are
// ignored, so they are defined without cuda.h.
#define CUTUNE_UNSUPPORTED(name) \
  extern "C" int name() { return 801; /* CUDA_ERROR_NOT_SUPPORTED */ }

CUTUNE_UNSUPPORTED(cuArray3DCreate_v2)
CUTUNE_UNSUPPORTED(cuArrayDestroy)
CUTUNE_UNSUPPORTED(cuCtxGetCurrent)
CUTUNE_UNSUPPORTED(cuCtxRecordEvent)
CUTUNE_UNSUPPORTED(cuMemcpy3DAsync_v2)
CUTUNE_UNSUPPORTED(cuTexObjectCreate)
CUTUNE_UNSUPPORTED(cuTexObjectDestroy)
