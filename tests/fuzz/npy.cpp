#include "core/data_file.h"
#include "fuzz.h"

void cutune::test::fuzz(std::string_view input) {
  const DataFile file = inspect_data_file(file_with(input));
  require(file.offset >= 0 && file.bytes >= 0 && file.offset + file.bytes == std::ssize(input),
          "the data is the rest of the file");
  require(!file.scalar || file.bytes % get_byte_size(*file.scalar) == 0,
          "the data is whole numbers");
}
