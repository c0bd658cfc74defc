#include "inspect/gpu.hpp"

#include <algorithm>

#include "model/brand.hpp"
#include "model/text.hpp"
#include "targets/target_rules.hpp"

namespace gpuspec::inspecting {
namespace {

std::string_view vendor_of_format(Format format) {
    switch (format) {
        case Format::cubin:
        case Format::ptx:
        case Format::other_cuda: return vendor_with(Runtime::cuda);
        case Format::amd_object:
        case Format::amd_spirv: return vendor_with(Runtime::hip);
        case Format::intel_spirv:
        case Format::intel_binary: return vendor_with(Runtime::xpu);
        case Format::unknown: break;
    }
    return {};
}

int release_of(std::string_view version) {
    const auto parts = text::split(version, '.');
    const auto number = [&](std::size_t i) {
        return static_cast<int>(std::clamp<std::int64_t>(text::to_integer(parts[i]).value_or(0), 0, 99));
    };
    return parts.size() >= 2 ? 100 * number(0) + number(1) : 0;
}

}  // namespace

std::string_view vendor_of(const Module& module) {
    for (const Image& image : module.images)
        if (const auto vendor = vendor_of_format(image.format); !vendor.empty()) return vendor;
    return {};
}

// As the toolkit's cuda/std/__cccl/ptx_isa.h has it: the two move in step, except that CUDA 12.6 brought no new PTX.
int cuda_for_ptx(int ptx_version) {
    if (ptx_version < 700) return 0;
    return ptx_version + 400 + (ptx_version >= 806 && ptx_version < 900 ? 1 : 0);
}

std::string cuda_name(int release) { return text::format("CUDA {}.{}", release / 100, release % 100); }

Gpu::Gpu(const Device& device)
    : arch_name(runtime_arch(device)),
      arch(find_arch(arch_name.c_str())),
      vendor(arch != nullptr ? arch->vendor : device.vendor.value_or("")),
      driver_cuda(release_of(device.cuda_version.value_or(""))),
      device_(device) {
    label = device.label() == arch_name ? arch_name : text::format("{} ({})", device.label(), arch_name);
}

Gpu::Gpu(std::string_view name) : arch(&lookup_arch(name)), vendor(arch->vendor) {
    // An AMD name may carry the modes that the GPU is set to.
    label = arch_name = text::contains(name, ":") ? text::lower(text::trim(name)) : arch->name;
}

Compatibility Gpu::fit(const Names& targets) const try {
    return device_ ? can_run(targets, *device_) : can_run(targets, arch_name);
} catch (const InputError& error) {
    // These names are a file's, so one that is not understood is no mistake of the user's.
    return {false, error.what(), Runs::unknown};
}

const Compatibility& Gpu::remembered_fit(const Names& targets) const {
    const std::lock_guard lock(mutex_);
    const auto known = fits_.find(targets);
    return known != fits_.end() ? known->second : fits_.emplace(targets, fit(targets)).first->second;
}

Choice Gpu::choose(const Module& module) const {
    Choice choice;
    const auto offer = [&](Runs verdict, const Image* image, std::string_view reason) {
        if (verdict > choice.verdict || choice.reason.empty()) choice = {verdict, image, choice.too_new, reason};
    };
    Names targets;
    for (const Image& image : module.images) {
        const std::string_view maker = vendor_of_format(image.format);
        if (!maker.empty() && maker != vendor) continue;
        if (image.format == Format::intel_spirv) {
            offer(Runs::compiled_at_load, &image, "the driver compiles its SPIR-V");
        } else if (image.format == Format::intel_binary) {
            offer(Runs::unknown, nullptr, "which Intel GPUs its binaries are for is not read");
        } else if (image.format == Format::other_cuda && !image.target.empty()) {
            offer(Runs::unknown, nullptr, "it has IR, of which only a link makes code");
        } else if (image.format == Format::other_cuda || image.format == Format::unknown) {
            offer(Runs::unknown, nullptr, "it has code in a format that is not known");
        } else if (driver_cuda != 0 && cuda_for_ptx(image.ptx_version) > driver_cuda) {
            if (remembered_fit({image.target}).runs) choice.too_new = &image;
        } else {
            targets.push_back(image.target);
        }
    }
    if (targets.empty()) return choice;

    const Compatibility& found = remembered_fit(targets);
    // The answer names a target as today's tools do, which is not always how the file names it.
    auto image = std::ranges::find(module.images, found.target, &Image::target);
    if (found.runs && image == module.images.end()) {
        image = std::ranges::find_if(
            module.images, [&](const Image& other) { return remembered_fit({other.target}).target == found.target; });
    }
    const bool is_found = found.runs && image != module.images.end();
    offer(found.runs && !is_found ? Runs::unknown : found.verdict, is_found ? &*image : nullptr, found.reason);
    return choice;
}

std::unique_ptr<Gpu> find_gpu(const Subject& subject) {
    if (subject.arch.empty()) return std::make_unique<Gpu>(find_device(subject));
    lookup_arch(subject);  // refuses a second subject
    return std::make_unique<Gpu>(subject.arch);
}

std::unique_ptr<Gpu> find_gpu_if_any(const Subject& subject) try { return find_gpu(subject); } catch (const NoAnswer&) {
    if (subject.is_named()) throw;
    return nullptr;
}

}  // namespace gpuspec::inspecting
