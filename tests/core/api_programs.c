#include "api_programs.h"

/* A failure leaks, which is harmless: it fails the test. */
#define TRY(call)                         \
  do {                                    \
    const gyre_status status = (call);    \
    if (status != GYRE_OK) return status; \
  } while (0)

static const gyre_type kScalar = {.dtype = GYRE_FLOAT64};
static const gyre_type kInteger = {.dtype = GYRE_INT32};

static gyre_status binary(gyre_graph* graph, const char* op, gyre_value a, gyre_value b, gyre_value* result) {
  const gyre_value operands[] = {a, b};
  return gyre_apply(graph, op, 2, operands, NULL, result);
}

static gyre_status with_number(gyre_graph* graph, const char* op, gyre_value a, double b,
                               gyre_value* result) {
  gyre_value number;
  TRY(gyre_number(graph, b, &number));
  return binary(graph, op, a, number, result);
}

/* Destroys the graph. */
static gyre_status finish(gyre_graph* graph, size_t count, const gyre_value* outputs,
                          gyre_function** function) {
  TRY(gyre_graph_finish(graph, count, outputs, NULL, function));
  gyre_graph_destroy(graph);
  return GYRE_OK;
}

/* Destroys the array. */
static gyre_status take(gyre_array* array, size_t count, double* numbers) {
  TRY(gyre_array_copy(array, GYRE_FLOAT64, numbers, count * sizeof *numbers));
  gyre_array_destroy(array);
  return GYRE_OK;
}

gyre_status count_to_ten(double answers[2]) {
  const int32_t zero = 0;
  gyre_graph* graph;
  gyre_function* function;
  gyre_array *input, *output;
  gyre_value start, increment, i, below;

  TRY(gyre_graph_create(&graph));
  TRY(gyre_input(graph, "i", &kInteger, &start));
  TRY(with_number(graph, "add", start, 1, &increment));
  TRY(gyre_while_begin(graph, 1, &start, NULL, &i));
  TRY(with_number(graph, "less", i, 10, &below));
  TRY(gyre_while_body(graph, below, 1, &i));
  TRY(binary(graph, "add", i, increment, &i));
  TRY(gyre_while_end(graph, 1, &i, &i));
  TRY(finish(graph, 1, &i, &function));

  TRY(gyre_array_create(&kInteger, &zero, sizeof zero, &input));
  TRY(gyre_function_call(function, 1, &input, 1, &output));
  gyre_function_destroy(function);
  TRY(take(output, 1, &answers[0]));
  return take(input, 1, &answers[1]);
}

gyre_status train_outer_weights(double answers[4]) {
  const gyre_type pair = {.dtype = GYRE_FLOAT64, .rank = 1, .shape = {2}};
  const double zeros[] = {0, 0}, goal[] = {1, 2};
  gyre_graph* graph;
  gyre_function* function;
  gyre_variable* weights;
  gyre_array* array;
  gyre_value w, target, loss, trips, index, step;

  TRY(gyre_array_create(&pair, zeros, sizeof zeros, &array));
  TRY(gyre_variable_create("w", array, &weights));
  gyre_array_destroy(array);

  TRY(gyre_graph_create(&graph));
  TRY(gyre_array_create(&pair, goal, sizeof goal, &array));
  TRY(gyre_constant(graph, array, &target));
  gyre_array_destroy(array);
  TRY(gyre_reference(graph, weights, &w));
  TRY(binary(graph, "sub", w, target, &loss));
  TRY(binary(graph, "dot", loss, loss, &loss));
  TRY(gyre_number(graph, 3, &trips));
  TRY(gyre_for_begin(graph, trips, 0, NULL, NULL, &index, NULL));
  TRY(gyre_gradients(graph, loss, 1, &w, &step));
  TRY(with_number(graph, "mul", step, -0.25, &step));
  TRY(gyre_assign_add(graph, weights, step));
  TRY(gyre_for_end(graph, 0, NULL, NULL));
  TRY(finish(graph, 0, NULL, &function));

  for (int call = 0; call < 2; ++call) {
    TRY(gyre_function_call(function, 0, NULL, 0, NULL));
    TRY(gyre_variable_get(weights, &array));
    TRY(take(array, 2, answers + 2 * call));
  }
  gyre_function_destroy(function);
  gyre_variable_destroy(weights);
  return GYRE_OK;
}

