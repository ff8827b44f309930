// The one inspection of a view, which validation, the overlap test and the fast path all read.
#pragma once

#include <cstddef>
#include <cstdint>

#include <exactops/view.hpp>

namespace exactops {

using detail::AddressRange;
using detail::Inspection;
using detail::ViewFault;

struct detail::ViewAccess {
  static const Inspection& inspection(const ConstView& view) { return view.inspection_; }
};

inline const Inspection& inspect(const ConstView& view) {
  return detail::ViewAccess::inspection(view);
}

inline std::int64_t bytes_in(const AddressRange& range) {
  return static_cast<std::int64_t>(range.end - range.begin);
}

inline bool are_disjoint(const AddressRange& a, const AddressRange& b) {
  return a.end <= b.begin || b.end <= a.begin;
}

// Inputs and outputs share one type of pointer below the API. Only an output is written.
inline std::byte* start_of(const ConstView& view) {
  return static_cast<std::byte*>(const_cast<void*>(view.data()));
}

}  // namespace exactops
