// The sections and symbols of a cubin, which is an ELF file.
#pragma once

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace cutune::binary {

/// Throws std::out_of_range where the file is damaged. The bytes must outlive it.
class Cubin {
 public:
  explicit Cubin(std::string_view bytes)
      : bytes_(bytes),
        header_(parse_records<Elf64_Ehdr>(slice(0, sizeof(Elf64_Ehdr))).at(0)),
        sections_(parse_records<Elf64_Shdr>(
            slice(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr)))) {}

  const Elf64_Ehdr& header() const { return header_; }
  const std::vector<Elf64_Shdr>& sections() const { return sections_; }

  std::string_view contents(const Elf64_Shdr& section) const {
    return section.sh_type == SHT_NOBITS ? "" : slice(section.sh_offset, section.sh_size);
  }

  std::string_view name(const Elf64_Shdr& section) const {
    return text_at(header_.e_shstrndx, section.sh_name);
  }

  std::vector<Elf64_Sym> symbols(const Elf64_Shdr& table) const {
    return parse_records<Elf64_Sym>(contents(table));
  }

  std::string_view name(const Elf64_Sym& symbol, const Elf64_Shdr& table) const {
    return text_at(table.sh_link, symbol.st_name);
  }

 private:
  template <typename Record>
  static std::vector<Record> parse_records(std::string_view bytes) {
    std::vector<Record> records(bytes.size() / sizeof(Record));
    bytes.copy(reinterpret_cast<char*>(records.data()), records.size() * sizeof(Record));
    return records;
  }

  std::string_view slice(std::size_t offset, std::size_t size) const {
    if (offset > bytes_.size() || size > bytes_.size() - offset)
      throw std::out_of_range("the cubin cannot be read");
    return bytes_.substr(offset, size);
  }

  std::string_view text_at(std::size_t section, std::size_t offset) const {
    const std::string_view table = contents(sections_.at(section));
    const std::string_view rest = table.substr(std::min(offset, table.size()));
    return rest.substr(0, rest.find('\0'));
  }

  std::string_view bytes_;
  Elf64_Ehdr header_;
  std::vector<Elf64_Shdr> sections_;
};

}  // namespace cutune::binary
