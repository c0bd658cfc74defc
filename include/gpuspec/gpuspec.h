/* gpuspec for C, and for any language that can call C. Values are asked for by the field names of `gpuspec show
 * --json`.
 *
 * No exception crosses this interface, and any thread may call it. Text is UTF-8. A call that does not return
 * GPUSPEC_OK sets a pointer result to NULL and leaves a number as it was.
 *
 *     gpuspec_device* gpu;
 *     double peak;
 *     if (gpuspec_lookup("H100 SXM", NULL, &gpu) == GPUSPEC_OK && gpuspec_peak(gpu, "bf16", &peak) == GPUSPEC_OK)
 *         printf("%.0f TFLOP/s\n", peak / 1e12);
 *     else
 *         puts(gpuspec_error());
 *     gpuspec_device_free(gpu);
 */
#ifndef GPUSPEC_H
#define GPUSPEC_H

#include <stddef.h>
#include <stdint.h>

#include "gpuspec/helper_folder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a call returns. The first three are the command's exit statuses. */
typedef enum gpuspec_status {
    GPUSPEC_OK = 0,        /* The result is set. */
    GPUSPEC_UNKNOWN = 1,   /* No such device or product, or the value is not known. */
    GPUSPEC_BAD_INPUT = 2, /* A NULL argument, a misspelt name, a field of another type. */
    GPUSPEC_FAILED = 3     /* Out of memory, or of another resource. */
} gpuspec_status;

/* A machine's GPUs, host and probes. */
typedef struct gpuspec_report gpuspec_report;
/* One GPU or product. */
typedef struct gpuspec_device gpuspec_device;

/* The library's version, such as "0.1.0". */
const char* gpuspec_version(void);
/* Why this thread's last call was not GPUSPEC_OK; valid until its next call. */
const char* gpuspec_error(void);

/* Looks afresh at this machine. `options` is NULL, or keys and values in turn and then NULL:
 * {"timeout", "2.5", "probes", "pci,nvml", NULL}. The keys are root, from, catalog, probes, timeout and helper. No GPU
 * is GPUSPEC_OK. */
gpuspec_status gpuspec_detect(const char* const* options, gpuspec_report** report);
/* How many GPUs are present, usable or not. */
size_t gpuspec_report_count(const gpuspec_report* report);
/* One of them. The device is the caller's, and outlives the report. */
gpuspec_status gpuspec_report_device(const gpuspec_report* report, size_t index, gpuspec_device** device);
/* As `gpuspec list --json`, with the host and the probes. Valid until the report is freed. */
gpuspec_status gpuspec_report_json(const gpuspec_report* report, const char** json);
/* Frees a report; NULL is allowed. */
void gpuspec_report_free(gpuspec_report* report);

/* The GPU that "0", "cuda:1", a PCI address or a UUID prefix means in this process. */
gpuspec_status gpuspec_find(const char* selector, gpuspec_device** device);
/* A product by name. A name that fits several gives what they agree on; see the field "match". `facts` is like
 * `options` above, with the keys pci_id, arch, units, clock, memory and catalog. With facts, `name` may be NULL. */
gpuspec_status gpuspec_lookup(const char* name, const char* const* facts, gpuspec_device** device);
/* Frees a device and its texts; NULL is allowed. */
void gpuspec_device_free(gpuspec_device* device);

/* The fields' names, such as "l2_bytes" and "peak_flops.bf16_matrix"; NULL past the last. */
const char* gpuspec_field_name(size_t index);
/* An integer field, or a truth value as 0 or 1. */
gpuspec_status gpuspec_get_integer(const gpuspec_device* device, const char* field, int64_t* value);
/* Any numeric field. */
gpuspec_status gpuspec_get_number(const gpuspec_device* device, const char* field, double* value);
/* Any field, as `gpuspec get` prints it. This text and the two below are valid until the device is freed. */
gpuspec_status gpuspec_get_text(const gpuspec_device* device, const char* field, const char** value);
/* Where a value came from, as "kind: detail". */
gpuspec_status gpuspec_get_source(const gpuspec_device* device, const char* field, const char** source);
/* Every field, as `gpuspec show --json` prints them. */
gpuspec_status gpuspec_device_json(const gpuspec_device* device, const char** json);

/* Dense operations a second for a type such as "bf16", on the faster unit; 0 if the hardware lacks the type. */
gpuspec_status gpuspec_peak(const gpuspec_device* device, const char* dtype, double* ops_per_s);
/* Sets 1 or 0 for a feature such as "fp8_mma". */
gpuspec_status gpuspec_has(const gpuspec_device* device, const char* feature, int* has);

/* Any command, such as "roofline", "can-run" or "measure". `arguments` is NULL or a JSON object whose keys are the
 * command's options and arguments in lower case, with _ for -: {"chip": "L4", "threads": 256, "cu_mode": false}.
 * `json` is what the command prints with --json. Unlike other results it is also set for GPUSPEC_UNKNOWN, which here is
 * the command's exit status 1. gpuspec_error() has the command's messages, even after GPUSPEC_OK. */
gpuspec_status gpuspec_call(const char* command, const char* arguments, char** json);
/* Frees the result of gpuspec_call; NULL is allowed. */
void gpuspec_json_free(char* json);

/* Names the folder of the `gpuspec` executable, for a program that links the static library without this header.
 * The text must last as long as the process. */
void gpuspec_set_helper_folder(const char* folder);

#ifdef __cplusplus
}
#else
/* C has no static initialisers to do this; see helper_folder.h. */
#define GPUSPEC_I_TOLD(call) (gpuspec_set_helper_folder(gpuspec_helper_folder_of_headers()), call)
#define gpuspec_detect(...) GPUSPEC_I_TOLD(gpuspec_detect(__VA_ARGS__))
#define gpuspec_call(...) GPUSPEC_I_TOLD(gpuspec_call(__VA_ARGS__))
#define gpuspec_find(...) GPUSPEC_I_TOLD(gpuspec_find(__VA_ARGS__))
#endif

#endif
