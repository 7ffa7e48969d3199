// Time and occupancy against the threads in a block.

const landmarkShapes = {
  best: 'M0-4.4L1.2-1.5 4.2-1.4 1.9.6 2.6 3.6 0 1.9-2.6 3.6-1.9.6-4.2-1.4-1.2-1.5z',
  baseline: markerShapes[1],
  'occupancy API': markerShapes[2],
};

const bestOfEachBlockSize = (trials) =>
  leadersBy(trials.filter(hasBlock), threadsOf).sort((a, b) => threadsOf(a) - threadsOf(b));

/**
 * Among two-dimensional blocks, a size that is no power of two comes in few shapes, mostly poor
 * ones. A line through those too would be a saw that hides the trend.
 */
function asideTest(trials) {
  const isRound = (trial) => Number.isInteger(Math.log2(threadsOf(trial)));
  const applies = trials.some(({block}) => block[1] > 1) && trials.filter(isRound).length > 2;
  return (trial) => applies && !isRound(trial);
}

const readingHint = (trials) =>
  trials.some(asideTest(trials)) ? 'The line joins powers of two.' : 'Lower is better.';

function threadsAxis(trials, width, bottom) {
  const sizes = ascending(trials.map(threadsOf));
  // Sizes that double crowd at the low end, and even steps do not.
  const x = horizontalScale(
    sizes,
    width,
    sizes[Math.floor((sizes.length - 1) / 2)] < sizes.at(-1) / 3,
  );
  const roundestFirst = [...sizes].sort((a, b) => (b & -b) - (a & -a));
  const ticks = roundestFirst.map((size) => ({x: x(size), text: `${size}`}));
  return {
    x: (trial) => x(threadsOf(trial)),
    nodes: horizontalAxis(ticks, 'threads per block', width, bottom),
  };
}

function timePanel(lines, landmarks, x, width, bottom) {
  const drawn = [...lines.flatMap(({trials}) => trials), ...landmarks.map(({trial}) => trial)];
  const times = drawn.flatMap(({time_us: time}) =>
    hasInterval(time) ? [time.low, time.high] : [time.median],
  );
  const {y, nodes} = verticalAxis(ticksAround(times), timeText, width, 8, bottom);
  const point = (result, trial, isAside) => ({
    x: x(trial),
    y: y(timeOf(trial)),
    tip: trialText(result, trial),
    aside: isAside(trial),
    ...(hasInterval(trial.time_us) && {low: y(trial.time_us.low), high: y(trial.time_us.high)}),
  });
  return [
    nodes,
    lines.map(({result, trials}) => {
      const isAside = asideTest(trials);
      return curve(
        result.series,
        trials.map((trial) => point(result, trial, isAside)),
      );
    }),
    landmarks.map(({result, name, trial}) =>
      svg(
        'g',
        {class: 'landmark'},
        marker(
          landmarkShapes[name],
          x(trial),
          y(timeOf(trial)),
          2.2,
          `${name}: ${trialText(result, trial)}`,
        ),
      ),
    ),
  ];
}

function occupancyPanel(result, trials, x, width, top, bottom) {
  const {y, nodes} = verticalAxis({ticks: [0, 0.5, 1]}, percentText, width, top, bottom);
  const points = trials.map((trial) => ({
    x: x(trial),
    y: y(trial.occupancy),
    tip: `${launchText(result, trial)}: ${percentText(trial.occupancy)} occupancy`,
  }));
  return [nodes, label(plotLeft, top - 9, 'start', 'occupancy'), curve(neutralSeries, points)];
}

const timedLandmarks = (result) =>
  landmarksOf(result)
    .filter(({trial}) => timeOf(trial) && !isBarred(result, trial))
    .map((landmark) => ({...landmark, result}));

const landmarkEntry = (name) => [swatch('landmark', landmarkShapes[name]), name];

function blockChart(result) {
  const timed = timedTrials(result).length > 0;
  const trials = bestOfEachBlockSize(timed ? timedTrials(result) : workingTrials(result));
  const compiled = trials.filter(({occupancy}) => occupancy != null);
  if ((timed ? trials : compiled).length < 2) return null;
  const landmarks = timedLandmarks(result);
  const title = `${timed ? 'Time' : 'Occupancy'} against block size`;
  const bottom = 280;
  const paint = (width) => {
    const {x, nodes} = threadsAxis(trials, width, bottom);
    return [
      nodes,
      timed && timePanel([{result, trials}], landmarks, x, width, compiled.length ? 190 : bottom),
      compiled.length && occupancyPanel(result, compiled, x, width, timed ? 226 : 22, bottom),
    ];
  };
  const caption = timed
    ? `The fastest trial of each size, with its 95% interval. ${readingHint(trials)}`
    : 'The highest occupancy of each size. It is only a hint at speed.';
  return card(
    'block-chart',
    title,
    caption,
    canvas(title, bottom + 40, paint),
    legend(landmarks.map(({name}) => landmarkEntry(name))),
  );
}

function blockChartOfGpus(results) {
  const lines = results
    .map((result) => ({result, trials: bestOfEachBlockSize(timedTrials(result))}))
    .filter(({trials}) => trials.length > 1);
  if (lines.length < 2) return null;
  const landmarks = lines.map(({result}) => ({result, name: 'best', trial: result.best}));
  const title = 'Block sizes on each GPU';
  const bottom = 220;
  const paint = (width) => {
    const {x, nodes} = threadsAxis(
      lines.flatMap(({trials}) => trials),
      width,
      bottom,
    );
    return [nodes, timePanel(lines, landmarks, x, width, bottom)];
  };
  return card(
    'gpu-chart',
    title,
    `The fastest trial of each size. ${readingHint(lines[0].trials)}`,
    canvas(title, bottom + 40, paint),
    legend([
      ...lines.map(({result}) => [seriesSwatch(result.series), result.gpu]),
      landmarkEntry('best'),
    ]),
  );
}
