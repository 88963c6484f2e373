/* Gyre's C interface (C99), for language bindings. C++ programs will prefer <gyre/gyre.hpp>.
 *
 * - A function that returns a gyre_status writes its outputs only if it returns GYRE_OK. Otherwise
 *   gyre_last_error says why, and every handle stays usable. No exception leaves the library.
 * - Each handle that a function gives out is the caller's, to be passed once to its `destroy`, in any order.
 *   Destroying NULL does nothing. The library copies what it needs of every argument.
 * - A list is a count and a pointer, which may be NULL if the count is 0. Text is UTF-8.
 * - Arrays, devices and functions never change, so threads may share them. A graph, a run, settings, and a
 *   variable together with the runs that use it, are for one thread at a time.
 */
#ifndef GYRE_GYRE_H
#define GYRE_GYRE_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define GYRE_API __attribute__((visibility("default")))
#else
#define GYRE_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

typedef int32_t gyre_status;
enum {
  GYRE_OK = 0,
  GYRE_ERROR_SHAPE = 1,
  GYRE_ERROR_TYPE = 2,
  GYRE_ERROR_VALUE = 3,  /**< a bad argument, such as a null handle or an index out of range */
  GYRE_ERROR_SCOPE = 4,  /**< a value of another graph or of a closed loop, or an unclosed loop */
  GYRE_ERROR_ASSERT = 5, /**< a gyre_assert of the program failed */
  GYRE_ERROR_FILE = 6,
  GYRE_ERROR_MEMORY = 7,
  GYRE_ERROR_LIMIT = 8,
  GYRE_ERROR_ABORTED = 9,
  GYRE_ERROR_DEVICE = 10,
  GYRE_ERROR_INTERNAL = 11 /**< a fault in Gyre itself */
};

/** The message of this thread's latest failure. It lasts until the next one. */
GYRE_API const char* gyre_last_error(void);

/** Where in a program a failure arose. Trips and lanes are counted from 0, and the outermost comes first. */
typedef struct gyre_where {
  const char* file; /**< as gyre_graph_set_source was told; empty if that is not known */
  uint32_t line;    /**< 0 if it is not known */
  size_t trip_count;
  const int64_t* trips; /**< of the loops around the op */
  size_t lane_count;
  const int64_t* lanes; /**< of the vmaps around it */
  int64_t lane;         /**< all of those as one, in row-major order; -1 if there are none */
} gyre_where;

/** NULL unless this thread's latest failure was in planning or running. It lasts until the next one. */
GYRE_API const gyre_where* gyre_last_error_where(void);
/** "ok", "shape", "type" and so on; "unknown" for any other number. */
GYRE_API const char* gyre_status_name(gyre_status status);
/** Such as "0.1.0". */
GYRE_API const char* gyre_version(void);

/* ---- Types and data ---- */

/** A bool is one byte. Complex numbers are interleaved, the real part first. */
typedef int32_t gyre_dtype;
enum {
  GYRE_BOOL = 0,
  GYRE_INT32 = 1,
  GYRE_UINT32 = 2,
  GYRE_FLOAT32 = 3,
  GYRE_FLOAT64 = 4,
  GYRE_COMPLEX64 = 5,
  GYRE_COMPLEX128 = 6
};

#define GYRE_MAX_RANK 8
/** A size that is known only at the call. */
#define GYRE_OPEN_SIZE (-1)

typedef struct gyre_type {
  gyre_dtype dtype;
  int32_t rank;
  int64_t shape[GYRE_MAX_RANK];
  /** Nonzero for a float64 or complex128 that takes the precision of what it meets, as bare numbers do. */
  int32_t weak;
} gyre_type;

/** "bool", "int32" and so on, as the `dtype` setting takes them; "unknown" for any other number. */
GYRE_API const char* gyre_dtype_name(gyre_dtype dtype);
/** The bytes of one element; 0 for any other number. */
GYRE_API size_t gyre_dtype_size(gyre_dtype dtype);

/** Bytes or text that the library made. A zero follows them, which the size does not count. */
typedef struct gyre_bytes gyre_bytes;

/** Gives NULL for NULL. */
GYRE_API const char* gyre_bytes_data(const gyre_bytes* bytes);
/** Gives 0 for NULL. */
GYRE_API size_t gyre_bytes_size(const gyre_bytes* bytes);
GYRE_API void gyre_bytes_destroy(gyre_bytes* bytes);

