// Effects, which happen at run time, once for each trip, in program order.
import { asText } from '../check.js';
import type { TensorLike } from '../tensor/tensor.js';
import { recordOrRun } from '../trace/on-the-spot.js';
import { NO_ARGUMENTS } from '../tree/structure.js';

/** Writes the label and the tensors' values to `console.log`, as one line, when the run gets here. */
export function print(label: string, ...tensors: TensorLike[]): void {
  asText('print: label', label);
  recordOrRun('print', NO_ARGUMENTS, (trace) => {
    const ids = tensors.map((tensor, index) => trace.value(`print: tensor ${index}`, tensor));
    trace.builder.print(label, ids);
  });
}

/** Stops the run with an `assert` error that carries `message`, unless `pred` is true when it gets here. */
export function assert(pred: TensorLike, message = 'the condition is false'): void {
  asText('assert: message', message);
  recordOrRun('assert', NO_ARGUMENTS, (trace) => {
    trace.builder.assert(trace.value('assert: pred', pred), message);
  });
}
