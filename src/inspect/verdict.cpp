#include "inspect/verdict.hpp"

#include <algorithm>
#include <set>

#include "inspect/kernels.hpp"
#include "model/brand.hpp"
#include "model/text.hpp"
#include "output/table.hpp"

namespace gpuspec::inspecting {
namespace {

using Modules = std::vector<const Module*>;

// Without the list of kernels, only the smallest few modules are unpacked to name those that lack code.
constexpr std::size_t most_sampled_modules = 16, most_sampled_kernels = 20;

// sm_75 before sm_100, and binaries before PTX.
Names in_order(const std::set<std::string>& targets) {
    Names names(targets.begin(), targets.end());
    std::erase(names, "");
    std::ranges::sort(names, {}, [](std::string_view name) {
        const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
        const std::int64_t number = text::leading_integer(name.substr(digits)).value_or(0);
        // gfx90a is between gfx908 and gfx942.
        const bool is_recent = name.starts_with("gfx") && name.substr(digits).starts_with('1');
        return std::tuple(name.starts_with("compute"), name.substr(0, digits),
                          name.starts_with("gfx") ? is_recent : number, name);
    });
    return names;
}

Names targets_of(const Modules& modules) {
    std::set<std::string> targets;
    for (const Module* module : modules)
        for (const Image& image : module->images) targets.insert(image.target);
    return in_order(targets);
}

Modules all_of(const std::vector<Module>& modules) {
    Modules all;
    for (const Module& module : modules)
        if (!module.images.empty()) all.push_back(&module);
    return all;
}

// The image to learn a module's kernels from: a binary, and a small one. But `#if` may leave a target's image blank.
const Image* sample_image(const Module& module) {
    return &*std::ranges::min_element(module.images, {}, [](const Image& image) {
        const bool is_small = image.size <= most_blank_bytes;
        return std::tuple(image.format != Format::cubin && image.format != Format::amd_object, is_small,
                          is_small ? most_blank_bytes - image.size : image.size);
    });
}

std::set<std::string_view> binary_targets(const Module& module) {
    std::set<std::string_view> targets;
    for (const Image& image : module.images)
        if (image.format == Format::cubin) targets.insert(image.target);
    return targets;
}

// The modules that count, and what the driver can make of a device link's inputs.
class Program {
public:
    explicit Program(const Code& code) : inputs_(all_of(code.linked_from)) {
        for (const Module& module : code.modules) {
            if (!module.is_blank) modules.push_back(&module);
            if (!inputs_.empty() && !module.has(Format::ptx)) maybe_linked_.push_back(&module);
        }
        // The module that a device link makes has no PTX, and as a rule the binaries of its inputs: perhaps none at
        // all.
        const auto differs = [&](const Module* module) {
            return binary_targets(*module) != binary_targets(*inputs_[0]);
        };
        if (!std::ranges::all_of(maybe_linked_, differs)) std::erase_if(maybe_linked_, differs);
        if (!maybe_linked_.empty() && maybe_linked_[0]->images.empty()) {
            maybe_linked_.resize(1);
            modules.push_back(maybe_linked_[0]);
        }
    }

    // The first input is the user's own; the toolkit's libraries come last.
    const Module& shown(const Module* module) const { return *(module->images.empty() ? inputs_[0] : module); }

    // "JIT Linking Support" in nvcc's manual: without a binary, the driver compiles each input and links them again.
    Choice choose(const Module& module, const Gpu& gpu, Images* loaded = nullptr) const {
        Choice choice = gpu.choose(module);
        if (choice.image != nullptr && loaded != nullptr) loaded->push_back(choice.image);
        if (choice.verdict != Runs::no || !std::ranges::binary_search(maybe_linked_, &module)) return choice;

        Images images;
        for (const Module* input : inputs_) {
            const Choice part = gpu.choose(*input);
            if (part.image == nullptr) return {Runs::no, nullptr, part.too_new, choice.reason};
            images.push_back(part.image);
        }
        if (maybe_linked_.size() != 1)
            return {Runs::unknown, nullptr, nullptr, "the driver may link its relocatable code again"};
        if (loaded != nullptr) loaded->insert(loaded->end(), images.begin(), images.end());
        return {Runs::compiled_at_load, images[0]};
    }