/** A tensor's data, packed in row-major order. It lies on the host, or on a GPU: see gyre_array_on_device. */
typedef struct gyre_array gyre_array;

/** `size` is the length of `data` in bytes, and must fit the type. */
GYRE_API gyre_status gyre_array_create(const gyre_type* type, const void* data, size_t size,
                                       gyre_array** array);
GYRE_API gyre_status gyre_array_type(const gyre_array* array, gyre_type* type);
/** The array's own elements, in the host's memory, which last as long as it does. */
GYRE_API gyre_status gyre_array_data(const gyre_array* array, const void** data);
/** Fills `size` bytes with the elements as `dtype`. To drop an imaginary or fractional part is an error. */
GYRE_API gyre_status gyre_array_copy(const gyre_array* array, gyre_dtype dtype, void* data, size_t size);
/** The elements in nested brackets, shortened if there are many. */
GYRE_API gyre_status gyre_array_format(const gyre_array* array, gyre_bytes** text);
GYRE_API void gyre_array_destroy(gyre_array* array);

/** Holds a value of fixed shape and type across calls. It lives as long as any handle or function has it. */
typedef struct gyre_variable gyre_variable;

/** `name` may be NULL. */
GYRE_API gyre_status gyre_variable_create(const char* name, const gyre_array* initial,
                                          gyre_variable** variable);
/** The name lasts as long as the handle. */
GYRE_API gyre_status gyre_variable_name(const gyre_variable* variable, const char** name);
GYRE_API gyre_status gyre_variable_type(const gyre_variable* variable, gyre_type* type);
/** A copy of its value. An unfinished run's writes do not show. */
GYRE_API gyre_status gyre_variable_get(const gyre_variable* variable, gyre_array** value);
/** Casts as gyre_array_copy does. It fails while an unfinished run uses the variable. */
GYRE_API gyre_status gyre_variable_set(gyre_variable* variable, const gyre_array* value);
GYRE_API void gyre_variable_destroy(gyre_variable* variable);

/* ---- Graphs ---- */

/** A program that is being recorded. */
typedef struct gyre_graph gyre_graph;
/** Names a tensor of one graph, and needs no destroying. Zero names none. */
typedef uint64_t gyre_value;
/** A finished program. */
typedef struct gyre_function gyre_function;

GYRE_API gyre_status gyre_graph_create(gyre_graph** graph);
/** Ends the recording. `names`, or any one of them, may be NULL. */
GYRE_API gyre_status gyre_graph_finish(gyre_graph* graph, size_t count, const gyre_value* outputs,
                                       const char* const* names, gyre_function** function);
/** Ends the recording of a graph with no inputs and runs it once: for eager ops. Weak values stay weak. */
GYRE_API gyre_status gyre_graph_evaluate(gyre_graph* graph, size_t count, const gyre_value* outputs,
                                         gyre_array** arrays);
/** How many loops, branches, vmaps, jvps, transposes and rules have been begun and not ended. */
GYRE_API gyre_status gyre_graph_depth(const gyre_graph* graph, size_t* depth);
/** Drops the innermost of them, with all that they hold, until `depth` are left. */
GYRE_API gyre_status gyre_graph_abandon(gyre_graph* graph, size_t depth);
/** Whatever is recorded next comes from this line, counted from 1. A NULL file or line 0 is none. */
GYRE_API gyre_status gyre_graph_set_source(gyre_graph* graph, const char* file, uint32_t line);
/** The samples a second of its inputs and outputs, which a file keeps. 0 is none, or for outputs `rate`. */
GYRE_API gyre_status gyre_graph_set_audio_rates(gyre_graph* graph, uint32_t rate, uint32_t output_rate);
GYRE_API void gyre_graph_destroy(gyre_graph* graph);

/** The function's next input. Its sizes may be GYRE_OPEN_SIZE. `name` may be NULL, but saving needs one. */
GYRE_API gyre_status gyre_input(gyre_graph* graph, const char* name, const gyre_type* type,
                                gyre_value* value);
