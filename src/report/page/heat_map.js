// The time of each two-dimensional block shape.

const heatSteps = [
  {upTo: 1.02, name: 'within 2%'},
  {upTo: 1.1, name: '10%'},
  {upTo: 1.25, name: '25%'},
  {upTo: 1.5, name: '50%'},
  {upTo: 2, name: '2×'},
  {upTo: Infinity, name: 'slower'},
];
const mostHeatColumns = 12;

function heatCell(result, trial, x, y, width, height) {
  const isExcluded = isBarred(result, trial);
  const slowdown = !isExcluded && slowdownOf(result, trial);
  const heat = slowdown ? heatSteps.findIndex(({upTo}) => slowdown <= upTo) : 'failed';
  const isBest = trial === result.trials[0];
  const failureMark = isExcluded ? '?' : '✕';
  const text = isBest ? '★' : !slowdown ? failureMark : width >= 30 && slowdown.toPrecision(3);
  return svg(
    'g',
    {class: `cell heat-${heat}${isBest ? ' best' : ''}`},
    svg('title', {}, trialText(result, trial), isExcluded && ', unverified'),
    svg('rect', {
      x: x + 1,
      y: y + 1,
      width: Math.max(width - 2, 1),
      height: Math.max(height - 2, 1),
      rx: 3,
    }),
    text && height >= 14 && label(x + width / 2, y + height / 2 + 4, 'middle', text),
  );
}

function heatMap(result) {
  if (!result.trials.some(timeOf)) return null;
  const timed = new Set(timedTrials(result));
  const ranked = [...timed, ...result.trials.filter((trial) => !timed.has(trial))];
  const shapes = leadersBy(ranked.filter(hasBlock), ({block}) => `${block[0]} ${block[1]}`);
  const byWidth = [...groupBy(shapes, ({block}) => block[0]).values()];
  // Trials are ranked, so these are the widths that do best.
  const trials = byWidth.slice(0, mostHeatColumns).flat();
  const [columns, rows] = [0, 1].map((axis) => ascending(trials.map(({block}) => block[axis])));
  if (columns.length < 2 || rows.length < 2) return null;

  const [left, top, bottom] = [44, 18, 280];
  const cellHeight = (bottom - top) / rows.length;
  const rowTop = (place) => bottom - (place + 1) * cellHeight;
  const paint = (width) => {
    const cellWidth = (width - left) / columns.length;
    const ticks = columns.map((size, place) => ({
      x: left + (place + 0.5) * cellWidth,
      text: `${size}`,
    }));
    return [
      label(0, 10, 'start', 'block y'),
      rows.map(
        (size, place) =>
          place % Math.ceil(14 / cellHeight) === 0 &&
          label(left - 7, rowTop(place) + cellHeight / 2 + 4, 'end', `${size}`),
      ),
      horizontalAxis(ticks, 'block x', width, bottom),
      trials.map((trial) =>
        heatCell(
          result,
          trial,
          left + columns.indexOf(trial.block[0]) * cellWidth,
          rowTop(rows.indexOf(trial.block[1])),
          cellWidth,
          cellHeight,
        ),
      ),
    ];
  };
  const caption = joined(
    [
      "Each shape's fastest time over the best's (★).",
      trials.some(hasFailed) && '✕ failed.',
      trials.some((trial) => isBarred(result, trial)) && '? could not be verified.',
      byWidth.length > mostHeatColumns &&
        `The best ${mostHeatColumns} of ${byWidth.length} widths.`,
    ],
    ' ',
  );
  return card(
    'heat-map',
    'Block shapes',
    caption,
    canvas('Time of each block shape', bottom + 40, paint),
    legend(heatSteps.map(({name}, heat) => [swatch(`heat-${heat}`, markerShapes[1]), name])),
  );
}
