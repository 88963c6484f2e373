// Speed-ups as bars on a logarithmic axis, each with a tick at its target.
import { formatRatio, labelOf } from './table.mjs';

/** @typedef {{ name: string, rows: import('./report.mjs').JudgedRow[] }} Group */

const WIDTH = 920;
const MARGIN = 20;
const ROW = 19;
const TOP = 96;
const PLOT = { left: 470, right: WIDTH - 130 };
/** Longer bars end in a point here, so that one huge ratio does not flatten the rest. */
const WIDEST = { lowest: 1 / 8, highest: 64 };

const LIGHT = {
  paper: '#fff',
  edge: '#d1d9e0',
  ink: '#1f2328',
  faint: '#59636e',
  met: '#4a90dd',
  missed: '#d9730d',
};
const DARK = {
  paper: '#0d1117',
  edge: '#3d444d',
  ink: '#f0f6fc',
  faint: '#9ba4ae',
  met: '#3277c7',
  missed: '#e08a2e',
};

const colours = ({ paper, edge, ink, faint, met, missed }) => `
  text { fill: ${ink}; }
  .paper { fill: ${paper}; stroke: ${edge}; }
  .faint { fill: ${faint}; }
  .grid { stroke: ${edge}; }
  .parity { stroke: ${faint}; }
  .target { stroke: ${ink}; }
  .met { fill: ${met}; }
  .missed { fill: ${missed}; }`;

// The chart has a background of its own, as a page's theme need not be the system's.
const STYLE = `
  text { font: 12px system-ui, sans-serif; }
  .title { font-size: 16px; font-weight: 600; }
  .strong { font-weight: 600; }
  .target { stroke-width: 2; }${colours(LIGHT)}
  @media (prefers-color-scheme: dark) {${colours(DARK)}
  }`;

const escape = (text) => text.replace(/[&<>]/g, (letter) => `&#${letter.charCodeAt(0)};`);

function element(name, attributes, content = '') {
  const format = (value) => (typeof value === 'number' ? Number(value.toFixed(1)) : value);
  const list = Object.entries(attributes).map(([key, value]) => ` ${key}="${format(value)}"`);
  return `<${name}${list.join('')}>${content}</${name}>`;
}

const upright = (kind, x, y1, y2) => element('line', { class: kind, x1: x, x2: x, y1, y2 });

/** @param {number[]} ratios */
function scaleFor(ratios) {
  const lowest = Math.floor(Math.log2(Math.max(WIDEST.lowest, Math.min(1, ...ratios))));
  const highest = Math.ceil(Math.log2(Math.min(WIDEST.highest, Math.max(2, ...ratios))));
  const share = (ratio) => Math.min(1, Math.max(0, (Math.log2(ratio) - lowest) / (highest - lowest)));
  return {
    ticks: Array.from({ length: highest - lowest + 1 }, (_, step) => 2 ** (lowest + step)),
    x: (ratio) => PLOT.left + share(ratio) * (PLOT.right - PLOT.left),
  };
}

function drawRow(row, { x }, y) {
  const { peer, ratio, target, met } = row;
  const label = `${escape(labelOf(row))} ${element('tspan', { class: 'faint' }, `vs ${escape(peer)}`)}`;
  const [start, end] = [x(1), x(ratio)].map((place) => place.toFixed(1));
  const point = ratio > WIDEST.highest ? 8 : ratio < WIDEST.lowest ? -8 : 0;
  return [
    element('text', { x: PLOT.left - 14, y: y + 4, 'text-anchor': 'end' }, label),
    element('path', {
      class: met ? 'met' : 'missed',
      d: `M${start} ${y - 5}H${end}l${point} 5l${-point} 5H${start}z`,
    }),
    upright('target', x(target), y - 7, y + 7),
    element('text', { x: PLOT.right + 16, y: y + 4 }, formatRatio(ratio) + (met ? '' : ' missed')),
  ];
}

/**
 * Draws the rows that have a target for their speed-up.
 * @param {Group[]} reports
 * @param {string} machine
 */
export function drawChart(reports, machine) {
  const groups = reports
    .map(({ name, rows }) => ({ name, rows: rows.filter((row) => row.target !== undefined) }))
    .filter(({ rows }) => rows.length > 0);
  const scale = scaleFor(groups.flatMap(({ rows }) => rows.flatMap((row) => [row.ratio, row.target])));
  const body = [];
  let y = TOP;
  for (const { name, rows } of groups) {
    body.push(element('text', { class: 'strong', x: MARGIN, y: y + 12 }, escape(name)));
    body.push(element('line', { class: 'grid', x1: MARGIN, x2: WIDTH - MARGIN, y1: y - 5, y2: y - 5 }));
    rows.forEach((row, index) => body.push(...drawRow(row, scale, y + 8 + index * ROW)));
    y += rows.length * ROW + 8;
  }
  const axis = scale.ticks.flatMap((tick) => [
    upright(tick === 1 ? 'parity' : 'grid', scale.x(tick), TOP - 5, y - 5),
    element(
      'text',
      { class: 'faint', x: scale.x(tick), y: TOP - 12, 'text-anchor': 'middle' },
      tick < 1 ? `1/${1 / tick}` : `${tick} ×`,
    ),
  ]);
  const height = y + MARGIN - 5;
  const title = 'How many times as fast Gyre is';
  const parts = [
    element('title', {}, title),
    element('style', {}, STYLE),
    element('rect', { class: 'paper', x: 0.5, y: 0.5, width: WIDTH - 1, height: height - 1, rx: 6 }),
    element('text', { class: 'title', x: MARGIN, y: 34 }, title),
    element(
      'text',
      { class: 'faint', x: MARGIN, y: 54 },
      `Right of 1 × is faster; the tick is the target. ${escape(machine)}`,
    ),
    ...axis,
    ...body,
  ];
  const frame = {
    xmlns: 'http://www.w3.org/2000/svg',
    role: 'img',
    width: WIDTH,
    height,
    viewBox: `0 0 ${WIDTH} ${height}`,
  };
  return `${element('svg', frame, `\n${parts.join('\n')}\n`)}\n`;
}