/** One array always gives the same value. */
GYRE_API gyre_status gyre_constant(gyre_graph* graph, const gyre_array* array, gyre_value* value);
/** A weak scalar. If it is whole, it takes the type of an integer tensor that it meets. */
GYRE_API gyre_status gyre_number(gyre_graph* graph, double number, gyre_value* value);
GYRE_API gyre_status gyre_complex_number(gyre_graph* graph, double re, double im, gyre_value* value);
GYRE_API gyre_status gyre_value_type(const gyre_graph* graph, gyre_value value, gyre_type* type);

/* ---- Ops ---- */

/** Named settings of an op, a loop or a device. Wherever they are taken, NULL stands for none. */
typedef struct gyre_settings gyre_settings;

GYRE_API gyre_status gyre_settings_create(gyre_settings** settings);
/** Also for flags, as 0 or 1. */
GYRE_API gyre_status gyre_settings_set_number(gyre_settings* settings, const char* name, double number);
GYRE_API gyre_status gyre_settings_set_text(gyre_settings* settings, const char* name, const char* text);
/** A tensor, or a size that was computed from `dim` and constants. */
GYRE_API gyre_status gyre_settings_set_value(gyre_settings* settings, const char* name, gyre_value value);
/** Entry i is values[i] if that is not zero, and otherwise numbers[i]. An unneeded list may be NULL. */
GYRE_API gyre_status gyre_settings_set_list(gyre_settings* settings, const char* name, size_t count,
                                            const double* numbers, const gyre_value* values);
GYRE_API void gyre_settings_destroy(gyre_settings* settings);

/** Records an op, named as in JavaScript: "add", "fft", "random.normal". */
GYRE_API gyre_status gyre_apply(gyre_graph* graph, const char* op, size_t count, const gyre_value* operands,
                                const gyre_settings* settings, gyre_value* result);
/** The same for an op with any number of results; gyre_apply refuses one that gives several. The list of
 * `results` belongs to the graph, and lasts until this function is next called on it. */
GYRE_API gyre_status gyre_apply_all(gyre_graph* graph, const char* op, size_t count,
                                    const gyre_value* operands, const gyre_settings* settings,
                                    size_t* result_count, const gyre_value** results);
/** Inlines a function, so that it can be looped over, differentiated and batched. */
GYRE_API gyre_status gyre_inline(gyre_graph* graph, const gyre_function* function, size_t argument_count,
                                 const gyre_value* arguments, size_t result_count, gyre_value* results);

/** One parameter of an op, for generating bindings. Its text is never freed. */
typedef struct gyre_parameter {
  const char* name;
  /** "operand" and "operands" go in gyre_apply's list. The settings are "tensor", "tensors",
   * "textOrTensor", "size", "sizes", "scalar", "integer", "integers", "flag", "text" and "dtype". */
  const char* kind;
  /** "required" and "optional" are positional in JavaScript; an "option" goes by name. */
  const char* use;
} gyre_parameter;

GYRE_API size_t gyre_op_count(void);
GYRE_API gyre_status gyre_op_info(size_t op, const char** name, size_t* parameter_count);
GYRE_API gyre_status gyre_op_parameter(size_t op, size_t index, gyre_parameter* parameter);

/* ---- Variables and effects, which act in the order in which they were recorded ---- */

/** The value that the variable holds at this point of the program. */
GYRE_API gyre_status gyre_read(gyre_graph* graph, const gyre_variable* variable, gyre_value* value);
/** A value that stands for the variable itself: each use of it is a read at that place. In a loop's state it
 * is passed by reference, and the body must return it in the same place. */
GYRE_API gyre_status gyre_reference(gyre_graph* graph, const gyre_variable* variable, gyre_value* value);
GYRE_API gyre_status gyre_assign(gyre_graph* graph, gyre_variable* variable, gyre_value value);
GYRE_API gyre_status gyre_assign_add(gyre_graph* graph, gyre_variable* variable, gyre_value addend);
/** Replaces one entry of the first axis, at the cost of that entry alone. */
GYRE_API gyre_status gyre_assign_at(gyre_graph* graph, gyre_variable* variable, gyre_value index,
                                    gyre_value row);
GYRE_API gyre_status gyre_print(gyre_graph* graph, const char* label, size_t count, const gyre_value* values);
GYRE_API gyre_status gyre_assert(gyre_graph* graph, gyre_value pred, const char* message);
/** As gyre_assert, but the message goes on to show the values. */
GYRE_API gyre_status gyre_assert_showing(gyre_graph* graph, gyre_value pred, const char* message,
                                         size_t count, const gyre_value* values);
