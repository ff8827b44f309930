// A structured binding of a plain struct stops compiling when the struct gains a member. So a
// public struct that grows lists the members that it had before, and a binding gets just those.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include <exactops/semantics/detail/standard.hpp>

namespace exactops {
namespace detail {

// Specialised, for each struct that has grown, as a tuple of pointers to members.
template <class Struct>
inline constexpr std::nullptr_t released_members{};

template <class Struct>
concept HasGrown = !std::is_null_pointer_v<decltype(released_members<Struct>)>;

}  // namespace detail

namespace verify {

// A structured binding calls this. It is not meant to be called by name.
template <std::size_t Index, class Struct>
requires detail::HasGrown<std::remove_cvref_t<Struct>>
constexpr auto&& get(Struct&& value) {
  return std::forward<Struct>(value).*
         std::get<Index>(detail::released_members<std::remove_cvref_t<Struct>>);
}

}  // namespace verify
}  // namespace exactops

template <exactops::detail::HasGrown Struct>
struct std::tuple_size<Struct>
    : std::tuple_size<decltype(exactops::detail::released_members<Struct>)> {};

template <std::size_t Index, exactops::detail::HasGrown Struct>
struct std::tuple_element<Index, Struct> {
  using type =
      std::remove_reference_t<decltype(exactops::verify::get<Index>(std::declval<Struct&>()))>;
};
