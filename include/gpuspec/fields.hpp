// Every field, declared once as X(type, name, unit, description). These lists drive the structs, JSON, tables, Python,
// the C interface and the docs.
//
//     #define PRINT(type, name, unit, description) std::cout << #name << ": " << description << '\n';
//     GPUSPEC_HOST_FIELDS(PRINT)
//     #undef PRINT
#pragma once

// clang-format off
#define GPUSPEC_DEVICE_FIELDS(X) \
    X(std::string, name, none, "The name that the driver reports, or that was looked up") \
    X(std::string, product, none, "The catalog's product") \
    X(std::string, vendor, none, "nvidia, amd, intel, apple, ...") \
    X(Match, match, none, "exact, ambiguous, derived (an unlisted chip of a known architecture) or none") \
    X(Names, candidates, none, "The products that fit") \
    X(Names, misfits, none, "What was seen or given that the product does not have, such as another memory size") \
    X(Kind, kind, none, "discrete, integrated, partition or virtual; accelerator (no GPU) or npu (a client's)") \
    X(int, devices_per_board, none, "Whole devices on one board, or on one TPU or Neuron chip") \
    X(std::string, scope, none, "What one device is, where the vendor rates a larger whole") \
    X(State, state, none, "ready, hidden, no_driver, no_access, asleep or failed") \
    X(std::string, reason, none, "Why the device is not ready, or lacks an ordinal or its peaks") \
    X(Reason, reason_code, none, "What that is about: state, no_ordinal, no_runtime, unknown_share, clock_range or no_rating") \
    X(std::string, remedy, none, "What to do about that") \
    X(Runtime, runtime, none, "cuda, hip, xpu, mps, xla, hpu, npu, neuron or tt") \
    X(int, ordinal, none, "The index in that runtime, after the visibility masks") \
    X(std::string, pci_id, none, "Vendor and device id, as 10de:2330") \
    X(std::string, pci_revision, none, "The revision, as two hex digits") \
    X(std::string, pci_subsystem, none, "Subsystem vendor and device id") \
    X(std::string, pci_address, none, "domain:bus:device.function") \
    X(std::string, uuid, none, "The UUID, as the visibility masks take it") \
    X(std::string, partition, none, "Which partition or tile of the board this is") \
    X(std::string, memory_pool, none, "Devices with the same value share one memory and its bandwidth") \
    X(int, numa_node, none, "The nearest NUMA node") \
    X(int, pcie_generation, none, "The link's generation now; an idle GPU lowers it") \
    X(int, pcie_width, none, "The link's lanes now") \
    X(int, pcie_max_generation, none, "The highest generation of the link") \
    X(int, pcie_max_width, none, "The most lanes of the link") \
    X(std::string, driver, none, "The kernel driver") \
    X(std::string, driver_version, none, "The driver's version") \
    X(std::string, cuda_version, none, "The newest CUDA version that the driver supports") \
    X(std::string, arch, none, "The silicon's architecture: sm_90, gfx942, xe-hpg, apple-m4") \
    X(std::string, arch_override, none, "The architecture that HSA_OVERRIDE_GFX_VERSION makes the runtime assume") \
    X(std::string, family, none, "The architecture's family: Hopper, CDNA3") \
    X(ComputeCapability, compute_capability, none, "Major and minor; NVIDIA only") \
    X(int, sm_version, none, "The compute capability as one number: 90, 120") \
    X(Features, features, none, "What this product runs natively") \
    X(int, compute_units, none, "SMs, CUs (never WGPs), Xe-cores, or Apple, Ascend or Tensix cores") \
    X(int, clock_mhz, mhz, "The rated boost clock, else the best known") \
    X(int, matrix_clock_mhz, mhz, "The clock of the TF32 and narrower matrix peaks, where it is another") \
    X(int, board_clock_mhz, mhz, "The boost clock that this board's driver reports") \
    X(int, max_clock_mhz, mhz, "The highest clock that NVML allows") \
    X(std::int64_t, memory_bytes, bytes, "What this device can allocate, else the nominal size") \
    X(std::int64_t, memory_nominal_bytes, bytes, "The data sheet's size") \
    X(Names, memory_options, none, "The sizes that a buyer can choose, as 36GiB") \
    X(std::int64_t, memory_free_bytes, bytes, "What was free at detection") \
    X(std::int64_t, memory_dedicated_bytes, bytes, "On an integrated GPU, the memory set aside for it") \
    X(std::int64_t, memory_shared_bytes, bytes, "On an integrated GPU, the host memory that it may borrow") \
    X(bool, unified_memory, none, "Whether the GPU's memory is the host's") \
    X(std::string, memory_type, none, "HBM3, GDDR6X, ...") \
    X(int, memory_clock_mhz, mhz, "The memory clock, in the driver's own convention") \
    X(int, memory_bus_bits, bits, "The width of the memory bus") \
    X(double, bandwidth_bytes_per_s, bytes_per_s, "The rated memory bandwidth") \
    X(std::int64_t, l2_bytes, bytes, "The L2 cache of the whole device") \
    X(int, power_w, watts, "The board's rated power") \
    X(int, power_limit_w, watts, "The driver's default power limit") \
    X(std::string, link_type, none, "The product's own links to its peers: nvlink, xgmi, xelink or none") \
    X(int, link_count, none, "How many it has") \
    X(bool, link_needs_bridge, none, "Whether they work only through a bridge between cards, which is an extra") \
    X(double, link_bandwidth_bytes_per_s, bytes_per_s, "Their rating, all together and in one direction; 0 for PCIe alone") \
    X(double, link_peer_bandwidth_bytes_per_s, bytes_per_s, "The most of that which one peer can get") \
    GPUSPEC_LIMIT_FIELDS(X)