    Modules modules;

private:
    Modules inputs_;
    Modules maybe_linked_;
};

std::string_view title_of(std::string_view vendor) {
    const Brand* brand = brand_called(vendor);
    return brand && !brand->title.empty() ? brand->title : vendor;
}

std::string rebuilding(const Gpu& gpu) try {
    const Brand& brand = *brand_called(gpu.vendor);
    if (!brand.rebuilding.empty()) return std::string(brand.rebuilding);
    Names settings;
    for (const auto& [variable, format] : brand.build_variables)
        settings.push_back(text::format("{}=\"{}\"", variable, targets({gpu.arch_name}, {.format = format}).text));
    return text::format("install a build for {}, or rebuild with {}", gpu.arch_name, text::join(settings, " or "));
} catch (const Error&) {  // a tool has no name for it
    return "install a build for " + gpu.arch_name;
}

std::string updating(const Gpu& gpu, int release) {
    return text::format("update the driver to one for {} or later, or install a build for {}", cuda_name(release),
                        cuda_name(gpu.driver_cuda));
}

// One file on one GPU.
class Trial {
public:
    Trial(const Code& code, const Program& program, const Gpu& gpu, InspectedFile& file)
        : code_(code), program_(program), gpu_(gpu), file_(file) {}

    // Returns the images that the GPU would load.
    Images run(bool name_all) {
        // Another vendor's modules are for another runtime.
        Modules own = program_.modules;
        std::erase_if(own, [&](const Module* module) {
            const std::string_view vendor = vendor_of(program_.shown(module));
            return !vendor.empty() && vendor != gpu_.vendor;
        });
        is_foreign = own.empty() && !program_.modules.empty() && !code_.is_elsewhere;
        if (is_foreign) {
            file_.runs = Coverage::none, file_.modules_with_code = 0;
            file_.reason = text::format("it holds code for {} GPUs only",
                                        title_of(vendor_of(program_.shown(program_.modules[0]))));
            file_.remedy = text::format("install a build for {} GPUs", title_of(gpu_.vendor));
            return {};
        }
        if (code_.is_elsewhere) doubt_ = "its GPU code is stored in other files";
        for (const Module* module : own) count(*module);
        if (code_.is_in_data && fitting_ == 0)
            doubt_ = "none of the code among its data fits, but it loads code by itself";
        name_missing_kernels(name_all);
        file_.modules = fitting_ + doubtful_ + static_cast<int>(lacking_.size());
        conclude();
        if (gpu_.vendor == vendor_with(Runtime::cuda) && gpu_.driver_cuda != 0) check_runtime(own);
        if (file_.runs != Coverage::none) return loaded_;
        file_.loads.clear(), file_.compiled_at_load = false, file_.modules_with_code = 0;
        return {};
    }

    bool is_foreign = false;

private:
    void count(const Module& module) {
        const Choice choice = program_.choose(module, gpu_, &loaded_);
        if (choice.verdict == Runs::no) {
            lacking_.push_back(&program_.shown(&module));
            if (choice.too_new != nullptr) too_new_ = choice.too_new;
        } else if (choice.verdict == Runs::unknown) {
            ++doubtful_;
            doubt_ = choice.reason;
        } else {
            ++fitting_;
            (choice.verdict == Runs::native ? native_ : compiled_).insert(choice.image->target);
            if (text::contains(choice.image->target, ":")) condition_ = choice.reason;
        }
    }

    // A module that turns out to have no kernel lacks nothing.
    void name_missing_kernels(bool all) {
        const std::size_t count = all ? lacking_.size() : std::min(lacking_.size(), most_sampled_modules);
        if (count < lacking_.size()) {
            std::multimap<Offset, const Module*> by_size;
            for (const Module* module : lacking_) by_size.emplace(sample_image(*module)->size, module);
            lacking_.clear();
            for (const auto& [size, module] : by_size) lacking_.push_back(module);
        }
        Images images;
        for (std::size_t i = 0; i < count; ++i) images.push_back(sample_image(*lacking_[i]));
        const auto opened = open_images(images);
        std::set<std::string_view> named;
        for (std::size_t i = 0; i < count; ++i) {
            if (!opened[i]) continue;
            if (opened[i]->kernels.empty() && fitting_ != 0) lacking_[i] = nullptr;
            for (const CompiledKernel& kernel : opened[i]->kernels)
                if ((all || named.size() < most_sampled_kernels) && named.insert(kernel.symbol).second)
                    file_.missing_kernels.push_back(kernel.name);
        }
        std::erase(lacking_, nullptr);
    }