/** Hands the values to the function's gyre_emit_handler. Without one, nothing is computed for it. `paths`
 * name the values as outputs are named, and may be NULL. */
GYRE_API gyre_status gyre_emit(gyre_graph* graph, const char* name, size_t count, const gyre_value* values,
                               const char* const* paths);

/** What `targets` would be if they were computed here, from what the variables hold now, and with each of
 * `to` in the place of its `from`. Both may hold references. */
GYRE_API gyre_status gyre_recompute(gyre_graph* graph, size_t count, const gyre_value* targets,
                                    size_t replace_count, const gyre_value* from, const gyre_value* to,
                                    gyre_value* results);
/** The same value, marked so that gyre_recompute leaves it as it is. */
GYRE_API gyre_status gyre_snapshot(gyre_graph* graph, gyre_value value, gyre_value* result);

/* ---- Loops and branches ----
 *
 * What is recorded between `begin` and `end` is inside, and may use any value of an enclosing scope as it is.
 * Its own values cannot be used after `end`, which gives one output for each of its `results`. An `end` of
 * the right kind closes the construct even if it fails.
 *
 * Loops take the settings `checkpoints`, and `paths`: what messages call each tensor, one to a line. */

/** Begins the condition, and gives its `state`. It also takes the setting `maxTrips`. */
GYRE_API gyre_status gyre_while_begin(gyre_graph* graph, size_t count, const gyre_value* initial,
                                      const gyre_settings* settings, gyre_value* state);
/** Ends the condition with a bool scalar, begins the body, and gives the body's own `state`. */
GYRE_API gyre_status gyre_while_body(gyre_graph* graph, gyre_value pred, size_t count, gyre_value* state);
/** `results` are the next state. Any more are collected, one row per trip; those can only be returned. */
GYRE_API gyre_status gyre_while_end(gyre_graph* graph, size_t count, const gyre_value* results,
                                    gyre_value* outputs);

/** `index` is an int32 scalar that runs from 0 to `trips` - 1. */
GYRE_API gyre_status gyre_for_begin(gyre_graph* graph, gyre_value trips, size_t count,
                                    const gyre_value* initial, const gyre_settings* settings,
                                    gyre_value* index, gyre_value* state);
GYRE_API gyre_status gyre_for_end(gyre_graph* graph, size_t count, const gyre_value* results,
                                  gyre_value* outputs);

/** Makes one trip for each row of `xs`. It also takes the settings `length` and `reverse`. */
GYRE_API gyre_status gyre_scan_begin(gyre_graph* graph, size_t count, const gyre_value* initial,
                                     size_t xs_count, const gyre_value* xs, const gyre_settings* settings,
                                     gyre_value* state, gyre_value* rows);
/** `results` are the next state. Any more are stacked, one row per trip. */
GYRE_API gyre_status gyre_scan_end(gyre_graph* graph, size_t count, const gyre_value* results,
                                   gyre_value* outputs);

/** Begins the branch that runs if the bool scalar `pred` is true. */
GYRE_API gyre_status gyre_cond_begin(gyre_graph* graph, gyre_value pred);
/** Ends the first branch and begins the second. */
GYRE_API gyre_status gyre_cond_else(gyre_graph* graph, size_t count, const gyre_value* results);
GYRE_API gyre_status gyre_cond_end(gyre_graph* graph, size_t count, const gyre_value* results,
                                   gyre_value* outputs);

/** Begins one of `branches` branches, of which only the one numbered `index` runs. An index out of range goes
 * to the nearer end. Begin and end each in turn, from 0. If either call fails, use gyre_graph_abandon. */
GYRE_API gyre_status gyre_case_begin(gyre_graph* graph, gyre_value index, size_t branches, size_t branch);
/** Only the call for the last branch writes `outputs`. */
GYRE_API gyre_status gyre_case_end(gyre_graph* graph, size_t branches, size_t branch, size_t count,
                                   const gyre_value* results, gyre_value* outputs);

/* ---- Transforms ---- */

/** The axis of an argument or a result that is the same for all lanes. */
#define GYRE_NO_AXIS INT32_MIN

/** Begins the program of one lane, and gives its share of each argument. NULL `axes` are all 0. It takes the
 * setting `paths`. */
GYRE_API gyre_status gyre_vmap_begin(gyre_graph* graph, size_t count, const gyre_value* arguments,
                                     const int32_t* axes, const gyre_settings* settings, gyre_value* lane);
