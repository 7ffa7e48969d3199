// y = A * x for a sparse matrix in CSR form, `calls` times in a row: two kernels of our own beside
// cuSPARSE's algorithms.
#include <cusparse.h>

#include <algorithm>
#include <cutune/plugin.hpp>
#include <random>

namespace {

struct Csr {
  const int* starts;
  const int* columns;
  const float* values;
  int rows;
};

__global__ void thread_for_each_row(float* y, Csr a, const float* x) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= a.rows) return;
  float sum = 0;
  for (int i = a.starts[row]; i < a.starts[row + 1]; ++i) sum += a.values[i] * x[a.columns[i]];
  y[row] = sum;
}

__global__ void warp_for_each_row(float* y, Csr a, const float* x) {
  const size_t row = (static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x) / 32;
  const int lane = threadIdx.x % 32;
  if (row >= a.rows) return;
  float sum = 0;
  for (int i = a.starts[row] + lane; i < a.starts[row + 1]; i += 32)
    sum += a.values[i] * x[a.columns[i]];
  for (int lanes = 16; lanes > 0; lanes /= 2) sum += __shfl_down_sync(0xffffffffU, sum, lanes);
  if (lane == 0) y[row] = sum;
}

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw std::runtime_error(cusparseGetErrorString(status));
}

/// A band matrix with rows of uneven length, a vector, and their product from the CPU.
struct HostProblem {
  explicit HostProblem(const cutune::Values& variables) {
    const long long rows = variables.integer("rows");
    const long long half = variables.integer("per_row") / 2;
    if (rows < 1 || half < 0 || rows > INT32_MAX / (3 * half + 1))
      throw std::runtime_error("the matrix is empty or too large");
    std::minstd_rand random(variables.integer("seed") + 1);
    std::uniform_real_distribution<float> number(-1, 1);
    x.resize(rows);
    for (float& value : x) value = number(random);
    for (long long row = 0; row < rows; ++row) {
      double sum = 0;
      long long column = std::max(row - 8 * half, 0LL);
      for (long long left = half + random() % (2 * half + 1); left > 0 && column < rows; --left) {
        columns.push_back(static_cast<int>(column));
        values.push_back(number(random));
        sum += static_cast<double>(values.back()) * x[column];
        column += 1 + random() % 15;
      }
      starts.push_back(static_cast<int>(columns.size()));
      y.push_back(static_cast<float>(sum));
    }
  }

  std::vector<int> starts{0};
  std::vector<int> columns;
  std::vector<float> values;
  std::vector<float> x;
  std::vector<float> y;
};

/// One of cuSPARSE's algorithms, with all that it prepares ahead of its calls.
class LibraryProduct {
 public:
  LibraryProduct(const Csr& a, size_t entries, const float* x, float* y,
                 cusparseSpMVAlg_t algorithm)
      : algorithm_(algorithm) {
    check(cusparseCreate(&handle_));
    check(cusparseCreateConstCsr(&a_, a.rows, a.rows, entries, a.starts, a.columns, a.values,
                                 CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                                 CUDA_R_32F));
    check(cusparseCreateConstDnVec(&x_, a.rows, x, CUDA_R_32F));
    check(cusparseCreateDnVec(&y_, a.rows, y, CUDA_R_32F));
    size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    scratch_ = std::make_unique<cutune::DeviceArray<char>>(bytes + 1);
    call(cusparseSpMV_preprocess, scratch_->data());
  }
  LibraryProduct(const LibraryProduct&) = delete;
  LibraryProduct& operator=(const LibraryProduct&) = delete;
  ~LibraryProduct() {
    cusparseDestroyDnVec(y_);
    cusparseDestroyDnVec(x_);
    cusparseDestroySpMat(a_);
    cusparseDestroy(handle_);
  }

  void enqueue(long long calls, cudaStream_t stream) {
    check(cusparseSetStream(handle_, stream));
    for (long long i = 0; i < calls; ++i) call(cusparseSpMV, scratch_->data());
  }