    std::string how() const {
        std::string native = "natively, as " + text::join(in_order(native_), ", ");
        if (compiled_.empty()) return native;
        const std::string_view portable = brand_called(gpu_.vendor)->portable_code;
        const std::string compiled =
            text::format("from {} ({}), which is compiled at load", portable, text::join(in_order(compiled_), ", "));
        return native_.empty() ? compiled : native + ", and partly " + compiled;
    }

    std::string too_new_text() const {
        return text::format("its PTX, of version {}.{}, needs a driver for {}, and this one is for {}",
                            too_new_->ptx_version / 100, too_new_->ptx_version % 100,
                            cuda_name(cuda_for_ptx(too_new_->ptx_version)), cuda_name(gpu_.driver_cuda));
    }

    // A few of the kernels, without their arguments.
    std::string lacking_text() const {
        Names names;
        for (const std::string_view name : file_.missing_kernels) {
            if (names.size() == 3) return text::join(names, ", ") + " and others";
            if (std::string bare = output::cut(bare_name(name), 80); std::ranges::count(names, bare) == 0)
                names.push_back(std::move(bare));
        }
        return names.empty() ? "the others" : text::join(names, ", ");
    }

    void conclude() {
        std::set<std::string> loads = native_;
        loads.insert(compiled_.begin(), compiled_.end());
        file_.loads = in_order(loads);
        file_.compiled_at_load = !compiled_.empty();
        file_.modules_with_code = fitting_;
        const std::string_view arch = gpu_.arch_name;
        if (!doubt_.empty() && (fitting_ == 0 || lacking_.empty())) {
            file_.reason = doubt_;
            if (fitting_ != 0)
                file_.reason = text::format("{} of {} modules run on {}; {}", fitting_, file_.modules, arch, doubt_);
            file_.modules_with_code.reset();
        } else if (!lacking_.empty()) {
            file_.runs = fitting_ == 0 ? Coverage::none : Coverage::some;
            file_.reason = fitting_ == 0 ? text::format("it has no code that runs on {}, only {}", arch,
                                                        text::join(file_.targets, ", "))
                                         : text::format("{} of {} modules run on {} {}; there is no code for {}",
                                                        fitting_, file_.modules, arch, how(), lacking_text());
            if (too_new_ != nullptr)
                file_.reason = fitting_ == 0 ? too_new_text() : file_.reason + "; " + too_new_text();
            file_.remedy = too_new_ != nullptr ? updating(gpu_, cuda_for_ptx(too_new_->ptx_version)) : rebuilding(gpu_);
        } else if (fitting_ != 0) {
            file_.runs = Coverage::all;
            file_.reason = condition_.empty() ? text::format("it runs on {} {}", arch, how()) : std::string(condition_);
        }
    }

    // The runtime is at least as new as the toolkit that built the code, and is usually linked statically.
    int toolkit_major(const Modules& modules) const {
        int major = 0;
        const Image* cubin = nullptr;
        for (const Module* module : modules) {
            for (const Image& image : program_.shown(module).images) {
                if (!code_.is_loose) major = std::max(major, cuda_for_ptx(image.ptx_version) / 100);
                if (image.format == Format::cubin && (cubin == nullptr || image.size < cubin->size)) cubin = &image;
            }
        }
        const auto contents = cubin != nullptr ? Opener().open(*cubin) : std::nullopt;
        return std::max(major, contents ? contents->cuda_major : 0);
    }

    // A driver runs the runtimes of its own major version and of earlier ones.
    void check_runtime(const Modules& modules) {
        const int major = std::max(code_.cuda_runtime, toolkit_major(modules));
        if (major <= gpu_.driver_cuda / 100) return;
        const std::string cause =
            text::format("it {} CUDA {}, and the driver is for {}",
                         code_.is_loose ? "was built by" : "needs the runtime of", major, cuda_name(gpu_.driver_cuda));
        if (file_.runs == Coverage::none) {
            if (too_new_ == nullptr) file_.reason += "; also, " + cause;
            return;
        }
        // Whether an older driver loads a newer binary by itself is not documented.
        file_.runs = code_.is_loose ? std::nullopt : std::optional(Coverage::none);
        file_.reason = cause;
        file_.remedy = updating(gpu_, 100 * major);
    }