GYRE_API gyre_status gyre_vmap_end(gyre_graph* graph, size_t count, const gyre_value* results,
                                   const int32_t* axes, gyre_value* outputs);

/** Forward mode: begins a function of `arguments`, which equal `primals` and change by `tangents`. */
GYRE_API gyre_status gyre_jvp_begin(gyre_graph* graph, size_t count, const gyre_value* primals,
                                    const gyre_value* tangents, gyre_value* arguments);
GYRE_API gyre_status gyre_jvp_end(gyre_graph* graph, size_t count, const gyre_value* results,
                                  gyre_value* outputs, gyre_value* tangents);

/** Gives new names to the arguments of a function that is to be differentiated, which keeps them apart from
 * other uses of the same values. Compute with `tracked`, then pass it to gyre_grad or gyre_vjp as `xs`. */
GYRE_API gyre_status gyre_track(gyre_graph* graph, size_t count, const gyre_value* values,
                                gyre_value* tracked);
/** The gradients of a real scalar, zero where it does not depend on one of `xs`. */
GYRE_API gyre_status gyre_grad(gyre_graph* graph, gyre_value loss, size_t count, const gyre_value* xs,
                               gyre_value* gradients);
/** Reverse mode: pulls one cotangent for each of `ys` back to `xs`. */
GYRE_API gyre_status gyre_vjp(gyre_graph* graph, size_t y_count, const gyre_value* ys,
                              const gyre_value* cotangents, size_t x_count, const gyre_value* xs,
                              gyre_value* gradients);
/** As gyre_grad, by any values, but it is an error if `loss` does not depend on one. By a reference, it is
 * the gradient of the recomputed loss at what the variable holds now. */
GYRE_API gyre_status gyre_gradients(gyre_graph* graph, gyre_value loss, size_t count, const gyre_value* xs,
                                    gyre_value* gradients);

/** The derivative of each of `ys` by each of `xs`, all real, in `forward` mode or in reverse. There are
 * y_count * x_count `blocks`, those of the first y first, each with the axes of its y and then those of its
 * x. For a Hessian, call it in reverse, and then forward on those blocks. */
GYRE_API gyre_status gyre_jacobian(gyre_graph* graph, int32_t forward, size_t y_count, const gyre_value* ys,
                                   size_t x_count, const gyre_value* xs, gyre_value* blocks);
/** Begins a linear function of `arguments`, which have the types of `primals`. It must have one result for
 * each of `cotangents`. */
GYRE_API gyre_status gyre_transpose_begin(gyre_graph* graph, size_t count, const gyre_value* primals,
                                          size_t cotangent_count, const gyre_value* cotangents,
                                          gyre_value* arguments);
/** Gives the function's conjugate transpose applied to the cotangents: one of `outputs` for each argument. */
GYRE_API gyre_status gyre_transpose_end(gyre_graph* graph, size_t result_count, const gyre_value* results,
                                        size_t count, gyre_value* outputs);

/* ---- Functions and solvers with derivatives of their own ----
 *
 * Each is recorded in parts. `begin` opens the first, each `next` ends one and opens the next, and `end`
 * gives what the first part gave. A last part that is ended with no results is left out. As parameters ->
 * results:
 *
 * GYRE_CUSTOM_JVP           arguments -> results
 *                           arguments, results, the arguments' tangents -> the results' tangents
 *
 * GYRE_CUSTOM_VJP           arguments -> results
 *                           arguments, results, the results' cotangents -> the arguments' gradients
 *
 * GYRE_CUSTOM_LINEAR_SOLVE  b -> the x with A x = b, then any results with no derivative
 *                           x -> A x
 *                           b -> the same for the conjugate transpose; not needed if `symmetric`
 *
 * GYRE_CUSTOM_ROOT          a guess -> an x with f(x) = 0, then any results with no derivative
 *                           x -> f(x)
 *                           x, y -> the solution of f'(x) d = y; if left out, by a dense solve
 *
 * After those tangents or gradients may come the results again, computed from the arguments. Higher
 * derivatives then follow that computation, and otherwise the rule. */

typedef int32_t gyre_rule;
enum { GYRE_CUSTOM_JVP = 0, GYRE_CUSTOM_VJP = 1, GYRE_CUSTOM_LINEAR_SOLVE = 2, GYRE_CUSTOM_ROOT = 3 };

