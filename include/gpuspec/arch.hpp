// Limits and features of GPU architectures, for kernels and hosts. Stand-alone C++17: copy this one file.
//
// Device code also has its own target's figures, as GPUSPEC_WARP_SIZE, GPUSPEC_HAS_BF16 and the other macros at the end
// of the file. Nothing is included, because NVRTC and hipRTC have no standard library.
//
//     static_assert(gpuspec::find_arch("gfx942")->warp_size == 64);
//     static_assert(gpuspec::find_arch("9.0")->has(gpuspec::Feature::tma));
#ifndef GPUSPEC_ARCH_HPP
#define GPUSPEC_ARCH_HPP

// ---------------------------------------------------------------------------------------------------------------------
// The figures. They are macros so that `#if` and the constexpr table read the same rows. Names that start with
// GPUSPEC_I_ are internal.
// clang-format off

// Bit i is Feature i. A flag means that the silicon runs it natively, not that an assembler accepts it.
#define GPUSPEC_I_BF16     0x0001U
#define GPUSPEC_I_FP16_MMA 0x0002U
#define GPUSPEC_I_BF16_MMA 0x0004U
#define GPUSPEC_I_TF32_MMA 0x0008U
#define GPUSPEC_I_INT8_MMA 0x0010U
#define GPUSPEC_I_INT4_MMA 0x0020U
#define GPUSPEC_I_FP64_MMA 0x0040U
#define GPUSPEC_I_FP8_MMA  0x0080U
#define GPUSPEC_I_FP4_MMA  0x0100U
#define GPUSPEC_I_SPARSE   0x0200U
#define GPUSPEC_I_ASYNC    0x0400U
#define GPUSPEC_I_TMA      0x0800U
#define GPUSPEC_I_CLUSTERS 0x1000U
#define GPUSPEC_I_WGMMA    0x2000U
#define GPUSPEC_I_TCGEN05  0x4000U

// The upper half of a row's features holds those that no source settles either way.
#define GPUSPEC_I_MAYBE(features) ((features) << 16)
#define GPUSPEC_I_SURE(features)  ((features) & 0xFFFFU)

#define GPUSPEC_I_MATRIX   (GPUSPEC_I_BF16 | GPUSPEC_I_FP16_MMA | GPUSPEC_I_BF16_MMA | GPUSPEC_I_INT8_MMA)
#define GPUSPEC_I_SINCE_80 (GPUSPEC_I_MATRIX | GPUSPEC_I_TF32_MMA | GPUSPEC_I_SPARSE | GPUSPEC_I_ASYNC)
#define GPUSPEC_I_SINCE_90 (GPUSPEC_I_SINCE_80 | GPUSPEC_I_TMA | GPUSPEC_I_CLUSTERS)
#define GPUSPEC_I_AMPERE   (GPUSPEC_I_SINCE_80 | GPUSPEC_I_INT4_MMA)
#define GPUSPEC_I_TCGEN    (GPUSPEC_I_TCGEN05 | GPUSPEC_I_FP8_MMA | GPUSPEC_I_FP4_MMA)
#define GPUSPEC_I_CDNA2    (GPUSPEC_I_MATRIX | GPUSPEC_I_FP64_MMA | GPUSPEC_I_ASYNC)
#define GPUSPEC_I_CDNA3    (GPUSPEC_I_CDNA2 | GPUSPEC_I_FP8_MMA | GPUSPEC_I_SPARSE)
#define GPUSPEC_I_RDNA3    (GPUSPEC_I_MATRIX | GPUSPEC_I_INT4_MMA)
#define GPUSPEC_I_RDNA4    (GPUSPEC_I_RDNA3 | GPUSPEC_I_FP8_MMA | GPUSPEC_I_SPARSE)
#define GPUSPEC_I_NARROW   (GPUSPEC_I_FP8_MMA | GPUSPEC_I_FP4_MMA)
#define GPUSPEC_I_CDNA5    (GPUSPEC_I_MATRIX | GPUSPEC_I_NARROW | GPUSPEC_I_SPARSE | GPUSPEC_I_ASYNC | GPUSPEC_I_TMA | GPUSPEC_I_CLUSTERS)
#define GPUSPEC_I_ANY_MMA  (GPUSPEC_I_RDNA4 | GPUSPEC_I_FP4_MMA | GPUSPEC_I_TF32_MMA | GPUSPEC_I_FP64_MMA)
// These features, where nothing is known about the other matrix types.
#define GPUSPEC_I_AT_LEAST(features) ((features) | GPUSPEC_I_MAYBE(GPUSPEC_I_ANY_MMA & ~(features)))

// Values of GPUSPEC_CC. A higher one is no superset of a lower one: ask GPUSPEC_HAS_* about features.
#define GPUSPEC_CC_KEPLER             300
#define GPUSPEC_CC_MAXWELL            500
#define GPUSPEC_CC_PASCAL             600
#define GPUSPEC_CC_PASCAL_X2          620
#define GPUSPEC_CC_VOLTA              700
#define GPUSPEC_CC_VOLTA_XAVIER       720
#define GPUSPEC_CC_TURING             750
#define GPUSPEC_CC_AMPERE             800
#define GPUSPEC_CC_AMPERE2            860
#define GPUSPEC_CC_AMPERE2_ORIN       870
#define GPUSPEC_CC_ADA                890
#define GPUSPEC_CC_HOPPER             900
#define GPUSPEC_CC_BLACKWELL         1000
#define GPUSPEC_CC_BLACKWELL_ULTRA   1030
#define GPUSPEC_CC_RUBIN             1070
#define GPUSPEC_CC_BLACKWELL_THOR    1100  // 1010 before CUDA 13
#define GPUSPEC_CC_BLACKWELL_GEFORCE 1200

// Values of GPUSPEC_GEN, AMD's generations.
#define GPUSPEC_GEN_GCN3     30  // and GCN4, which has its instructions
#define GPUSPEC_GEN_GCN5     50
#define GPUSPEC_GEN_CDNA1   110
#define GPUSPEC_GEN_CDNA2   120
#define GPUSPEC_GEN_CDNA3   130
#define GPUSPEC_GEN_CDNA4   140
#define GPUSPEC_GEN_CDNA5   150
#define GPUSPEC_GEN_RDNA1   210
#define GPUSPEC_GEN_RDNA2   220
#define GPUSPEC_GEN_RDNA3   230
#define GPUSPEC_GEN_RDNA3_5 235
#define GPUSPEC_GEN_RDNA4M  237
#define GPUSPEC_GEN_RDNA4   240
#define GPUSPEC_GEN_RDNA5   250

