// Scales, axes, lines and legends, for all the charts.

const plotLeft = 62;
const plotRightMargin = 16;
const characterWidth = 6.5;
const markerShapes = [
  'M-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0',
  'M-2.7-2.7h5.4v5.4h-5.4z',
  'M0-3.8L3.8 0 0 3.8-3.8 0z',
  'M0-3.6L3.6 2.8H-3.6z',
  'M0 3.6L3.6-2.8H-3.6z',
];

const seriesColours = 6;
const neutralSeries = 5;

const seriesClass = (series) => `series-${series % seriesColours}`;
const seriesShape = (series) => markerShapes[series % markerShapes.length];

const marker = (shape, x, y, scale, tip) =>
  svg(
    'path',
    {
      class: 'marker',
      d: shape,
      transform: `translate(${x} ${y}) scale(${scale})`,
      'vector-effect': 'non-scaling-stroke',
    },
    tip && svg('title', {}, tip),
  );

const label = (x, y, anchor, text) => svg('text', {x, y, 'text-anchor': anchor}, text);

const swatch = (className, shape) =>
  svg('svg', {class: `swatch ${className}`, viewBox: '-7 -7 14 14'}, marker(shape, 0, 0, 1.6));

const seriesSwatch = (series) => swatch(seriesClass(series), seriesShape(series));

const legend = (entries) =>
  html(
    'div',
    {class: 'legend'},
    entries.map((entry) => html('span', {}, entry)),
  );

function scale(low, high, from, to, logarithmic) {
  const warp = logarithmic ? Math.log : (value) => value;
  return (value) => from + ((to - from) * (warp(value) - warp(low))) / (warp(high) - warp(low));
}

/** Round figures that enclose the values, in ratios if they span too much for even steps. */
function ticksAround(values) {
  const low = values.reduce((a, b) => Math.min(a, b)) * 0.99;
  const high = values.reduce((a, b) => Math.max(a, b)) * 1.01;
  const ladder = (digits) =>
    Array.from({length: 24}, (_, power) => digits.map((digit) => digit * 10 ** (power - 8))).flat();
  const span = high / low;
  if (span > 3) {
    const rungs = ladder(span > 200 ? [1] : span > 12 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7]);
    const ticks = rungs.filter((_, i) => rungs[i + 1] > low && rungs[i - 1] < high);
    return {ticks, logarithmic: true};
  }
  const step = ladder([1, 2, 5]).find((size) => size >= (high - low) / 5);
  const first = Math.floor(low / step);
  const ticks = Array.from(
    {length: Math.ceil(high / step) - first + 1},
    (_, i) => (first + i) * step,
  );
  return {ticks, logarithmic: false};
}

/** Grid lines and their labels between `top` and `bottom`, and the scale that they mark. */
function verticalAxis({ticks, logarithmic}, text, width, top, bottom) {
  const y = scale(ticks[0], ticks.at(-1), bottom, top, logarithmic);
  const nodes = ticks.map((tick) => [
    svg('path', {class: 'grid', d: `M${plotLeft} ${y(tick)}H${width - plotRightMargin}`}),
    label(plotLeft - 7, y(tick) + 4, 'end', text(tick)),
  ]);
  return {y, nodes};
}

const horizontalScale = (values, width, logarithmic) =>
  scale(values[0], values.at(-1), plotLeft + 14, width - plotRightMargin - 18, logarithmic);

/** Labels those `ticks` ({x, text}) that have room, giving way to the earlier ones. */
function horizontalAxis(ticks, title, width, bottom) {
  const shown = [];
  const overlap = (a, b) =>
    Math.abs(a.x - b.x) < ((a.text.length + b.text.length) * characterWidth) / 2 + 8;
  for (const tick of ticks) if (!shown.some((other) => overlap(tick, other))) shown.push(tick);
  return [
    shown.map(({x, text}) => label(x, bottom + 17, 'middle', text)),
    label((plotLeft + width) / 2, bottom + 34, 'middle', title),
  ];
}

const pathThrough = (points) => `M${points.map(({x, y}) => `${x} ${y}`).join('L')}`;

/**
 * `points` are {x, y, tip} in pixels, with `low` and `high` where there is an interval. The line
 * passes by those that are `aside`.
 */
const curve = (series, points) =>
  svg(
    'g',
    {class: seriesClass(series)},
    svg('path', {class: 'line', d: pathThrough(points.filter(({aside}) => !aside))}),
    points.map(({x, y, low, high, tip, aside}) =>
      svg(
        'g',
        {class: aside ? 'aside' : null},
        low != null &&
          svg('path', {class: 'interval', d: `M${x - 3} ${low}h6m-3 0V${high}m-3 0h6`}),
        marker(seriesShape(series), x, y, points.length > 64 ? 0.5 : 1, tip),
      ),
    ),
  );

const painters = new WeakMap();

/** A place for a chart. `paint(width)` gives its contents once the page has been laid out. */
function canvas(description, height, paint) {
  const node = html('div', {class: 'canvas'});
  painters.set(node, (width) =>
    svg(
      'svg',
      {viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': description},
      paint(width),
    ),
  );
  return node;
}

/** Drawn at their real width, charts keep their text readable on any screen. */
function paintCharts() {
  for (const node of document.querySelectorAll('.canvas'))
    node.replaceChildren(painters.get(node)(Math.max(node.clientWidth, 260)));
}