/** Gives one of `params` for each operand. Its settings are `paths`, and for a linear solve `symmetric`. */
GYRE_API gyre_status gyre_rule_begin(gyre_graph* graph, gyre_rule rule, size_t count,
                                     const gyre_value* operands, const gyre_settings* settings,
                                     gyre_value* params);
GYRE_API gyre_status gyre_rule_next(gyre_graph* graph, size_t result_count, const gyre_value* results,
                                    size_t param_count, gyre_value* params);
GYRE_API gyre_status gyre_rule_end(gyre_graph* graph, size_t result_count, const gyre_value* results,
                                   size_t output_count, gyre_value* outputs);

/* ---- Devices and memory ---- */

typedef struct gyre_device gyre_device;

/** `kind` is "cpu", "cuda" or "auto", which is the CPU for as long as the CUDA back end is unproven on real
 * hardware. The settings are for the CPU: `threads` (0, the default, is one for each core) and `fftEngine`
 * ("simd", the default, or "kiss"). */
GYRE_API gyre_status gyre_device_create(const char* kind, const gyre_settings* settings,
                                        gyre_device** device);
/** Such as "cpu, 4 threads, simd FFT" or "cuda". It lasts as long as the handle. */
GYRE_API gyre_status gyre_device_description(const gyre_device* device, const char** description);
GYRE_API void gyre_device_destroy(gyre_device* device);

/** The same elements on `device`; for "auto", on the host. If they lie there already, they are shared.
 *
 * An array on a GPU goes wherever any array does. A function on a GPU takes it with no copy through the host,
 * if it has the input's dtype. For any other use the host fetches a copy, once, which lasts as long as the
 * array. */
GYRE_API gyre_status gyre_array_on_device(const gyre_array* array, const gyre_device* device,
                                          gyre_array** placed);
/** Where it lies: "cpu" or "cuda". The text is never freed. */
GYRE_API gyre_status gyre_array_device(const gyre_array* array, const char** kind);

/** <dlpack/dlpack.h> defines it. */
struct DLManagedTensorVersioned;

/** Takes over a tensor that is packed in row-major order. If it fails, the tensor is still the caller's.
 *
 * A tensor on the CPU is copied and deleted at once, and `device` may be NULL. One on the first GPU needs a
 * "cuda" device, and is borrowed: its data must be ready or queued on the legacy default stream, its bools
 * must be 0 or 1, and it must not change until its deleter is called. Whichever thread destroys the last
 * array, run or exported tensor that has it calls the deleter. */
GYRE_API gyre_status gyre_array_from_dlpack(const gyre_device* device,
                                            struct DLManagedTensorVersioned* tensor, gyre_array** array);
/** A read-only tensor that shares the array's data, wherever it lies, and may outlive it. The data is ready
 * for any stream. Call its deleter once. */
GYRE_API gyre_status gyre_array_to_dlpack(const gyre_array* array, struct DLManagedTensorVersioned** tensor);

/** Caps the host memory of all arrays, variables and runs in the process. Zero lifts the cap. */
GYRE_API void gyre_set_memory_limit(uint64_t bytes);
GYRE_API uint64_t gyre_memory_in_use(void);

/* ---- Functions ---- */

/** Any of the counts may be NULL. */
GYRE_API gyre_status gyre_function_counts(const gyre_function* function, size_t* inputs, size_t* outputs,
                                          size_t* variables);
/** `name` and `type` may be NULL. A name is empty if there is none, and lasts as long as the handle. */
GYRE_API gyre_status gyre_function_input(const gyre_function* function, size_t index, const char** name,
                                         gyre_type* type);
GYRE_API gyre_status gyre_function_output(const gyre_function* function, size_t index, const char** name,
                                          gyre_type* type);
/** A new handle to one of the variables that it uses. */
GYRE_API gyre_status gyre_function_variable(const gyre_function* function, size_t index,
                                            gyre_variable** variable);
/** The same function, with the same variables, on another device. By default it runs on all of the CPU. */
GYRE_API gyre_status gyre_function_on_device(const gyre_function* function, const gyre_device* device,
                                             gyre_function** placed);
/** The same function, whose outputs stay on the device that computed them if `keeps` is nonzero. On the CPU
 * that changes nothing. The functions that are made from it do likewise. */