// A row is (family, capability, generation, warp size, warps, blocks, Ki registers, KiB shared, KiB shared for one
// block, FP32 lanes, features, features that need an `a` or `f` target), all for one unit. 0 is "not established".
#define GPUSPEC_I_SM(family, capability, warps, blocks, shared, optin, lanes, features, suffixed) \
    (family, capability, 0, 32, warps, blocks, 64, shared, optin, lanes, (features), (suffixed))
#define GPUSPEC_I_CU(family, generation, wave, waves, registers, lds, features) \
    (family, 0, GPUSPEC_GEN_##generation, wave, waves, waves, registers, lds, lds, 0, (features), 0U)

// Sources: ptxas 12.9 to 13.5, cuda_occupancy.h, CCCL's arch_traits.h, the CUDA Programming Guide's appendix on
// compute capabilities; lanes from helper_cuda.h of NVIDIA/cuda-samples. Kepler is from copies of the table of NVIDIA's
// occupancy calculator. sm_107 has 328 KiB of shared memory only for launches that ask for an oversized share.
//                                     family        cc warps blocks KiB block lanes  features, and those behind a suffix
#define GPUSPEC_I_sm_30  GPUSPEC_I_SM("Kepler",     30, 64, 16,  48,  48, 192, 0U, 0U)
#define GPUSPEC_I_sm_32  GPUSPEC_I_SM("Kepler",     32, 64, 16,  48,  48, 192, 0U, 0U)
#define GPUSPEC_I_sm_35  GPUSPEC_I_SM("Kepler",     35, 64, 16,  48,  48, 192, 0U, 0U)
#define GPUSPEC_I_sm_37  ("Kepler", 37, 0, 32, 64, 16, 128, 112, 48, 192, 0U, 0U)  // twice the registers of any other
#define GPUSPEC_I_sm_50  GPUSPEC_I_SM("Maxwell",    50, 64, 32,  64,  48, 128, 0U, 0U)
#define GPUSPEC_I_sm_52  GPUSPEC_I_SM("Maxwell",    52, 64, 32,  96,  48, 128, 0U, 0U)
#define GPUSPEC_I_sm_53  GPUSPEC_I_SM("Maxwell",    53, 64, 32,  64,  48, 128, 0U, 0U)
#define GPUSPEC_I_sm_60  GPUSPEC_I_SM("Pascal",     60, 64, 32,  64,  48,  64, 0U, 0U)
#define GPUSPEC_I_sm_61  GPUSPEC_I_SM("Pascal",     61, 64, 32,  96,  48, 128, 0U, 0U)
#define GPUSPEC_I_sm_62  GPUSPEC_I_SM("Pascal",     62, 64, 32,  64,  48, 128, 0U, 0U)
#define GPUSPEC_I_sm_70  GPUSPEC_I_SM("Volta",      70, 64, 32,  96,  96,  64, GPUSPEC_I_FP16_MMA, 0U)
#define GPUSPEC_I_sm_72  GPUSPEC_I_SM("Volta",      72, 64, 32,  96,   0,  64, GPUSPEC_I_FP16_MMA | GPUSPEC_I_INT8_MMA, 0U)
#define GPUSPEC_I_sm_75  GPUSPEC_I_SM("Turing",     75, 32, 16,  64,  64,  64, GPUSPEC_I_FP16_MMA | GPUSPEC_I_INT8_MMA | GPUSPEC_I_INT4_MMA, 0U)
#define GPUSPEC_I_sm_80  GPUSPEC_I_SM("Ampere",     80, 64, 32, 164, 163,  64, GPUSPEC_I_AMPERE | GPUSPEC_I_FP64_MMA, 0U)
#define GPUSPEC_I_sm_86  GPUSPEC_I_SM("Ampere",     86, 48, 16, 100,  99, 128, GPUSPEC_I_AMPERE, 0U)
#define GPUSPEC_I_sm_87  GPUSPEC_I_SM("Ampere",     87, 48, 16, 164, 163, 128, GPUSPEC_I_AMPERE, 0U)
#define GPUSPEC_I_sm_88  GPUSPEC_I_SM("Ampere",     88, 48, 16, 100,  99,   0, GPUSPEC_I_AMPERE | GPUSPEC_I_MAYBE(GPUSPEC_I_FP64_MMA), 0U)
#define GPUSPEC_I_sm_89  GPUSPEC_I_SM("Ada",        89, 48, 24, 100,  99, 128, GPUSPEC_I_AMPERE | GPUSPEC_I_FP8_MMA, 0U)
#define GPUSPEC_I_sm_90  GPUSPEC_I_SM("Hopper",     90, 64, 32, 228, 227, 128, GPUSPEC_I_SINCE_90 | GPUSPEC_I_FP64_MMA, GPUSPEC_I_WGMMA | GPUSPEC_I_FP8_MMA)
#define GPUSPEC_I_sm_100 GPUSPEC_I_SM("Blackwell", 100, 64, 32, 228, 227, 128, GPUSPEC_I_SINCE_90 | GPUSPEC_I_FP64_MMA, GPUSPEC_I_TCGEN)
#define GPUSPEC_I_sm_101 GPUSPEC_I_SM("Blackwell", 101, 48, 24, 228,   0, 128, GPUSPEC_I_SINCE_90, GPUSPEC_I_TCGEN)
#define GPUSPEC_I_sm_103 GPUSPEC_I_SM("Blackwell", 103, 64, 32, 228, 227, 128, GPUSPEC_I_SINCE_90, GPUSPEC_I_TCGEN)
#define GPUSPEC_I_sm_107 GPUSPEC_I_SM("Rubin",     107, 32, 16, 228, 227, 128, GPUSPEC_I_SINCE_90 | GPUSPEC_I_MAYBE(GPUSPEC_I_FP64_MMA), GPUSPEC_I_TCGEN)
#define GPUSPEC_I_sm_110 GPUSPEC_I_SM("Blackwell", 110, 48, 24, 228, 227, 128, GPUSPEC_I_SINCE_90, GPUSPEC_I_TCGEN)
#define GPUSPEC_I_sm_120 GPUSPEC_I_SM("Blackwell", 120, 48, 24, 100,  99, 128, GPUSPEC_I_SINCE_90 | GPUSPEC_I_FP8_MMA, GPUSPEC_I_FP4_MMA)
#define GPUSPEC_I_sm_121 GPUSPEC_I_SM("Blackwell", 121, 48, 24, 100,  99, 128, GPUSPEC_I_SINCE_90 | GPUSPEC_I_FP8_MMA, GPUSPEC_I_FP4_MMA)

// Sources: LLVM 19 to 23 (what the assembler accepts, the occupancy that it reports, AMDGPUBaseInfo.cpp) and ROCm's
// gpu-arch-specs.rst. Per CU, never per WGP; RDNA in wave32. Half of gfx908's registers only accumulate.
//                                      family     generation wave waves Kiregs KiB features
#define GPUSPEC_I_gfx801  GPUSPEC_I_CU("GCN3",    GCN3,    64, 40,  64,  64, GPUSPEC_I_ASYNC)
#define GPUSPEC_I_gfx802  GPUSPEC_I_gfx801
#define GPUSPEC_I_gfx803  GPUSPEC_I_CU("GCN3/4",  GCN3,    64, 40,  64,  64, GPUSPEC_I_ASYNC)
#define GPUSPEC_I_gfx805  GPUSPEC_I_gfx801
#define GPUSPEC_I_gfx810  GPUSPEC_I_gfx801
#define GPUSPEC_I_gfx900  GPUSPEC_I_CU("GCN5",    GCN5,    64, 40,  64,  64, GPUSPEC_I_ASYNC)
#define GPUSPEC_I_gfx902  GPUSPEC_I_gfx900
#define GPUSPEC_I_gfx904  GPUSPEC_I_gfx900
#define GPUSPEC_I_gfx906  GPUSPEC_I_CU("GCN5.1",  GCN5,    64, 40,  64,  64, GPUSPEC_I_ASYNC)
#define GPUSPEC_I_gfx908  GPUSPEC_I_CU("CDNA1",   CDNA1,   64, 40, 128,  64, GPUSPEC_I_MATRIX | GPUSPEC_I_ASYNC)
#define GPUSPEC_I_gfx909  GPUSPEC_I_gfx900
#define GPUSPEC_I_gfx90a  GPUSPEC_I_CU("CDNA2",   CDNA2,   64, 32, 128,  64, GPUSPEC_I_CDNA2)
#define GPUSPEC_I_gfx90c  GPUSPEC_I_gfx900
#define GPUSPEC_I_gfx940  GPUSPEC_I_gfx942
#define GPUSPEC_I_gfx941  GPUSPEC_I_gfx942
#define GPUSPEC_I_gfx942  GPUSPEC_I_CU("CDNA3",   CDNA3,   64, 32, 128,  64, GPUSPEC_I_CDNA3 | GPUSPEC_I_TF32_MMA)
#define GPUSPEC_I_gfx950  GPUSPEC_I_CU("CDNA4",   CDNA4,   64, 32, 128, 160, GPUSPEC_I_CDNA3 | GPUSPEC_I_FP4_MMA)
#define GPUSPEC_I_gfx1010 GPUSPEC_I_CU("RDNA1",   RDNA1,   32, 40,  64,  64, GPUSPEC_I_ASYNC)
#define GPUSPEC_I_gfx1011 GPUSPEC_I_gfx1010
#define GPUSPEC_I_gfx1012 GPUSPEC_I_gfx1010
#define GPUSPEC_I_gfx1013 GPUSPEC_I_gfx1010
#define GPUSPEC_I_gfx1030 GPUSPEC_I_CU("RDNA2",   RDNA2,   32, 32,  64,  64, GPUSPEC_I_ASYNC)
#define GPUSPEC_I_gfx1031 GPUSPEC_I_gfx1030
#define GPUSPEC_I_gfx1032 GPUSPEC_I_gfx1030
#define GPUSPEC_I_gfx1033 GPUSPEC_I_gfx1030
#define GPUSPEC_I_gfx1034 GPUSPEC_I_gfx1030
#define GPUSPEC_I_gfx1035 GPUSPEC_I_gfx1030
#define GPUSPEC_I_gfx1036 GPUSPEC_I_gfx1030
#define GPUSPEC_I_gfx1100 GPUSPEC_I_CU("RDNA3",   RDNA3,   32, 32,  96,  64, GPUSPEC_I_RDNA3)
#define GPUSPEC_I_gfx1101 GPUSPEC_I_gfx1100
#define GPUSPEC_I_gfx1102 GPUSPEC_I_CU("RDNA3",   RDNA3,   32, 32,  64,  64, GPUSPEC_I_RDNA3)
#define GPUSPEC_I_gfx1103 GPUSPEC_I_gfx1102
#define GPUSPEC_I_gfx1150 GPUSPEC_I_CU("RDNA3.5", RDNA3_5, 32, 32,  64,  64, GPUSPEC_I_RDNA3)
#define GPUSPEC_I_gfx1151 GPUSPEC_I_CU("RDNA3.5", RDNA3_5, 32, 32,  96,  64, GPUSPEC_I_RDNA3)
#define GPUSPEC_I_gfx1152 GPUSPEC_I_gfx1150
#define GPUSPEC_I_gfx1153 GPUSPEC_I_gfx1150
#define GPUSPEC_I_gfx1154 GPUSPEC_I_gfx1150
#define GPUSPEC_I_gfx1170 GPUSPEC_I_CU("RDNA4m",  RDNA4M,  32, 32,  64,  64, GPUSPEC_I_RDNA4)
#define GPUSPEC_I_gfx1171 GPUSPEC_I_gfx1170
#define GPUSPEC_I_gfx1172 GPUSPEC_I_gfx1170
#define GPUSPEC_I_gfx1200 GPUSPEC_I_CU("RDNA4",   RDNA4,   32, 32,  96,  64, GPUSPEC_I_RDNA4)
#define GPUSPEC_I_gfx1201 GPUSPEC_I_gfx1200
#define GPUSPEC_I_gfx1250 GPUSPEC_I_CU("CDNA5",   CDNA5,   32, 64, 128, 320, GPUSPEC_I_CDNA5)
#define GPUSPEC_I_gfx1251 GPUSPEC_I_CU("CDNA5",   CDNA5,   32, 64, 128, 320, GPUSPEC_I_CDNA5 | GPUSPEC_I_FP64_MMA)

#define GPUSPEC_I_EACH_NVIDIA(F) \
    F(sm_30) F(sm_32) F(sm_35) F(sm_37) \
    F(sm_50) F(sm_52) F(sm_53) F(sm_60) F(sm_61) F(sm_62) F(sm_70) F(sm_72) F(sm_75) F(sm_80) F(sm_86) F(sm_87) \
    F(sm_88) F(sm_89) F(sm_90) F(sm_100) F(sm_101) F(sm_103) F(sm_107) F(sm_110) F(sm_120) F(sm_121)
#define GPUSPEC_I_EACH_AMD(F) \
    F(gfx801) F(gfx802) F(gfx803) F(gfx805) F(gfx810) \
    F(gfx900) F(gfx902) F(gfx904) F(gfx906) F(gfx908) F(gfx909) F(gfx90a) F(gfx90c) F(gfx940) F(gfx941) F(gfx942) \
    F(gfx950) F(gfx1010) F(gfx1011) F(gfx1012) F(gfx1013) F(gfx1030) F(gfx1031) F(gfx1032) F(gfx1033) F(gfx1034) \
    F(gfx1035) F(gfx1036) F(gfx1100) F(gfx1101) F(gfx1102) F(gfx1103) F(gfx1150) F(gfx1151) F(gfx1152) F(gfx1153) \
    F(gfx1154) F(gfx1170) F(gfx1171) F(gfx1172) F(gfx1200) F(gfx1201) F(gfx1250) F(gfx1251)

// From __CUDA_ARCH__ to a row.
#define GPUSPEC_I_CUDA_300  sm_30
#define GPUSPEC_I_CUDA_320  sm_32
#define GPUSPEC_I_CUDA_350  sm_35
#define GPUSPEC_I_CUDA_370  sm_37
#define GPUSPEC_I_CUDA_500  sm_50
#define GPUSPEC_I_CUDA_520  sm_52
#define GPUSPEC_I_CUDA_530  sm_53
#define GPUSPEC_I_CUDA_600  sm_60
#define GPUSPEC_I_CUDA_610  sm_61
#define GPUSPEC_I_CUDA_620  sm_62
#define GPUSPEC_I_CUDA_700  sm_70
#define GPUSPEC_I_CUDA_720  sm_72
#define GPUSPEC_I_CUDA_750  sm_75
#define GPUSPEC_I_CUDA_800  sm_80
#define GPUSPEC_I_CUDA_860  sm_86
#define GPUSPEC_I_CUDA_870  sm_87
#define GPUSPEC_I_CUDA_880  sm_88
#define GPUSPEC_I_CUDA_890  sm_89
#define GPUSPEC_I_CUDA_900  sm_90
#define GPUSPEC_I_CUDA_1000 sm_100
#define GPUSPEC_I_CUDA_1010 sm_101
#define GPUSPEC_I_CUDA_1030 sm_103
#define GPUSPEC_I_CUDA_1070 sm_107
#define GPUSPEC_I_CUDA_1100 sm_110
#define GPUSPEC_I_CUDA_1200 sm_120
#define GPUSPEC_I_CUDA_1210 sm_121
// clang-format on

// clang puts constexpr functions on the device by itself; NVIDIA's compilers must be told.
#if defined(__NVCC__) || defined(__CUDACC_RTC__)
#define GPUSPEC_I_FUNCTION __host__ __device__ constexpr
#else
#define GPUSPEC_I_FUNCTION constexpr
#endif

namespace gpuspec {

/// What an architecture may run natively. An `_mma` is a matrix instruction for that type.
enum class Feature : unsigned char {
    bf16,  ///< any native BF16 arithmetic: vector, dot product or matrix
    fp16_mma,
    bf16_mma,
    tf32_mma,
    int8_mma,
    int4_mma,
    fp64_mma,
    fp8_mma,
    fp4_mma,
    sparse_mma,
    async_copy,  ///< cp.async; on AMD, a load straight into LDS
    tma,         ///< on AMD, the tensor data mover
    clusters,
    wgmma,
    tcgen05,
};
/// How many features there are.
inline constexpr int feature_count = static_cast<int>(Feature::tcgen05) + 1;
static_assert(GPUSPEC_I_TCGEN05 == 1U << (feature_count - 1), "each feature needs its bit");
static_assert(feature_count <= 16, "GPUSPEC_I_MAYBE needs the upper half");

/// A feature's name, as it is spelt in the enumeration.
GPUSPEC_I_FUNCTION const char* feature_name(Feature feature) {
    const char* const names[feature_count] = {"bf16",       "fp16_mma", "bf16_mma", "tf32_mma", "int8_mma",
                                              "int4_mma",   "fp64_mma", "fp8_mma",  "fp4_mma",  "sparse_mma",
                                              "async_copy", "tma",      "clusters", "wgmma",    "tcgen05"};
    return names[static_cast<int>(feature)];
}

/// A set of features.
struct Features {
    unsigned bits = 0;  ///< bit i is Feature i

    /// Whether the feature is in the set.
    GPUSPEC_I_FUNCTION bool has(Feature feature) const { return (bits >> static_cast<int>(feature) & 1U) != 0; }
    friend GPUSPEC_I_FUNCTION bool operator==(Features a, Features b) { return a.bits == b.bits; }
    friend GPUSPEC_I_FUNCTION bool operator!=(Features a, Features b) { return a.bits != b.bits; }
};

/// An architecture's limits and features. A limit of 0 is not established. A unit is an SM, a CU (never a WGP), an
/// Xe-core, an older Intel GPU's EU, or an Apple GPU core.
struct Arch {
    const char* name = "";         ///< sm_90, gfx942, xe-hpg, apple-m4
    const char* vendor = "";       ///< nvidia, amd, intel or apple
    const char* family = "";       ///< Hopper, CDNA3
    const char* unit = "";         ///< what the vendor calls one: SM, CU, Xe-core
    int major = 0;                 ///< compute capability; 0 off NVIDIA
    int minor = 0;                 ///< the 6 of 8.6
    int generation = 0;            ///< a GPUSPEC_GEN_* value; 0 off AMD
    int warp_size = 0;             ///< 0 on Intel, where each kernel picks one of `warp_sizes`
    int warp_sizes = 0;            ///< every size that a kernel can be built for, or-ed together: 32 | 64 on RDNA
    int max_threads_per_unit = 0;  ///< resident threads
    int max_warps_per_unit = 0;    ///< resident warps
    int max_blocks_per_unit = 0;   ///< resident blocks
    int registers_per_unit = 0;    ///< 32-bit vector registers
    int shared_memory_per_unit_bytes = 0;         ///< on AMD, LDS
    int shared_memory_per_block_optin_bytes = 0;  ///< the most that one block can ask for
    int lanes_per_unit = 0;                       ///< FP32 lanes ("CUDA cores") in one SM; NVIDIA only
    int engines_per_unit = 0;                     ///< EUs; Intel only
    int units_per_wgp = 1;                        ///< 2 on RDNA
    Features features{};                          ///< what the silicon runs natively, given the right compile target
    Features suffixed_features{};                 ///< those of them that need an `a` or `f` target
    Features unknown_features{};                  ///< neither established nor ruled out

    /// True only where the feature is known to be there.
    GPUSPEC_I_FUNCTION bool has(Feature feature) const { return features.has(feature); }

    /// "ocp" (E4M3, E5M2), or CDNA3's "fnuz", whose bits mean other values; nullptr without FP8.
    GPUSPEC_I_FUNCTION const char* fp8_format() const {
        if (!has(Feature::fp8_mma) && !suffixed_features.has(Feature::fp8_mma)) return nullptr;
        return generation == GPUSPEC_GEN_CDNA3 ? "fnuz" : "ocp";
    }
};

namespace detail {

GPUSPEC_I_FUNCTION Arch with_features(Arch arch, unsigned features) {
    arch.features = {GPUSPEC_I_SURE(features)};
    arch.unknown_features = {features >> 16};
    return arch;
}

GPUSPEC_I_FUNCTION Arch from_row(const char* name, const char* family, int capability, int generation, int warp_size,
                                 int warps, int blocks, int registers_ki, int shared_kib, int optin_kib, int lanes,
                                 unsigned features, unsigned suffixed) {
    const bool nvidia = capability != 0;
    const bool rdna = generation >= GPUSPEC_GEN_RDNA1;
    Arch arch{name, nvidia ? "nvidia" : "amd", family, nvidia ? "SM" : "CU", capability / 10, capability % 10};
    arch.generation = generation;
    arch.warp_size = warp_size;
    arch.warp_sizes = rdna ? 32 | 64 : warp_size;
    arch.max_threads_per_unit = warps * warp_size;
    arch.max_warps_per_unit = warps;
    arch.max_blocks_per_unit = blocks;
    arch.registers_per_unit = registers_ki * 1024;
    arch.shared_memory_per_unit_bytes = shared_kib * 1024;
    arch.shared_memory_per_block_optin_bytes = optin_kib * 1024;
    arch.lanes_per_unit = lanes;
    arch.units_per_wgp = rdna ? 2 : 1;
    arch.suffixed_features = {suffixed};
    return with_features(arch, features | suffixed);
}

GPUSPEC_I_FUNCTION Arch intel(const char* name, const char* family, const char* unit, int warp_sizes, int engines,
                              int threads_per_engine, int registers_ki, int shared_kib, int optin_kib,
                              unsigned features) {
    Arch arch{name, "intel", family, unit};
    arch.warp_sizes = warp_sizes;
    arch.max_warps_per_unit = engines * threads_per_engine;
    arch.registers_per_unit = registers_ki * 1024;
    arch.shared_memory_per_unit_bytes = shared_kib * 1024;
    arch.shared_memory_per_block_optin_bytes = optin_kib * 1024;
    arch.engines_per_unit = engines;
    return with_features(arch, features);
}

GPUSPEC_I_FUNCTION Arch apple(const char* name, const char* family, int simd_width, int optin_kib, unsigned features) {
    Arch arch{name, "apple", family, "GPU core"};
    arch.warp_size = arch.warp_sizes = simd_width;
    arch.shared_memory_per_block_optin_bytes = optin_kib * 1024;
    return with_features(arch, features);
}

}  // namespace detail

#define GPUSPEC_I_UNPACK(...) __VA_ARGS__
#define GPUSPEC_I_APPLY(macro, row) macro row
#define GPUSPEC_I_ENTRY(name) detail::from_row(#name, GPUSPEC_I_APPLY(GPUSPEC_I_UNPACK, GPUSPEC_I_##name)),

// clang-format off
/// Each vendor's architectures, oldest first.
inline constexpr Arch archs[] = {
    GPUSPEC_I_EACH_NVIDIA(GPUSPEC_I_ENTRY)
    GPUSPEC_I_EACH_AMD(GPUSPEC_I_ENTRY)
    // LLVM's description of this one is unfinished, so it has no limits here, and kernels must assume another's.
    detail::from_row("gfx1310", "RDNA5", 0, GPUSPEC_GEN_RDNA5, 32, 0, 0, 0, 0, 0, 0, GPUSPEC_I_MAYBE(GPUSPEC_I_ANY_MMA | GPUSPEC_I_CDNA5), 0U),
    // Sources: intel/compute-runtime (hw_info_*.cpp, release helpers), the graphics compiler's DPAS.md, the oneAPI GPU
    // Optimization Guide. A warp is a hardware thread; registers assume 128 for each.
    // The EU counts of Xe-LPG, Xe-HPG, Xe2 and Xe3 are second-hand. Xe3P is from oneDNN's device_info.cpp; its shared
    // memory differs by product. So do Gen9's threads: 6 on Atom parts, else 7. Before Xe the unit is the EU, because
    // subslices differ in size, even within one chip.
    //                                                        sub-groups  EUs threads Kiregs KiB block
    detail::intel("gen7.5",      "Gen7.5",  "EU",                      0,  1, 0,   0,   0,   0, 0U),
    detail::intel("gen8",        "Gen8",    "EU",                      0,  1, 0,   0,   0,   0, 0U),
    detail::intel("gen9",        "Gen9",    "EU",            8 | 16 | 32,  1, 0,   0,   0,  64, 0U),
    detail::intel("gen11",       "Gen11",   "EU",            8 | 16 | 32,  1, 7,   7,   0,  64, 0U),
    detail::intel("xe-lp",       "Xe-LP",   "dual subslice", 8 | 16 | 32, 16, 7, 112,   0,  64, 0U),
    detail::intel("xe-lpg",      "Xe-LPG",  "Xe-core",       8 | 16 | 32, 16, 8, 128,   0,  64, 0U),
    detail::intel("xe-lpg-plus", "Xe-LPG+", "Xe-core",       8 | 16 | 32, 16, 8, 128,   0,  64, GPUSPEC_I_MATRIX | GPUSPEC_I_INT4_MMA),
    detail::intel("xe-hpg",      "Xe-HPG",  "Xe-core",       8 | 16 | 32, 16, 8, 128,   0,  64, GPUSPEC_I_MATRIX | GPUSPEC_I_INT4_MMA),
    detail::intel("xe-hpc",      "Xe-HPC",  "Xe-core",           16 | 32,  8, 8, 128,   0, 128, GPUSPEC_I_MATRIX | GPUSPEC_I_INT4_MMA | GPUSPEC_I_TF32_MMA),
    detail::intel("xe2",         "Xe2",     "Xe-core",           16 | 32,  8, 8, 128, 128, 128, GPUSPEC_I_MATRIX | GPUSPEC_I_INT4_MMA | GPUSPEC_I_TF32_MMA),
    detail::intel("xe3",         "Xe3",     "Xe-core",           16 | 32,  8, 10,  0,   0, 128, GPUSPEC_I_MATRIX | GPUSPEC_I_INT4_MMA | GPUSPEC_I_TF32_MMA),
    detail::intel("xe3p",        "Xe3P",    "Xe-core",           16 | 32,  8, 0,   0,   0,   0, GPUSPEC_I_AT_LEAST(GPUSPEC_I_MATRIX)),
    // The family is Metal's MTLGPUFamily. Sources: the Metal Feature Set Tables; for the matrix units of A19
    // and M5, the measurements at tzakharko.github.io/apple-neural-accelerators-benchmark.
    // The families of A18, A19, M5 and M6 are second-hand.
    //                                 SIMD KiB
    detail::apple("apple-a13", "Apple6",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-a14", "Apple7",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-a15", "Apple8",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-a16", "Apple8",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-a17", "Apple9",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-a18", "Apple9",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-a19", "Apple10", 32, 32, GPUSPEC_I_AT_LEAST(GPUSPEC_I_FP16_MMA | GPUSPEC_I_INT8_MMA)),
    detail::apple("apple-m1",  "Apple7",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-m2",  "Apple8",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-m3",  "Apple9",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-m4",  "Apple9",  32, 32, GPUSPEC_I_MAYBE(GPUSPEC_I_BF16)),
    detail::apple("apple-m5",  "Apple10", 32, 32, GPUSPEC_I_AT_LEAST(GPUSPEC_I_FP16_MMA | GPUSPEC_I_INT8_MMA)),
    detail::apple("apple-m6",  "Apple11",  0,  0, GPUSPEC_I_AT_LEAST(0U)),
};
// clang-format on

namespace detail {

using Size = decltype(sizeof 0);

// Reads a name as people type it: in any case, with or without spaces, hyphens and underscores.
class NameReader {
public:
    GPUSPEC_I_FUNCTION NameReader(const char* text, Size length) : next_(text), end_(text + length) { skip(); }

    GPUSPEC_I_FUNCTION bool done() const { return next_ == end_; }

    // Consumes all of `word` or nothing.
    GPUSPEC_I_FUNCTION bool take(const char* word) {
        NameReader rest = *this;
        for (; *word != '\0'; ++word) {
            if (is_separator(*word)) continue;
            if (rest.peek() != *word) return false;
            rest.advance();
        }
        *this = rest;
        return true;
    }

    // -1 if no digit is next.
    GPUSPEC_I_FUNCTION int take_digit() {
        const int digit = peek() - '0';
        if (digit < 0 || digit > 9) return -1;
        advance();
        return digit;
    }

private:
    GPUSPEC_I_FUNCTION static bool is_separator(char c) {
        return c == '_' || c == '-' || c == ' ' || (c >= '\t' && c <= '\r');
    }
    GPUSPEC_I_FUNCTION char peek() const {
        if (done()) return '\0';
        return *next_ >= 'A' && *next_ <= 'Z' ? static_cast<char>(*next_ - 'A' + 'a') : *next_;
    }
    GPUSPEC_I_FUNCTION void skip() {
        while (!done() && is_separator(*next_)) ++next_;
    }
    GPUSPEC_I_FUNCTION void advance() {
        ++next_;
        skip();
    }

    const char* next_;
    const char* end_;
};

// A CUDA target as nvcc, PyTorch or CMake spell it.
struct CudaName {
    int capability = 0;  // 103 for 10.3; 0 if the text is no CUDA target
    char suffix = '\0';  // 'a' or 'f'
    bool binary = true;
    bool ptx = false;
};

GPUSPEC_I_FUNCTION CudaName read_cuda_name(NameReader text) {
    CudaName name;
    if (text.take("compute")) {
        name.binary = false;
        name.ptx = true;
    } else if (!text.take("sm")) {
        text.take("cc");
    }
    int number = 0;
    for (int digit = 0; number < 100 && (digit = text.take_digit()) >= 0;) number = number * 10 + digit;
    // The minor is always one digit: 120 is 12.0, and 1.20 is nothing.
    if (text.take(".")) {
        const int minor = text.take_digit();
        number = minor < 0 || number >= 100 ? 0 : number * 10 + minor;
    }
    if (number >= 90 && text.take("a")) {
        name.suffix = 'a';
    } else if (number >= 100 && text.take("f")) {
        name.suffix = 'f';
    }
    if (text.take("virtual")) {
        name.binary = false;
        name.ptx = true;
    } else if (!text.take("real") && text.take("+ptx")) {
        name.ptx = true;
    }
    name.capability = text.done() && number >= 10 ? number : 0;
    return name;
}

// The name, and whatever may follow it without changing the architecture. Not for NVIDIA.
GPUSPEC_I_FUNCTION bool is_name_of(const Arch& arch, NameReader rest) {
    if (!rest.take(arch.name)) return false;
    if (arch.generation != 0) {
        while (rest.take(":xnack") || rest.take(":sramecc")) rest.take("+");  // a minus reads as a separator
    } else if (arch.name[0] == 'a') {
        if (!rest.take("pro") && !rest.take("max")) rest.take("ultra");
    } else if (arch.name[0] == 'g') {
        if (arch.name[3] == '9') rest.take(".5");
    } else if (arch.name[2] == '2' || arch.name[2] == '3') {
        if (!rest.take("hpg") && !rest.take("xpc")) rest.take("lpg");
    }
    return rest.done();
}

}  // namespace detail

/// The architecture that a name means, or nullptr: sm_90, SM90, 9.0, 90a, compute_86, 8.6+PTX, 86-real,
/// gfx942:sramecc+:xnack-, Xe-HPG, apple-m4. In device code under nvcc the name must be a constant: the table
/// is not copied to the device, where it would add 18 kB to the PTX of every file.
GPUSPEC_I_FUNCTION const Arch* find_arch(const char* text, detail::Size length) {
    detail::NameReader name(text, length);
    const int capability = detail::read_cuda_name(name).capability;
    if (detail::NameReader rest = name; rest.take("xe-lpg+") && rest.done()) name = {"xe-lpg-plus", 11};
    name.take("amdgcn-amd-amdhsa");
    for (const Arch& arch : archs) {
        if (arch.major != 0 ? arch.major * 10 + arch.minor == capability : detail::is_name_of(arch, name)) return &arch;
    }
    return nullptr;
}

GPUSPEC_I_FUNCTION const Arch* find_arch(const char* text) {
    if (text == nullptr) return nullptr;
    detail::Size length = 0;
    while (text[length] != '\0') ++length;
    return find_arch(text, length);
}

}  // namespace gpuspec

// ---------------------------------------------------------------------------------------------------------------------
// The current compile target. Every macro works in `#if`, array sizes and __launch_bounds__.
// clang-format off

#define GPUSPEC_I_PASTE(a, b) a##b
#define GPUSPEC_I_JOIN(a, b) GPUSPEC_I_PASTE(a, b)
#define GPUSPEC_I_QUOTE(name) #name
#define GPUSPEC_I_STRING(name) GPUSPEC_I_QUOTE(name)
// The second argument after expansion: a macro that expands to "~, x" pushes x in front of a default.
#define GPUSPEC_I_PICK_SECOND(first, second, ...) second
#define GPUSPEC_I_SECOND(...) GPUSPEC_I_APPLY(GPUSPEC_I_PICK_SECOND, (__VA_ARGS__))
#define GPUSPEC_I_ROW_FOUND(...) ~, 1
#define GPUSPEC_I_IS_ROW(row) GPUSPEC_I_SECOND(GPUSPEC_I_ROW_FOUND row, 0, ~)
#define GPUSPEC_I_IS_KNOWN(name) GPUSPEC_I_IS_ROW(GPUSPEC_I_JOIN(GPUSPEC_I_, name))
// clang defines __gfx942__ as 1 and names its target in no other way that the preprocessor can use.
#define GPUSPEC_I_WHEN_1(name) ~, name
#define GPUSPEC_I_NAME_IF_TARGET(name) GPUSPEC_I_SECOND(GPUSPEC_I_JOIN(GPUSPEC_I_WHEN_, __##name##__)(name), , ~)

#if defined(__CUDA_ARCH__) && !defined(__AMDGCN__)
#define GPUSPEC_DEVICE_PASS 1
#define GPUSPEC_I_DETECTED GPUSPEC_I_JOIN(GPUSPEC_I_CUDA_, __CUDA_ARCH__)
#elif defined(__HIP_DEVICE_COMPILE__)
#define GPUSPEC_DEVICE_PASS 1
#define GPUSPEC_I_DETECTED GPUSPEC_I_EACH_AMD(GPUSPEC_I_NAME_IF_TARGET)
#else
// A host pass serves every target of the build, so it has no true limits. These placeholders keep kernels well-formed
// there, and host code must not use them: it asks find_arch about the GPU that it has.
#define GPUSPEC_DEVICE_PASS 0
#define GPUSPEC_I_DETECTED host_pass
#define GPUSPEC_I_host_pass ("", 0, 0, 32, 32, 16, 64, 48, 48, 0, 0U, 0U)
#endif

#if GPUSPEC_I_IS_KNOWN(GPUSPEC_I_DETECTED)
#define GPUSPEC_I_TARGET GPUSPEC_I_DETECTED
#elif GPUSPEC_I_IS_KNOWN(GPUSPEC_ASSUME_ARCH)
#define GPUSPEC_I_TARGET GPUSPEC_ASSUME_ARCH
#else
#error "gpuspec/arch.hpp does not know this compile target. Define GPUSPEC_ASSUME_ARCH as a known one whose limits and features it has, such as -DGPUSPEC_ASSUME_ARCH=sm_120 or -DGPUSPEC_ASSUME_ARCH=gfx1201."
#define GPUSPEC_I_TARGET sm_50  // so that this is the only error
#endif

#define GPUSPEC_I_GET_CC(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) cc
#define GPUSPEC_I_GET_GEN(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) gen
#define GPUSPEC_I_GET_WARP(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) warp
#define GPUSPEC_I_GET_WARPS(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) warps
#define GPUSPEC_I_GET_BLOCKS(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) blocks
#define GPUSPEC_I_GET_REGS(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) regs
#define GPUSPEC_I_GET_SHARED(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) shared
#define GPUSPEC_I_GET_OPTIN(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) optin
#define GPUSPEC_I_GET_FEATURES(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) all
#define GPUSPEC_I_GET_GATED(f, cc, gen, warp, warps, blocks, regs, shared, optin, lanes, all, gated) gated
#define GPUSPEC_I_GET(column) GPUSPEC_I_APPLY(GPUSPEC_I_GET_##column, GPUSPEC_I_JOIN(GPUSPEC_I_, GPUSPEC_I_TARGET))

#define GPUSPEC_CC        (GPUSPEC_I_GET(CC) * 10)  // as __CUDA_ARCH__; 0 off NVIDIA
#define GPUSPEC_GEN       (GPUSPEC_I_GET(GEN))      // 0 off AMD
#define GPUSPEC_IS_NVIDIA (GPUSPEC_CC != 0)
#define GPUSPEC_IS_AMD    (GPUSPEC_GEN != 0)
#define GPUSPEC_IS_CDNA   (GPUSPEC_GEN / 100 == 1)
#define GPUSPEC_IS_RDNA   (GPUSPEC_GEN / 100 == 2)

// RDNA can be built for either size. ROCm 7 dropped __AMDGCN_WAVEFRONT_SIZE, but each size has its own ballot.
#if GPUSPEC_IS_AMD && defined(__AMDGCN__)
#if __has_builtin(__builtin_amdgcn_ballot_w32)
#define GPUSPEC_WARP_SIZE 32
#elif __has_builtin(__builtin_amdgcn_ballot_w64)
#define GPUSPEC_WARP_SIZE 64
#else  // a compiler from before the ballots
#define GPUSPEC_WARP_SIZE __AMDGCN_WAVEFRONT_SIZE
#endif
#else
#define GPUSPEC_WARP_SIZE (GPUSPEC_I_GET(WARP))
#endif

#define GPUSPEC_MAX_WARPS_PER_UNIT                  (GPUSPEC_I_GET(WARPS))
#define GPUSPEC_MAX_THREADS_PER_UNIT                (GPUSPEC_MAX_WARPS_PER_UNIT * GPUSPEC_WARP_SIZE)
#define GPUSPEC_MAX_BLOCKS_PER_UNIT                 (GPUSPEC_I_GET(BLOCKS))
#define GPUSPEC_REGISTERS_PER_UNIT                  (GPUSPEC_I_GET(REGS) * 1024)
#define GPUSPEC_SHARED_MEMORY_PER_UNIT_BYTES        (GPUSPEC_I_GET(SHARED) * 1024)
#define GPUSPEC_SHARED_MEMORY_PER_BLOCK_OPTIN_BYTES (GPUSPEC_I_GET(OPTIN) * 1024)

// Before CUDA 12.9, and in clang, each `a` target has a macro of its own.
#if defined(__CUDA_ARCH_FAMILY_SPECIFIC__) || defined(__CUDA_ARCH_FEAT_SM90_ALL) || \
    defined(__CUDA_ARCH_FEAT_SM100_ALL) || defined(__CUDA_ARCH_FEAT_SM101_ALL) || defined(__CUDA_ARCH_FEAT_SM120_ALL)
#define GPUSPEC_I_FEATURES (GPUSPEC_I_GET(FEATURES) | GPUSPEC_I_GET(GATED))
#else
#define GPUSPEC_I_FEATURES GPUSPEC_I_GET(FEATURES)
#endif

// What this build may use: GPUSPEC_HAS_WGMMA is 1 for sm_90a and 0 for sm_90.
#define GPUSPEC_HAS_BF16       ((GPUSPEC_I_FEATURES & GPUSPEC_I_BF16) != 0)
#define GPUSPEC_HAS_FP16_MMA   ((GPUSPEC_I_FEATURES & GPUSPEC_I_FP16_MMA) != 0)
#define GPUSPEC_HAS_BF16_MMA   ((GPUSPEC_I_FEATURES & GPUSPEC_I_BF16_MMA) != 0)
#define GPUSPEC_HAS_TF32_MMA   ((GPUSPEC_I_FEATURES & GPUSPEC_I_TF32_MMA) != 0)
#define GPUSPEC_HAS_INT8_MMA   ((GPUSPEC_I_FEATURES & GPUSPEC_I_INT8_MMA) != 0)
#define GPUSPEC_HAS_INT4_MMA   ((GPUSPEC_I_FEATURES & GPUSPEC_I_INT4_MMA) != 0)
#define GPUSPEC_HAS_FP64_MMA   ((GPUSPEC_I_FEATURES & GPUSPEC_I_FP64_MMA) != 0)
#define GPUSPEC_HAS_FP8_MMA    ((GPUSPEC_I_FEATURES & GPUSPEC_I_FP8_MMA) != 0)
#define GPUSPEC_HAS_FP4_MMA    ((GPUSPEC_I_FEATURES & GPUSPEC_I_FP4_MMA) != 0)
#define GPUSPEC_HAS_SPARSE_MMA ((GPUSPEC_I_FEATURES & GPUSPEC_I_SPARSE) != 0)
#define GPUSPEC_HAS_ASYNC_COPY ((GPUSPEC_I_FEATURES & GPUSPEC_I_ASYNC) != 0)
#define GPUSPEC_HAS_TMA        ((GPUSPEC_I_FEATURES & GPUSPEC_I_TMA) != 0)
#define GPUSPEC_HAS_CLUSTERS   ((GPUSPEC_I_FEATURES & GPUSPEC_I_CLUSTERS) != 0)
#define GPUSPEC_HAS_WGMMA      ((GPUSPEC_I_FEATURES & GPUSPEC_I_WGMMA) != 0)
#define GPUSPEC_HAS_TCGEN05    ((GPUSPEC_I_FEATURES & GPUSPEC_I_TCGEN05) != 0)
// Conversions to and from FP8, which come with the matrix instructions but need no suffix.
#define GPUSPEC_HAS_FP8        (((GPUSPEC_I_GET(FEATURES) | GPUSPEC_I_GET(GATED)) & GPUSPEC_I_FP8_MMA) != 0)
#define GPUSPEC_FP8_IS_FNUZ    (GPUSPEC_GEN == GPUSPEC_GEN_CDNA3)
// clang-format on

namespace gpuspec {
namespace detail {

GPUSPEC_I_FUNCTION Arch as_compiled(Arch arch, int warp_size, unsigned features) {
    if (arch.major == 0 && arch.generation == 0) arch.vendor = arch.unit = "";
    arch.warp_size = warp_size;
    arch.max_threads_per_unit = arch.max_warps_per_unit * warp_size;
    arch.features = {GPUSPEC_I_SURE(features)};
    return arch;
}

}  // namespace detail

/// The macros as one constant. Its name is "host_pass" where it holds placeholders. It differs between targets, so it
/// is not inline.
[[maybe_unused]] static constexpr Arch target_arch = detail::as_compiled(
    detail::from_row(GPUSPEC_I_STRING(GPUSPEC_I_TARGET),
                     GPUSPEC_I_APPLY(GPUSPEC_I_UNPACK, GPUSPEC_I_JOIN(GPUSPEC_I_, GPUSPEC_I_TARGET))),
    GPUSPEC_WARP_SIZE, GPUSPEC_I_FEATURES);

}  // namespace gpuspec

#endif  // GPUSPEC_ARCH_HPP
