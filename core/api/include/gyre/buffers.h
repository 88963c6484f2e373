/* For bindings that have arrays of their own, and an interpreter that must not be entered during a run. */
#ifndef GYRE_BUFFERS_H
#define GYRE_BUFFERS_H

#include "gyre/gyre.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Keeps what runs print and emit, in order, until it is taken. It is for one thread at a time. */
typedef struct gyre_log gyre_log;

typedef int32_t gyre_log_kind;
enum { GYRE_LOG_EMPTY = 0, GYRE_LOG_LINES = 1, GYRE_LOG_EMIT = 2 };

typedef struct gyre_log_entry {
  gyre_log_kind kind;
  const char* text; /**< one or more lines, each with its end; or the name of an emit */
  size_t count;     /**< of an emit's values */
} gyre_log_entry;

GYRE_API gyre_status gyre_log_create(gyre_log** log);
/** A print handler and an emit handler, whose context is a log. They abort the run if memory runs out. */
GYRE_API int32_t gyre_log_print(const char* line, void* log);
GYRE_API int32_t gyre_log_emit(const char* name, size_t count, const char* const* paths,
                               const gyre_array* const* values, void* log);
/** Takes the oldest entry. Its text and its paths last until the next is taken. */
GYRE_API gyre_status gyre_log_take(gyre_log* log, gyre_log_entry* entry);
/** A value of the entry that was taken last. */
GYRE_API gyre_status gyre_log_value(const gyre_log* log, size_t index, const char** path, gyre_array** value);
GYRE_API void gyre_log_destroy(gyre_log* log);

/** As gyre_variable_set, straight from the caller's memory. `size` is the length of `data` in bytes. */
GYRE_API gyre_status gyre_variable_set_data(gyre_variable* variable, const gyre_type* type, const void* data,
                                            size_t size);

/** A run for inputs of these shapes, which the caller then writes in place, through gyre_run_input. That
 * saves the copy that an array would be. It takes the variables when it first advances. */
GYRE_API gyre_status gyre_run_create_blank(const gyre_function* function, size_t count,
                                           const gyre_type* inputs, gyre_run** run);
/** Where an input of a blank run goes, packed and in the function's own dtype. Write all of it before the run
 * first advances, and nothing after. */
GYRE_API gyre_status gyre_run_input(gyre_run* run, size_t index, void** data);
/** Gives a blank run an input as gyre_run_create would, in place of writing it. It must have the run's shape.
 */
GYRE_API gyre_status gyre_run_set_input(gyre_run* run, size_t index, const gyre_array* array);
/** As gyre_run_advance, but it stops short of committing the variables. Once the run is `computed`, the
 * caller can still destroy it and change nothing, or else end it with gyre_run_advance. */
GYRE_API gyre_status gyre_run_compute(gyre_run* run, double seconds, int32_t* computed);

/** DLPack's tensor from before version 1, which cannot be marked read-only. */
struct DLManagedTensor;

/** As gyre_array_from_dlpack and gyre_array_to_dlpack. */
GYRE_API gyre_status gyre_array_from_legacy_dlpack(const gyre_device* device, struct DLManagedTensor* tensor,
                                                   gyre_array** array);
GYRE_API gyre_status gyre_array_to_legacy_dlpack(const gyre_array* array, struct DLManagedTensor** tensor);

/** Python's PyCapsule_IsValid and PyCapsule_GetPointer. */
typedef int (*gyre_capsule_is_valid)(void* capsule, const char* name);
typedef void* (*gyre_capsule_get_pointer)(void* capsule, const char* name);

/** Call it before making any capsule with gyre_capsule_destructor. */
GYRE_API void gyre_capsule_set_functions(gyre_capsule_is_valid is_valid,
                                         gyre_capsule_get_pointer get_pointer);
/** For a Python capsule of either kind of tensor, which it deletes unless somebody has taken it. A capsule
 * can die while an exception is set, when no Python code may run. */
GYRE_API void gyre_capsule_destructor(void* capsule);

#ifdef __cplusplus
}
#endif

#endif