// The fields that an architecture settles, under the same names as in Arch.
#define GPUSPEC_LIMIT_FIELDS(X) \
    X(int, warp_size, none, "Threads in a warp or wavefront") \
    X(int, max_threads_per_unit, none, "Resident threads on one compute unit") \
    X(int, max_warps_per_unit, none, "Resident warps on one compute unit") \
    X(int, max_blocks_per_unit, none, "Resident blocks on one compute unit") \
    X(int, registers_per_unit, none, "32-bit vector registers of one compute unit") \
    X(int, shared_memory_per_unit_bytes, bytes, "Shared memory (LDS) of one compute unit") \
    X(int, shared_memory_per_block_optin_bytes, bytes, "The most shared memory that one block can ask for")

// The keys and units of dpctl's intel_device_info.
#define GPUSPEC_INTEL_FIELDS(X) \
    X(int, device_id, none, "The PCI device id") \
    X(int, gpu_eu_count, none, "Execution units") \
    X(int, gpu_hw_threads_per_eu, none, "Hardware threads of one execution unit") \
    X(int, gpu_eu_simd_width, none, "Physical SIMD lanes of one execution unit") \
    X(int, gpu_slices, none, "Slices") \
    X(int, gpu_subslices_per_slice, none, "The most subslices in a slice") \
    X(int, gpu_eu_count_per_subslice, none, "The most execution units in a subslice") \
    X(std::int64_t, max_mem_bandwidth, bytes_per_s, "The bandwidth that the driver reports") \
    X(std::int64_t, free_memory, bytes, "Free memory") \
    X(int, memory_clock_rate, mhz, "The memory clock that the driver reports") \
    X(int, memory_bus_width, bits, "The bus width that the driver reports; often the address width, 64")

#define GPUSPEC_HOST_FIELDS(X) \
    X(std::string, name, none, "The machine's name; a capture has none") \
    X(std::string, os, none, "linux, macos or windows") \
    X(std::string, cpu, none, "The processor's name") \
    X(int, cores, none, "Logical cores that this process may use, under its affinity and cgroup limits") \
    X(int, cores_total, none, "Logical cores of the machine") \
    X(std::int64_t, memory_bytes, bytes, "Memory that this process may use, under its cgroup limits") \
    X(std::int64_t, memory_total_bytes, bytes, "Memory of the machine") \
    X(std::int64_t, l1d_bytes, bytes, "One L1 data cache") \
    X(std::int64_t, l2_bytes, bytes, "One L2 cache") \
    X(std::int64_t, l3_bytes, bytes, "One L3 cache") \
    X(Names, vector_isa, none, "Vector and matrix extensions, narrowest first")
// clang-format on