 private:
  template <typename Function, typename Last>
  void call(Function function, Last last) {
    const float one = 1;
    const float zero = 0;
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a_, x_, &zero, y_, CUDA_R_32F,
                   algorithm_, last));
  }

  cusparseSpMVAlg_t algorithm_;
  cusparseHandle_t handle_ = nullptr;
  cusparseConstSpMatDescr_t a_ = nullptr;
  cusparseConstDnVecDescr_t x_ = nullptr;
  cusparseDnVecDescr_t y_ = nullptr;
  std::unique_ptr<cutune::DeviceArray<char>> scratch_;
};

class Spmv {
 public:
  // The bytes are for the mean row length; the method "cpu" copies in the CPU's result.
  static constexpr const char* declaration = R"json({
    "variables": {"rows": 400000, "per_row": 32, "calls": 10},
    "parameters": {
      "method": ["cusparse_alg1", "cusparse_alg2", "thread_per_row", "warp_per_row"],
      "block_x": [64, 128, 256, 512, 1024]
    },
    "constraints": ["block_x == 256 or method in ('thread_per_row', 'warp_per_row')"],
    "threads": ["rows"],
    "reference": {"parameters": {"method": "cpu"}},
    "bytes": "calls * rows * (8 * per_row + 12)",
    "flops": "calls * rows * 2 * per_row"
  })json";

  explicit Spmv(const cutune::Values& variables)
      : Spmv(HostProblem(variables), variables.integer("calls")) {}

  void configure(const cutune::Values& parameters) {
    const std::string& method = parameters.text("method");
    block_ = static_cast<unsigned>(parameters.integer("block_x"));
    library_ = method == "cusparse_alg1" ? &alg1_ : method == "cusparse_alg2" ? &alg2_ : nullptr;
    kernel_ = method == "thread_per_row" ? thread_for_each_row
              : method == "warp_per_row" ? warp_for_each_row
                                         : nullptr;
    if (!library_ && !kernel_ && method != "cpu")
      throw std::runtime_error("no method is called " + method);
    if (block_ == 0 || block_ % 32 != 0) throw std::runtime_error("the block must be whole warps");
    const size_t threads = y_.size() * (kernel_ == warp_for_each_row ? 32 : 1);
    grid_ = static_cast<unsigned>((threads + block_ - 1) / block_);
  }

  void reset(cudaStream_t /*stream*/) {}

  void enqueue(cudaStream_t stream) {
    if (library_) return library_->enqueue(calls_, stream);
    if (!kernel_)
      return cutune::check(
          cudaMemcpyAsync(y_.data(), right_.data(), y_.bytes(), cudaMemcpyDefault, stream));
    for (long long call = 0; call < calls_; ++call)
      kernel_<<<grid_, block_, 0, stream>>>(y_.data(), a_, x_.data());
  }

  std::vector<CutuneOutput> outputs() { return {cutune::output("y", y_.data(), y_.size())}; }

  std::vector<CutuneKernel> kernels() {
    if (!kernel_) return {};
    return {cutune::kernel(kernel_, grid_, block_)};
  }

 private:
  Spmv(const HostProblem& host, long long calls)
      : calls_(calls),
        starts_(host.starts),
        columns_(host.columns),
        values_(host.values),
        x_(host.x),
        right_(host.y),
        y_(host.y.size()),
        a_{starts_.data(), columns_.data(), values_.data(), static_cast<int>(y_.size())},
        alg1_(a_, values_.size(), x_.data(), y_.data(), CUSPARSE_SPMV_CSR_ALG1),
        alg2_(a_, values_.size(), x_.data(), y_.data(), CUSPARSE_SPMV_CSR_ALG2) {}

  long long calls_;
  cutune::DeviceArray<int> starts_;
  cutune::DeviceArray<int> columns_;
  cutune::DeviceArray<float> values_;
  cutune::DeviceArray<float> x_;
  cutune::DeviceArray<float> right_;
  cutune::DeviceArray<float> y_;
  Csr a_;
  LibraryProduct alg1_;
  LibraryProduct alg2_;
  LibraryProduct* library_ = nullptr;
  void (*kernel_)(float*, Csr, const float*) = nullptr;
  unsigned block_ = 0;
  unsigned grid_ = 0;
};

}  // namespace

CUTUNE_PLUGIN(Spmv)