gyre_status recompute_in_scan(double answers[6]) {
  const double zero = 0;
  gyre_graph* graph;
  gyre_settings* settings;
  gyre_variable* v;
  gyre_array* arrays[2];
  gyre_value one, results[3];

  TRY(gyre_array_create(&kScalar, &zero, sizeof zero, &arrays[0]));
  TRY(gyre_variable_create(NULL, arrays[0], &v));
  gyre_array_destroy(arrays[0]);

  TRY(gyre_graph_create(&graph));
  TRY(gyre_reference(graph, v, &results[0]));
  TRY(gyre_apply(graph, "square", 1, &results[0], NULL, &results[1]));
  TRY(gyre_settings_create(&settings));
  TRY(gyre_settings_set_number(settings, "length", 3));
  TRY(gyre_scan_begin(graph, 1, results, 0, NULL, settings, results, NULL));
  gyre_settings_destroy(settings);
  TRY(gyre_number(graph, 1, &one));
  TRY(gyre_assign_add(graph, v, one));
  TRY(gyre_recompute(graph, 1, &results[1], 0, NULL, NULL, &results[2]));
  TRY(gyre_scan_end(graph, 3, results, results));
  gyre_variable_destroy(v);

  TRY(gyre_graph_evaluate(graph, 2, &results[1], arrays));
  gyre_graph_destroy(graph);
  TRY(take(arrays[0], 3, answers));
  return take(arrays[1], 3, answers + 3);
}

static gyre_status record_collatz_step(gyre_graph* graph, gyre_value n, gyre_value* next) {
  gyre_value even, half, triple;
  TRY(with_number(graph, "mod", n, 2, &even));
  TRY(with_number(graph, "equal", even, 0, &even));
  TRY(gyre_cond_begin(graph, even));
  TRY(with_number(graph, "floorDiv", n, 2, &half));
  TRY(gyre_cond_else(graph, 1, &half));
  TRY(with_number(graph, "mul", n, 3, &triple));
  TRY(with_number(graph, "add", triple, 1, &triple));
  return gyre_cond_end(graph, 1, &triple, next);
}

gyre_status batch_collatz(double answers[3]) {
  const int32_t starts[] = {1, 6, 27};
  gyre_type lanes = {.dtype = GYRE_INT32, .rank = 1, .shape = {GYRE_OPEN_SIZE}};
  gyre_graph* graph;
  gyre_function* function;
  gyre_bytes* file;
  gyre_array *input, *output;
  gyre_value state[2], going;

  TRY(gyre_graph_create(&graph));
  TRY(gyre_input(graph, "n", &lanes, &state[0]));
  TRY(gyre_vmap_begin(graph, 1, state, NULL, NULL, state));
  TRY(gyre_number(graph, 0, &state[1]));
  TRY(gyre_while_begin(graph, 2, state, NULL, state));
  TRY(with_number(graph, "greater", state[0], 1, &going));
  TRY(gyre_while_body(graph, going, 2, state));
  TRY(record_collatz_step(graph, state[0], &state[0]));
  TRY(with_number(graph, "add", state[1], 1, &state[1]));
  TRY(gyre_while_end(graph, 2, state, state));
  TRY(gyre_vmap_end(graph, 1, &state[1], NULL, &state[1]));
  TRY(finish(graph, 1, &state[1], &function));

  TRY(gyre_function_save(function, &file));
  gyre_function_destroy(function);
  TRY(gyre_function_load(gyre_bytes_data(file), gyre_bytes_size(file), &function));
  gyre_bytes_destroy(file);

  lanes.shape[0] = 3;
  TRY(gyre_array_create(&lanes, starts, sizeof starts, &input));
  TRY(gyre_function_call(function, 1, &input, 1, &output));
  gyre_array_destroy(input);
  gyre_function_destroy(function);
  return take(output, 3, answers);
}

static gyre_status make_cube(gyre_function** cube) {
  gyre_graph* graph;
  gyre_settings* settings;
  gyre_value x, trips, index, power;

  TRY(gyre_graph_create(&graph));
  TRY(gyre_input(graph, "x", &kScalar, &x));
  TRY(gyre_number(graph, 2, &trips));
  TRY(gyre_settings_create(&settings));
  TRY(gyre_settings_set_number(settings, "checkpoints", 2));
  TRY(gyre_for_begin(graph, trips, 1, &x, settings, &index, &power));
  gyre_settings_destroy(settings);
  TRY(binary(graph, "mul", power, x, &power));
  TRY(gyre_for_end(graph, 1, &power, &power));
  return finish(graph, 1, &power, cube);
}

