// The readers of a capture's PTX file and of a cubin's attributes.
#include "binary/elf/fatbin.h"

#include "binary/elf/module_image.h"
#include "fuzz.h"

void cutune::test::fuzz(std::string_view input) {
  binary::has_required_block(input, "k");
  // With a header, so that the fuzzer need not find the magic number.
  const std::string fatbin = binary::make_fatbin({.bytes = input});
  const std::vector<binary::FatbinEntry> entries = binary::list_fatbin_entries(fatbin);
  if (const binary::FatbinEntry* entry = binary::find_running_ptx(entries, 90))
    require(entry->is_ptx && entry->architecture <= 90, "the chosen PTX can run on the GPU");
  if (const auto text = binary::extract_ptx(fatbin))
    require(!text->contains('\0'), "PTX text ends at its first NUL");
}
