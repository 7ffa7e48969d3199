// Questions about the report's results and trials, which docs/reports.md describes.

const product = (numbers) => numbers.reduce((a, b) => a * b, 1);
const threadsOf = (trial) => product(trial.block);
const distinct = (values) => [...new Set(values)];
const ascending = (numbers) => distinct(numbers).sort((a, b) => a - b);
const hasFailed = (trial) => trial.status !== 'ok' && trial.status !== 'legal';
const timeOf = (trial) => (hasFailed(trial) ? undefined : trial.time_us?.median);

// Other tuners' results hold parameters and a median, but no block, resources or interval.
const hasBlock = (trial) =>
  trial.block != null && (trial.registers != null || threadsOf(trial) > 1);
const hasInterval = (estimate) => estimate.low > 0 && estimate.high > estimate.low;
const isConverted = ({best}) => Boolean(best) && !hasBlock(best) && !hasInterval(best.time_us);

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** It is timed, but a check kept it from being the best or a tie. As `analysis::is_barred`. */
const isBarred = ({best, ties}, trial) =>
  trial.status === 'ok' &&
  Boolean(
    trial.unverified ||
      (trial.size_limit &&
        best &&
        timeOf(trial) < timeOf(best) &&
        !ties.map(configurationOf).includes(configurationOf(trial))),
  );

/** Those that the charts rank. */
const timedTrials = (result) =>
  result.trials.filter((trial) => timeOf(trial) && !isBarred(result, trial));
const workingTrials = (result) => result.trials.filter((trial) => !hasFailed(trial));

/** The first of each group. Trials are ranked, so that is the group's best. */
const leadersBy = (trials, keyOf) => [...groupBy(trials, keyOf).values()].map(([first]) => first);

/** Its time over the best's. A run that ended with no best is measured by its fastest trial. */
const slowdownOf = (result, trial) => timeOf(trial) / timeOf(result.trials[0]);

const configurationOf = (trial) =>
  JSON.stringify(
    Object.keys(trial.parameters)
      .sort()
      .map((name) => [name, trial.parameters[name]]),
  );

const rates = [
  {key: 'gb_per_s', share: 'share_of_peak_bandwidth', unit: 'GB/s', name: 'Bandwidth'},
  {key: 'gflop_per_s', share: 'share_of_peak_flops', unit: 'GFLOP/s', name: 'Arithmetic'},
];

/** Of bandwidth and arithmetic, the one nearer its peak. Undefined if the job gives neither. */
const limitingRate = (trial) =>
  rates.filter(({key}) => trial[key]).sort((a, b) => trial[b.share] - trial[a.share])[0];

/** The trials that the page points out. A result need not have each. */
const landmarksOf = (result) =>
  [
    {name: 'best', trial: result.best},
    {name: 'baseline', trial: !isConverted(result) && result.baseline},
    {name: 'occupancy API', trial: result.occupancy_choice},
  ].filter(({trial}) => trial);

/**
 * Adds what the page needs to each result, and orders them by size. `kernel`, `size` and `gpu`
 * together name one result, since a repeat gets a number after its GPU. `tuned` names the
 * parameters that vary, and `settings` those among them that are not the block.
 */
function prepared(results) {
  const annotated = results.map((result, index) => {
    const {baseline, trials, variables} = result;
    const tuned = Object.keys(baseline.parameters).filter((name) => {
      const first = valueText(baseline.parameters[name]);
      return trials.some((trial) => valueText(trial.parameters[name]) !== first);
    });
    return {
      ...result,
      index,
      tuned,
      settings: tuned.filter((name) => !(hasBlock(baseline) && /^block_[xyz]$/.test(name))),
      size: scopeText(variables),
      volume: product(Object.values(variables).filter((value) => value > 0 && isFinite(value))),
    };
  });
  const identity = ({kernel, size, device}) => JSON.stringify([kernel, size, device.name]);
  for (const repeats of groupBy(annotated, identity).values()) {
    repeats.forEach((result, place) => {
      result.gpu = (result.device.name || 'Unknown GPU') + (place ? ` (${place + 1})` : '');
    });
  }
  const gpus = distinct(annotated.map(({gpu}) => gpu));
  for (const result of annotated) result.series = gpus.indexOf(result.gpu);
  return annotated.sort((a, b) => a.volume - b.volume || a.series - b.series);
}
