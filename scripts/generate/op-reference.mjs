// The pages of the reference that list the ops.
import { code, table } from './markdown.mjs';
import { formsOf, groups, isInScript, literal, needsOptions, scriptOptionsOf, UNRESERVED } from './table.mjs';

/** @import { Op, Parameter } from './table.mjs' */

/** @param {Parameter} parameter */
function parameterText(parameter) {
  if (parameter.typing === 'rest') return `...${parameter.name}`;
  if (parameter.use === 'required') return parameter.name;
  if (parameter.default !== undefined) return `${parameter.name} = ${literal(parameter, parameter.default)}`;
  return parameter.use === 'optional' ? `${parameter.name}?` : parameter.name;
}

/** @param {Op} op */
function callRow(op) {
  const options = scriptOptionsOf(op).map(parameterText).join(', ');
  const last = options === '' ? [] : [`{ ${options} }${needsOptions(op) ? '' : '?'}`];
  const usual = op.resultCases.at(-1)?.results ?? op.results;
  const results = usual === undefined || usual.length === 1 ? '' : `[${usual.join(', ') || '…'}] = `;
  const alias = UNRESERVED.has(op.name) ? ` It is also exported as ${code(`${UNRESERVED.get(op.name)}`)}.` : '';
  const calls = formsOf(op).map(
    (form) => `${results}${op.name}(${[...form.map(parameterText), ...last].join(', ')})`,
  );
  return [calls.map(code).join('<br>'), op.description + alias];
}

/** @param {Parameter} parameter */
function meaningOf(parameter) {
  const choices = parameter.choices
    .map((choice) => code(literal(parameter, choice)) + (choice === 'none' ? ' or `null`' : ''))
    .join(', ');
  const numbered = parameter.typing === 'window' && "The last three take a number, as in `['kaiser', 8]`.";
  return [parameter.description, choices && `The choices: ${choices}.`, numbered].filter(Boolean).join(' ');
}

/** A row for each meaning of each name. It lists its ops if the name has another meaning. @param {Op[]} ops */
function settingRows(ops) {
  const uses = ops
    .flatMap((op) =>
      op.parameters.filter(isInScript).map((each) => ({ op: op.name, name: each.name, meaning: meaningOf(each) })),
    )
    .filter(({ meaning }) => meaning !== '');
  return groups(uses, ({ name }) => name).flatMap(([name, named]) =>
    groups(named, ({ meaning }) => meaning).map(([meaning, alike], _, all) => {
      const users =
        alike.length > 3 ? `${code(alike[0].op)} and the like` : alike.map(({ op }) => code(op)).join(', ');
      return [code(name) + (all.length > 1 ? ` of ${users}` : ''), meaning];
    }),
  );
}

/** @param {Op[]} ops @returns {import('./reference.mjs').Page[]} */
export function opPages(ops) {
  return groups(ops, ({ topic }) => topic).map(([title, members]) => {
    const sorted = members.toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
    const settings = settingRows(sorted);
    return {
      title,
      names: sorted.flatMap(({ name }) => [name, ...(UNRESERVED.has(name) ? [`${UNRESERVED.get(name)}`] : [])]),
      blocks: [
        members[0].topicSummary,
        table(['Call', 'Meaning'], sorted.map(callRow)),
        ...(settings.length > 0 ? [table(['Setting', 'Meaning'], settings)] : []),
      ],
    };
  });
}
