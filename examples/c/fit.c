/* Fits a line to four points. The loss is built once, outside the loop that descends on it. */
#include <gyre/gyre.h>
#include <stdio.h>
#include <stdlib.h>

static void check(gyre_status status) {
  if (status == GYRE_OK) return;
  fprintf(stderr, "%s error: %s\n", gyre_status_name(status), gyre_last_error());
  exit(EXIT_FAILURE);
}

static gyre_value number(gyre_graph* graph, double value) {
  gyre_value result;
  check(gyre_number(graph, value, &result));
  return result;
}

static gyre_value binary(gyre_graph* graph, const char* op, gyre_value a, gyre_value b) {
  const gyre_value operands[] = {a, b};
  gyre_value result;
  check(gyre_apply(graph, op, 2, operands, NULL, &result));
  return result;
}

/* Moves `weights` until `x @ weights` is as near `y` as it can be. The number of points is open. */
static gyre_function* make_fit(gyre_variable* weights) {
  const gyre_type matrix = {.dtype = GYRE_FLOAT64, .rank = 2, .shape = {GYRE_OPEN_SIZE, 2}};
  const gyre_type vector = {.dtype = GYRE_FLOAT64, .rank = 1, .shape = {GYRE_OPEN_SIZE}};
  gyre_graph* graph;
  gyre_function* fit;
  gyre_value x, y, w, slope;

  check(gyre_graph_create(&graph));
  check(gyre_input(graph, "x", &matrix, &x));
  check(gyre_input(graph, "y", &vector, &y));
  check(gyre_reference(graph, weights, &w));
  const gyre_value residual = binary(graph, "sub", binary(graph, "matmul", x, w), y);
  const gyre_value loss = binary(graph, "dot", residual, residual);

  check(gyre_while_begin(graph, 0, NULL, NULL, NULL));
  check(gyre_gradients(graph, loss, 1, &w, &slope));
  const gyre_value steep = binary(graph, "greater", binary(graph, "dot", slope, slope), number(graph, 1e-20));
  check(gyre_while_body(graph, steep, 0, NULL));
  check(gyre_gradients(graph, loss, 1, &w, &slope));
  check(gyre_assign_add(graph, weights, binary(graph, "mul", slope, number(graph, -0.05))));
  check(gyre_while_end(graph, 0, NULL, NULL));

  check(gyre_graph_finish(graph, 1, &w, NULL, &fit));
  gyre_graph_destroy(graph);
  return fit;
}

static gyre_array* array(gyre_type type, const double* data, size_t size) {
  gyre_array* result;
  check(gyre_array_create(&type, data, size, &result));
  return result;
}

int main(void) {
  const double x[] = {0, 1, 1, 1, 2, 1, 3, 1}, y[] = {1, 3, 4, 8};
  double line[] = {0, 0};
  gyre_array* start = array((gyre_type){.dtype = GYRE_FLOAT64, .rank = 1, .shape = {2}}, line, sizeof line);
  gyre_array* inputs[] = {array((gyre_type){.dtype = GYRE_FLOAT64, .rank = 2, .shape = {4, 2}}, x, sizeof x),
                          array((gyre_type){.dtype = GYRE_FLOAT64, .rank = 1, .shape = {4}}, y, sizeof y)};
  gyre_variable* weights;
  gyre_array* output;

  check(gyre_variable_create("weights", start, &weights));
  gyre_function* fit = make_fit(weights);
  check(gyre_function_call(fit, 2, inputs, 1, &output));
  check(gyre_array_copy(output, GYRE_FLOAT64, line, sizeof line));
  printf("y = %.6f x + %.6f\n", line[0], line[1]); /* Least squares gives 2.2 and 0.7. */

  gyre_array_destroy(output);
  gyre_array_destroy(inputs[0]);
  gyre_array_destroy(inputs[1]);
  gyre_array_destroy(start);
  gyre_function_destroy(fit);
  gyre_variable_destroy(weights);
  return EXIT_SUCCESS;
}
