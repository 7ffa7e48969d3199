// The buffers that CUPTI fills with activity records, in a captured program or in the worker.
#pragma once

#include <cupti.h>

#include <cstdint>
#include <cstdlib>
#include <memory>

namespace cutune::capture {

/// The first callback of `cuptiActivityRegisterCallbacks`.
template <std::size_t bytes>
void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* max_records) {
  *buffer = static_cast<std::uint8_t*>(std::malloc(bytes));
  *size = *buffer ? bytes : 0;
  *max_records = 0;
}

/// For the second callback: calls `visit` on each record of a completed `buffer`, then frees it.
template <typename Visit>
void drain_buffer(std::uint8_t* buffer, std::size_t filled, Visit visit) {
  const std::unique_ptr<std::uint8_t, void (*)(void*)> owned(buffer, std::free);
  for (CUpti_Activity* record = nullptr;
       cuptiActivityGetNextRecord(buffer, filled, &record) == CUPTI_SUCCESS;) {
    visit(record);
  }
}

}  // namespace cutune::capture
