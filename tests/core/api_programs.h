/* Programs that are compiled as C and use nothing but <gyre/gyre.h>. Each leaves its answers in `answers`. */
#ifndef GYRE_TESTS_API_PROGRAMS_H
#define GYRE_TESTS_API_PROGRAMS_H

#include <gyre/gyre.h>

#ifdef __cplusplus
extern "C" {
#endif

/** `while (i < 10) i += increment`, from an input of 0: the result, then the input. */
gyre_status count_to_ten(double answers[2]);
/** Two calls of three trips of `w -= 0.25 * d sum((w - [1, 2])^2) / dw` from zero: `w` after each. */
gyre_status train_outer_weights(double answers[4]);
/** Three trips add 1 to `v`, passed by reference: `square(v)` from outside on each trip, then recomputed. */
gyre_status recompute_in_scan(double answers[6]);
/** The Collatz steps of 1, 6 and 27, by a vmap over an open number of lanes that was saved and loaded. */
gyre_status batch_collatz(double answers[3]);
/** Of an inlined function that cubes by a loop with checkpoints, at 2: grad, vjp of 10, and jvp along 3. */
gyre_status differentiate_cube(double answers[3]);
/** At 2, the slopes of the identity with rules that triple and halve, of the x with a x = 1, and of the root
 * of x^2 - a; then the transpose of multiplying by 2, applied to 2, and the Hessian of that root. */
gyre_status differentiate_by_rules(double answers[6]);
/** The rows that `while (x < 20) x *= 3` collects from 1. */
gyre_status collect_powers(double answers[3]);

#ifdef __cplusplus
}
#endif

#endif
