// What the library throws. No GPU, and an unknown name in `lookup`, are answers and no errors.
//
//     try {
//         gpuspec::compare({"RTX 4090", "RTX 4091"});
//     } catch (const gpuspec::NoAnswer& error) {
//         std::cerr << error.what() << '\n';
//     }
#pragma once

#include <stdexcept>

namespace gpuspec {

/// The base of gpuspec's errors. `what()` is a message for the user.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Bad usage or input. The command exits with 2.
struct InputError : Error {
    using Error::Error;
};

/// The question is fine, but the answer is no, unknown or ambiguous. The command exits with 1.
struct NoAnswer : Error {
    using Error::Error;
};

}  // namespace gpuspec