GYRE_API gyre_status gyre_function_keeping_outputs(const gyre_function* function, int32_t keeps,
                                                   gyre_function** keeping);
/** The same function, but slower: a call fails with GYRE_ERROR_VALUE at the first op, or derivative of one,
 * that makes NaN or an infinity from finite operands or overflows an int32. */
GYRE_API gyre_status gyre_function_checking(const gyre_function* function, gyre_function** checking);

/** Takes what a gyre_emit hands out, on the thread that runs the function. All of it lasts until the handler
 * returns. It may abort the run, by returning nonzero, but it must not destroy the run. */
typedef int32_t (*gyre_emit_handler)(const char* name, size_t count, const char* const* paths,
                                     const gyre_array* const* values, void* context);
/** The same function, whose calls and runs tell `handler` of each gyre_emit. NULL is no handler. */
GYRE_API gyre_status gyre_function_with_emit_handler(const gyre_function* function, gyre_emit_handler handler,
                                                     void* context, gyre_function** listening);
/** As gyre_graph_set_audio_rates declared them, or 0. Either may be NULL. */
GYRE_API gyre_status gyre_function_audio_rates(const gyre_function* function, uint32_t* rate,
                                               uint32_t* output_rate);

/** Runs it to the end. Inputs are cast as gyre_array_copy does. If it fails, no variable changes. */
GYRE_API gyre_status gyre_function_call(const gyre_function* function, size_t input_count,
                                        gyre_array* const* inputs, size_t output_count, gyre_array** outputs);
/** The plan for inputs of these shapes, as text. */
GYRE_API gyre_status gyre_function_explain(const gyre_function* function, size_t count,
                                           const gyre_type* inputs, gyre_bytes** text);

/** The bytes of a .gyre file, which holds the variables' present values. */
GYRE_API gyre_status gyre_function_save(const gyre_function* function, gyre_bytes** bytes);
/** Replaces the file whole or not at all. */
GYRE_API gyre_status gyre_function_save_file(const gyre_function* function, const char* path);
/** The same two, with the setting `sources`: if it is 1, each op keeps its line and its file's base name. */
GYRE_API gyre_status gyre_function_save_with(const gyre_function* function, const gyre_settings* settings,
                                             gyre_bytes** bytes);
GYRE_API gyre_status gyre_function_save_file_with(const gyre_function* function,
                                                  const gyre_settings* settings, const char* path);
/** The function has variables of its own. */
GYRE_API gyre_status gyre_function_load(const void* data, size_t size, gyre_function** function);
GYRE_API gyre_status gyre_function_load_file(const char* path, gyre_function** function);
GYRE_API void gyre_function_destroy(gyre_function* function);

/* ---- Runs: calls that can be watched and stopped ---- */

typedef struct gyre_run gyre_run;
/** Takes a line of gyre_print, without its end. It may abort the run, by returning nonzero, but it must not
 * destroy the run. */
typedef int32_t (*gyre_print_handler)(const char* line, void* context);

/** Takes the inputs and the variables, and computes nothing yet. */
GYRE_API gyre_status gyre_run_create(const gyre_function* function, size_t count, gyre_array* const* inputs,
                                     gyre_run** run);
/** With no handler, lines go to standard output. */
GYRE_API gyre_status gyre_run_set_print_handler(gyre_run* run, gyre_print_handler handler, void* context);
/** Works for about `seconds`, which may be infinite, or until the run is `done` and has committed its
 * variables. A run that has failed stays failed. */
GYRE_API gyre_status gyre_run_advance(gyre_run* run, double seconds, int32_t* done);
/** How far the outermost running loop has come. `total` is -1 if it is not known. */
GYRE_API gyre_status gyre_run_progress(const gyre_run* run, int64_t* trips, int64_t* total);
/** Makes gyre_run_advance fail with GYRE_ERROR_ABORTED, unless the run is done. Any thread or signal handler
 * may call it, also while the run advances. */
GYRE_API void gyre_run_abort(gyre_run* run);
/** Copies the outputs of a run that is done. */
GYRE_API gyre_status gyre_run_outputs(const gyre_run* run, size_t count, gyre_array** outputs);
/** A run that is not done leaves every variable as it was. */
GYRE_API void gyre_run_destroy(gyre_run* run);

#ifdef __cplusplus
}
#endif

#endif
