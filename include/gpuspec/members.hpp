// A result is declared once, as a list of X(type, name, form, description, default). The default may be left out.
// The list gives the struct, and through `shape()` its JSON, its Python class, its schema and its table in the docs.
//
// `form` says how the JSON shows the member:
//   plain    as it is
//   or_null  as null where it is empty
//   whole    as an integer where it has no fraction
//   spread   a struct's members, in its place
//
//     #define PRINT(type, name, form, description, ...) std::cout << #name << ": " << description << '\n';
//     GPUSPEC_FINDING_MEMBERS(PRINT)  // the members of a Finding, from board.hpp
//     #undef PRINT
#pragma once

namespace gpuspec {

/// The library's own description of a result. It is opaque outside the library.
struct Shape;

#define GPUSPEC_DECLARE_MEMBER(type, name, form, description, ...) type name{__VA_ARGS__};
#define GPUSPEC_MEMBERS(LIST)    \
    LIST(GPUSPEC_DECLARE_MEMBER) \
    static const Shape& shape();

}  // namespace gpuspec
