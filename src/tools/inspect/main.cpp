// cutune-inspect LIBRARY: sends a native plugin's declaration, or fails and prints the error on
// stderr.
// It is separate from the GPU worker so that a plugin's space can be counted with no driver.
// cutune-inspect --load LIBRARY...: only loads the libraries, in order, for `cutune doctor`.
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "device/api/plugin_library.h"
#include "support/error.h"
#include "support/process.h"

int main(int argc, char** argv) {
  try {
    if (argc > 2 && std::string_view(argv[1]) == "--load") {
      for (int i = 2; i < argc; ++i) cutune::load_library(argv[i], "the library");
      return EXIT_SUCCESS;
    }
    if (argc != 2) throw cutune::InputError("this program is started by cutune");
    // Never closed explicitly, so that the parent sees a failure only after its message is written.
    static cutune::os::Channel parent = cutune::os::connect_to_parent();
    parent.send(cutune::open_plugin(argv[1]).declaration);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::_Exit(EXIT_FAILURE);
  }
}