gyre_status differentiate_cube(double answers[3]) {
  gyre_graph* graph;
  gyre_function* cube;
  gyre_array* arrays[3];
  gyre_value two, x, y, weight, results[3];

  TRY(make_cube(&cube));
  TRY(gyre_graph_create(&graph));
  TRY(gyre_number(graph, 2, &two));
  TRY(gyre_track(graph, 1, &two, &x));
  TRY(gyre_inline(graph, cube, 1, &x, 1, &y));
  TRY(gyre_grad(graph, y, 1, &x, &results[0]));
  TRY(gyre_number(graph, 10, &weight));
  TRY(gyre_vjp(graph, 1, &y, &weight, 1, &x, &results[1]));
  TRY(gyre_number(graph, 3, &weight));
  TRY(gyre_jvp_begin(graph, 1, &two, &weight, &x));
  TRY(gyre_inline(graph, cube, 1, &x, 1, &y));
  TRY(gyre_jvp_end(graph, 1, &y, &y, &results[2]));
  gyre_function_destroy(cube);

  TRY(gyre_graph_evaluate(graph, 3, results, arrays));
  gyre_graph_destroy(graph);
  for (int index = 0; index < 3; ++index) TRY(take(arrays[index], 1, &answers[index]));
  return GYRE_OK;
}

gyre_status collect_powers(double answers[3]) {
  gyre_graph* graph;
  gyre_array* rows;
  gyre_value x, below, results[2];

  TRY(gyre_graph_create(&graph));
  TRY(gyre_number(graph, 1, &x));
  TRY(gyre_while_begin(graph, 1, &x, NULL, &x));
  TRY(with_number(graph, "less", x, 20, &below));
  TRY(gyre_while_body(graph, below, 1, &results[1]));
  TRY(with_number(graph, "mul", results[1], 3, &results[0]));
  TRY(gyre_while_end(graph, 2, results, results));
  TRY(gyre_graph_evaluate(graph, 1, &results[1], &rows));
  gyre_graph_destroy(graph);
  return take(rows, 3, answers);
}

static gyre_status scaled_identity(gyre_graph* graph, gyre_rule rule, double factor, gyre_value x,
                                   gyre_value* y) {
  gyre_value params[3], derivative;
  TRY(gyre_rule_begin(graph, rule, 1, &x, NULL, params));
  TRY(gyre_rule_next(graph, 1, params, 3, params));
  TRY(with_number(graph, "mul", params[2], factor, &derivative));
  return gyre_rule_end(graph, 1, &derivative, 1, y);
}

static gyre_status reciprocal(gyre_graph* graph, gyre_value a, gyre_value* y) {
  gyre_value v;
  TRY(gyre_number(graph, 1, &v));
  TRY(gyre_rule_begin(graph, GYRE_CUSTOM_LINEAR_SOLVE, 1, &v, NULL, &v));
  TRY(binary(graph, "div", v, a, &v));
  TRY(gyre_rule_next(graph, 1, &v, 1, &v));
  TRY(binary(graph, "mul", v, a, &v));
  TRY(gyre_rule_next(graph, 1, &v, 1, &v));
  TRY(binary(graph, "div", v, a, &v));
  return gyre_rule_end(graph, 1, &v, 1, y);
}

static gyre_status square_root(gyre_graph* graph, gyre_value a, gyre_value* y) {
  gyre_value v, params[2];
  TRY(gyre_rule_begin(graph, GYRE_CUSTOM_ROOT, 1, &a, NULL, &v));
  TRY(gyre_apply(graph, "sqrt", 1, &a, NULL, &v));
  TRY(gyre_rule_next(graph, 1, &v, 1, &v));
  TRY(binary(graph, "mul", v, v, &v));
  TRY(binary(graph, "sub", v, a, &v));
  TRY(gyre_rule_next(graph, 1, &v, 2, params));
  return gyre_rule_end(graph, 0, NULL, 1, y);
}

gyre_status differentiate_by_rules(double answers[6]) {
  gyre_graph* graph;
  gyre_array* arrays[6];
  gyre_value two, a, v, ys[4], outputs[6];

  TRY(gyre_graph_create(&graph));
  TRY(gyre_number(graph, 2, &two));
  TRY(gyre_track(graph, 1, &two, &a));
  TRY(scaled_identity(graph, GYRE_CUSTOM_JVP, 3, a, &ys[0]));
  TRY(scaled_identity(graph, GYRE_CUSTOM_VJP, 0.5, a, &ys[1]));
  TRY(reciprocal(graph, a, &ys[2]));
  TRY(square_root(graph, a, &ys[3]));
  TRY(gyre_jacobian(graph, 0, 4, ys, 1, &a, outputs));
  TRY(gyre_transpose_begin(graph, 1, &two, 1, &two, &v));
  TRY(binary(graph, "mul", v, two, &v));
  TRY(gyre_transpose_end(graph, 1, &v, 1, &outputs[4]));
  TRY(gyre_jacobian(graph, 1, 1, &outputs[3], 1, &a, &outputs[5]));
  TRY(gyre_graph_evaluate(graph, 6, outputs, arrays));
  gyre_graph_destroy(graph);
  for (size_t index = 0; index < 6; ++index) TRY(take(arrays[index], 1, &answers[index]));
  return GYRE_OK;
}
