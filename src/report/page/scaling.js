// One kernel over its problem sizes, with a line for each GPU.

/** Powers of two, which sweeps favour, are shorter as 64K or 16M. */
function shortValueText(value) {
  const unit = [
    [2 ** 30, 'G'],
    [2 ** 20, 'M'],
    [2 ** 10, 'K'],
  ].find(([size]) => value >= 2 ** 14 && value % size === 0);
  return unit ? `${value / unit[0]}${unit[1]}` : valueText(value ?? '');
}

function sizeAxis(results, width, bottom) {
  const sizes = leadersBy(results, ({size}) => size);
  const varying = distinct(sizes.flatMap(({variables}) => Object.keys(variables))).filter(
    (name) => distinct(sizes.map(({variables}) => valueText(variables[name]))).length > 1,
  );
  // Sizes that differ in shape or in a word have no place on a scale, and are spaced evenly.
  const toScale = distinct(sizes.map(({volume}) => volume)).length === sizes.length;
  const places = new Map(sizes.map(({size, volume}, place) => [size, toScale ? volume : place]));
  const position = horizontalScale([...places.values()], width, toScale);
  const x = ({size}) => position(places.get(size));
  const ticks = sizes.map((result) => ({
    x: x(result),
    text: varying.map((name) => shortValueText(result.variables[name])).join(', '),
  }));
  return {x, nodes: horizontalAxis(ticks, varying.join(', '), width, bottom)};
}

/** `results` have a best, and are in order of size. */
function scalingChart(results) {
  if (distinct(results.map(({size}) => size)).length < 2) return null;
  const candidate = limitingRate(results.at(-1).best);
  const rate = candidate && results.every(({best}) => best[candidate.key]) && candidate;
  const valueOf = rate ? (trial) => trial[rate.key] : timeOf;
  const hasBaseline = (result) => !isConverted(result) && valueOf(result.baseline);
  const baselines = results.filter(hasBaseline).map(({baseline}) => baseline);
  const lines = [...groupBy(results, ({gpu}) => gpu).values()];

  const title = 'Scaling over sizes';
  const bottom = 220;
  const paint = (width) => {
    const {x, nodes: below} = sizeAxis(results, width, bottom);
    const ticks = ticksAround([...results.map(({best}) => best), ...baselines].map(valueOf));
    const {y, nodes: beside} = verticalAxis(ticks, rate ? numberText : timeText, width, 8, bottom);
    const point = (result, trial) => ({
      x: x(result),
      y: y(valueOf(trial)),
      tip: `${result.size}, ${trialText(result, trial)}`,
    });
    return [
      below,
      beside,
      lines.map((line) => [
        line.some(hasBaseline) &&
          svg('path', {
            class: `line dashed ${seriesClass(line[0].series)}`,
            d: pathThrough(
              line.filter(hasBaseline).map((result) => point(result, result.baseline)),
            ),
          }),
        curve(
          line[0].series,
          line.map((result) => point(result, result.best)),
        ),
      ]),
    ];
  };
  const caption = joined(
    [
      rate ? `${rate.unit} of the best. Higher is better.` : 'Time of the best. Lower is better.',
      baselines.length && 'The baseline is dashed.',
    ],
    ' ',
  );
  return card(
    'scaling',
    title,
    caption,
    canvas(title, bottom + 40, paint),
    legend(lines.map(([{series, gpu}]) => [seriesSwatch(series), gpu])),
  );
}
