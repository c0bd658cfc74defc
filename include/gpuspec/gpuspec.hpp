// Which GPUs a machine has, and what each can do. This includes detection, the catalog and their output; each
// analysis has a header of its own.
//
//     for (const gpuspec::Device& gpu : gpuspec::devices())
//         if (const auto peak = gpu.peak(gpuspec::DType::bf16))
//             std::cout << gpu.label() << ": " << *peak / 1e12 << " TFLOP/s\n";
#pragma once

#include "gpuspec/catalog.hpp"
#include "gpuspec/error.hpp"
#include "gpuspec/output.hpp"
#include "gpuspec/reflect.hpp"
#include "gpuspec/report.hpp"
