// The scanner that finds kernels and parameters in a .cu file.
#include "compiler/scan/source.h"

#include "compiler/scan/snapshot.h"
#include "fuzz.h"

void cutune::test::fuzz(std::string_view input) {
  const Source source(file_with(input), {}, {"T", "N"});
  for (const compile::SourceFile& file : source.contents().files) {
    const std::string_view text = file.text;
    for (const compile::Edit& edit : file.edits) {
      require(text.begin() <= edit.place.begin() && edit.place.end() <= text.end(),
              "an edit lies within its file");
    }
  }
}
