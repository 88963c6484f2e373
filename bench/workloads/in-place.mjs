/**
 * A function of tensors, in forms whose calls copy nothing in or out: its inputs are variables, which lie in the
 * runtime's own memory.
 * @param {(inputs: object) => object} program It gives one tensor.
 * @param {Record<string, object>} inputs
 */
export function inPlace(gy, program, inputs) {
  const variables = Object.entries(inputs).map(([name, tensor]) => [name, gy.variable(tensor)]);
  const compute = () => program(Object.fromEntries(variables.map(([name, held]) => [name, held.read()])));
  let shape, dtype;
  const forCommandLine = gy.compile(() => ({ shape, dtype } = compute()), { inputs: {} });
  const output = gy.variable(gy.zeros(shape, { dtype }));
  return {
    /** It is saved with its inputs, and `gyre bench` leaves its result where it is. */
    forCommandLine,
    /** Computes straight into a variable, which `result` reads. */
    call: gy.compile(() => output.assign(compute())),
    result: () => output.read().data,
  };
}