    const Code& code_;
    const Program& program_;
    const Gpu& gpu_;
    InspectedFile& file_;
    Images loaded_;
    Modules lacking_;
    int fitting_ = 0, doubtful_ = 0;
    std::set<std::string> native_, compiled_;
    const Image* too_new_ = nullptr;
    std::string_view doubt_, condition_;
};

// "Ampere (sm_80 sm_86), Ada": a family's name alone stands for all of its architectures.
Names family_names(const std::vector<const Arch*>& served) {
    Names names;
    std::set<std::string_view> done;
    for (const Arch* first : served) {
        const std::string_view family = first->family;
        if (!done.insert(family).second) continue;
        Names members;
        for (const Arch* arch : served)
            if (arch->family == family) members.emplace_back(arch->name);
        const auto whole = std::ranges::count_if(archs, [&](const Arch& arch) { return arch.family == family; });
        names.push_back(std::ssize(members) == whole ? std::string(family)
                                                     : text::format("{} ({})", family, text::join(members, " ")));
    }
    return names;
}

void find_families(const Code& code, const Program& program, const std::deque<Gpu>& gpus, InspectedFile& file) {
    // Thousands of modules have a few dozen sets of targets.
    std::map<Names, const Module*> kinds;
    for (const Module* module : program.modules) {
        Names targets;
        for (const Image& image : module->images) targets.push_back(image.target);
        kinds.try_emplace(std::move(targets), module);
    }
    std::vector<const Arch*> native, compiled, partly, whole;
    bool is_doubtful = false;
    for (const Gpu& gpu : gpus) {
        std::optional<Runs> worst, best;
        for (const auto& [targets, module] : kinds) {
            const std::string_view vendor = vendor_of(program.shown(module));
            if (!vendor.empty() && vendor != gpu.vendor) continue;
            const Runs verdict = program.choose(*module, gpu).verdict;
            worst = std::min(worst.value_or(verdict), verdict), best = std::max(best.value_or(verdict), verdict);
        }
        is_doubtful |= best == Runs::unknown;
        if (best <= Runs::unknown) continue;
        (worst == Runs::native ? native : worst == Runs::compiled_at_load ? compiled : partly).push_back(gpu.arch);
        if (worst > Runs::unknown) whole.push_back(gpu.arch);
    }
    file.families = family_names(whole);
    Names parts;
    for (const auto& [served, how] :
         {std::pair(&native, "natively"), {&compiled, "by compiling at load"}, {&partly, "in part"}})
        if (!served->empty()) parts.push_back(text::format("{} {}", text::join(family_names(*served), ", "), how));
    file.reason = !parts.empty()      ? "it serves " + text::join(parts, "; ")
                  : code.is_elsewhere ? "its GPU code is stored in other files"
                  : is_doubtful       ? "which GPUs it serves cannot be told"
                                      : "it serves no architecture that is known";
}

// PTX has no resources to show, so it is listed only for want of a binary.
Images listed_images(const Program& program) {
    Images images;
    for (const Module* module : program.modules) {
        const Module& shown = program.shown(module);
        for (const Image& image : shown.images)
            if (image.format != Format::ptx || !shown.has(Format::cubin)) images.push_back(&image);
    }
    return images;
}

}  // namespace

Judge::Judge(const Gpu* gpu, const InspectOptions& options) : gpu_(gpu), options_(options) {
    if (gpu != nullptr) return;
    for (const Arch& arch : archs) every_gpu_.emplace_back(arch.name);
}

Judged Judge::operator()(const Code& code) const {
    const Program program(code);
    const bool lists_kernels = options_.kernels || !options_.kernel.empty() || options_.sort;
    Judged judged{.has_code = !program.modules.empty() || code.is_elsewhere};
    InspectedFile& file = judged.file;
    Modules shown;
    for (const Module* module : program.modules) shown.push_back(&program.shown(module));
    file.targets = targets_of(shown.empty() ? all_of(code.modules) : shown);
    file.modules = static_cast<int>(program.modules.size());
    file.reason = file.targets.empty() ? "no GPU code was found in it" : "no kernel was found in it";
    const auto is_specific = [](const std::string& name) {
        return !name.starts_with("gfx") && (name.ends_with('a') || name.ends_with('f'));
    };
    judged.is_optional = code.is_loose || code.is_link_input ||
                         (!file.targets.empty() && std::ranges::all_of(file.targets, is_specific));

    Images images;
    if (gpu_ != nullptr) {
        Trial trial(code, program, *gpu_, file);
        images = trial.run(lists_kernels);
        judged.is_optional |= trial.is_foreign;
        judged.has_code |= file.runs.has_value();
    } else if (judged.has_code) {
        find_families(code, program, every_gpu_, file);
        images = listed_images(program);
    }
    if (lists_kernels) file.kernels = list_kernels(images, gpu_, options_);
    return judged;
}

}  // namespace gpuspec::inspecting
