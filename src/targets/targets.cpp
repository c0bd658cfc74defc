// From the names of GPU architectures to the value of a build variable.
#include "gpuspec/targets.hpp"

#include <algorithm>
#include <set>

#include "gpuspec/error.hpp"
#include "model/brand.hpp"
#include "model/facts.hpp"
#include "model/text.hpp"
#include "targets/cuda_toolkit.hpp"
#include "targets/target_formats.hpp"
#include "targets/target_rules.hpp"

namespace gpuspec {
namespace {

// Eight like GPUs earn one note.
void add_note(Targets& result, std::string note) {
    if (std::ranges::count(result.notes, note) == 0) result.notes.push_back(std::move(note));
}

// The GPU's own target, or where the toolkit or the build tool refuses that, another that serves it.
std::optional<CudaName> target_for(const CudaName& gpu, const std::optional<CudaToolkit>& toolkit, Targets& result) {
    const auto is_built = [&](const CudaName& target) { return !toolkit || toolkit->has(target); };
    const std::optional<CudaName> usable =
        nearest_target(gpu, [&](const CudaName& target) { return is_built(target) && accepts(result.format, target); });
    if (usable && usable->capability == gpu.capability && usable->suffix == gpu.suffix) return usable;

    const std::string asked = cuda_target_name("sm_", gpu.capability, gpu.suffix);
    const std::string refuser = toolkit && !toolkit->has(gpu) ? "CUDA " + toolkit->name() : "PyTorch";
    if (usable) {
        const bool binary = binary_obstacle(usable->capability, usable->suffix, gpu.capability) == nullptr;
        add_note(result,
                 text::format("{} has no {}; {} serves that GPU", refuser, asked,
                              cuda_target_name(binary ? "sm_" : "compute_", usable->capability, usable->suffix)));
    } else {
        add_note(result, text::format("{} is left out: {} cannot build for it", asked, refuser));
    }
    return usable;
}

std::vector<CudaName> targets_under(const std::vector<CudaName>& gpus, const std::optional<CudaToolkit>& toolkit,
                                    Targets& result) {
    std::vector<CudaName> usable;
    for (const CudaName& gpu : gpus)
        if (const auto target = target_for(gpu, toolkit, result)) usable.push_back(*target);
    return usable;
}

CudaTargets choose_cuda(std::vector<CudaName> gpus, const TargetOptions& options,
                        const std::optional<CudaToolkit>& toolkit, Targets& result) {
    for (CudaName& gpu : gpus) {
        gpu.ptx = gpu.ptx && gpu.binary;  // "8.0+PTX" asks for PTX; "compute_80" only names the architecture
        if (options.specific && gpu.capability >= 90 && gpu.suffix == '\0') gpu.suffix = 'a';
    }
    std::vector<CudaName> usable = targets_under(gpus, toolkit, result);
    if (const auto forced = CudaToolkit::forced_by(usable)) {
        result.notes = {
            text::format("no CUDA release has all of these targets, so the list is for {}", forced->name())};
        usable = targets_under(gpus, forced, result);
    }
    if (usable.empty()) throw NoAnswer(text::join(result.notes, "; "));

    CudaTargets chosen;
    for (const CudaName& target : usable) chosen[{target.capability, target.suffix}] |= target.ptx;
    // PTX of the newest is for GPUs to come, which PTX of an `a` target cannot serve.
    const int newest = chosen.rbegin()->first.first;
    for (const char suffix : {'\0', 'f'}) {
        if (const auto found = chosen.find({newest, suffix}); found != chosen.end()) {
            found->second = true;
            break;
        }
    }
    return chosen;
}

TargetFormat format_for(const TargetOptions& options, bool has_nvidia, bool has_amd) {
    return options.format.value_or(has_amd && !has_nvidia ? TargetFormat::hip : TargetFormat::torch);
}

// The names need not be in the table: a driver may know a newer GPU.
Targets targets_for(const Names& gpus, const TargetOptions& options) {
    const auto toolkit = options.cuda.empty() ? std::nullopt : std::optional(CudaToolkit(options.cuda));
    std::vector<CudaName> nvidia;
    Names amd;
    for (const std::string& gpu : gpus) {
        if (const CudaName name = read_cuda_name(gpu); name.capability != 0) nvidia.push_back(name);
        if (gpu.starts_with("gfx")) amd.push_back(gpu);
    }

    Targets result;
    result.format = format_for(options, !nvidia.empty(), !amd.empty());
    if (result.format == TargetFormat::hip) {
        if (amd.empty()) throw NoAnswer("there is no AMD GPU to build for");
        write_hip(amd, result);
    } else if (nvidia.empty()) {
        throw NoAnswer(options.format ? "there is no NVIDIA GPU to build for; for AMD the format is hip"
                                      : "there is no NVIDIA or AMD GPU to build for");
    } else {
        write_cuda(choose_cuda(nvidia, options, toolkit, result), result);
    }
    // Whoever names a format has chosen the vendor.
    if (!options.format && !nvidia.empty())
        for (const std::string& gpu : amd) add_note(result, gpu + " is left out: for AMD the format is hip");
    return result;
}

}  // namespace

Targets targets(const Names& archs, const TargetOptions& options) {
    Names gpus;
    for (const std::string& list : archs) {
        for (const std::string& name : split_names(list)) {
            const Arch& arch = lookup_arch(name);
            gpus.push_back(arch.major != 0 ? name : arch.name);
        }
    }
    if (gpus.empty()) throw InputError("no architecture is given");
    return targets_for(gpus, options);
}

Targets device_targets(const std::vector<Device>& devices, const TargetOptions& options) {
    const auto is_for = [](const Device& device, Runtime runtime) {
        return device.vendor.optional() == vendor_with(runtime);
    };
    const auto has = [&](Runtime runtime) {
        return std::ranges::any_of(devices, [&](const Device& device) { return is_for(device, runtime); });
    };
    // The other vendor's GPUs are passed over, so that an unlisted one among them does no harm.
    const bool hip = format_for(options, has(Runtime::cuda), has(Runtime::hip)) == TargetFormat::hip;
    Names gpus;
    std::set<std::string> overrides;
    for (const Device& device : devices) {
        if (!is_for(device, hip ? Runtime::hip : Runtime::cuda)) continue;
        gpus.push_back(runtime_arch(device));
        if (device.arch && gpus.back() != *device.arch) {
            overrides.insert(
                text::format("HSA_OVERRIDE_GFX_VERSION makes this {} take code for {}", *device.arch, gpus.back()));
        }
    }
    Targets result = targets_for(gpus, options);
    result.notes.insert(result.notes.end(), overrides.begin(), overrides.end());
    return result;
}

Targets visible_targets(const Report& report, const TargetOptions& options) {
    std::vector<Device> visible;
    std::ranges::copy_if(report.devices, std::back_inserter(visible), [](const Device& device) {
        return is_gpu(device) && (device.ordinal || device.state == State::ready);
    });
    if (!options.cuda.empty()) static_cast<void>(CudaToolkit(options.cuda));  // bad input outranks "no GPU"
    if (visible.empty()) {
        throw NoAnswer(text::format("no GPU is visible{}; name the chips or architectures to build for",
                                    report.devices.empty() ? "" : " (the doctor's findings say why)"));
    }
    return device_targets(visible, options);
}

}  // namespace gpuspec
