#include "fuzz.h"
#include "job/input/capture_file.h"

void cutune::test::fuzz(std::string_view input) {
  const capture::Capture read =
      read_capture_index(JsonNode::parse(std::string(input), "index", capture_index_bounds));
  for (const CapturedKernelStats& use : list_kernel_stats(read))
    require(use.share >= 0 && use.share <= 1, "a share is from 0 to 1");
  const std::string written = serialize_index(read);
  require(serialize_index(read_capture_index(
              JsonNode::parse(written, "index", capture_index_bounds))) == written,
          "what was read can be written and read again");
}
