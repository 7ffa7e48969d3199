// The directory that `cutune capture` writes. An older capture there stays intact until the new one
// is complete.
#pragma once

#include <filesystem>

#include "formats/capture_index.h"
#include "support/descriptor.h"

namespace cutune::cli {

class CaptureDirectory {
 public:
  /// Throws InputError if `directory` holds other files or is in use by another capture.
  explicit CaptureDirectory(const std::filesystem::path& directory);
  CaptureDirectory(const CaptureDirectory&) = delete;
  CaptureDirectory& operator=(const CaptureDirectory&) = delete;
  ~CaptureDirectory();

  /// The output directory of the program's processes.
  const std::filesystem::path& data() const { return data_; }

  /// Merges the readable indexes into one capture, with kernels in descending order of time.
  capture::Capture merge_process_indexes() const;

  /// Commits `capture` to the directory, and removes unreferenced data.
  void keep(const capture::Capture& capture);

 private:
  std::filesystem::path directory_;
  os::Descriptor lock_;
  std::filesystem::path data_;
  bool is_new_ = false;
  bool is_kept_ = false;
};

}  // namespace cutune::cli
