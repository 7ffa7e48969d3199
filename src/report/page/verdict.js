// What to launch, and how much it gains.

const mostTiesNamed = 8;

const maxNamedLaunchGroups = 3;
const maxTieRatio = 1.005;

/** As `analysis::has_launched_alternative`. */
const hasLaunchedAlternative = ({trials, baseline}) =>
  trials.some(
    (trial) =>
      ['ok', 'wrong_output', 'crashed', 'timeout'].includes(trial.status) &&
      !trial.same_as &&
      configurationOf(trial) !== configurationOf(baseline),
  );

function explainKeptBaseline(result) {
  const {baseline, trials} = result;
  const launch = launchText(result, baseline);
  if (!hasLaunchedAlternative(result))
    return `Only the baseline ran, so nothing could be tuned: ${launch}`;
  const isFaster = (trial) => timeOf(trial) * maxTieRatio < timeOf(baseline);
  return trials.some((trial) => isFaster(trial) && isBarred(result, trial))
    ? `The faster launches could not be verified, so the baseline stays: ${launch}`
    : `Keep what you have: nothing measurably beats ${launch}`;
}

function headline(result) {
  const {best, baseline, failure, trials} = result;
  if (!best) {
    // Only a run that times has a cache mode.
    if (failure || result.cache) return 'No best launch was found';
    const legal = workingTrials(result).length;
    return `${numberText(legal)} of ${numberText(trials.length)} legal. Nothing was timed.`;
  }
  if (result.interrupted) return `Best so far: ${launchText(result, best)}`;
  if (result.keep_baseline && !isConverted(result)) return explainKeptBaseline(result);
  return `Best: ${launchText(result, best)}`;
}

const timeFigure = ({time_us: time}) =>
  keyFigure('Best time', timeText(time.median), intervalText(time, timeText));

function rateFigure(trial) {
  const rate = limitingRate(trial);
  return (
    rate &&
    keyFigure(
      rate.name,
      `${numberText(trial[rate.key])} ${rate.unit}`,
      trial[rate.share] && `${percentText(trial[rate.share])} of the peak`,
    )
  );
}

function speedupFigure({speedup, baseline, keep_baseline: keep}) {
  if (!speedup) return keyFigure('Baseline', 'Fails', wordsOf(baseline.status));
  if (keep)
    return keyFigure('Speed-up', 'None', `the baseline takes ${timeText(timeOf(baseline))}`);
  return keyFigure(
    'Speed-up over the baseline',
    ratioText(speedup.ratio),
    intervalText(speedup, ratioText),
  );
}

function occupancyChoiceFigure(result) {
  const {occupancy_choice: choice, occupancy_choice_slowdown: slowdown, best, ties} = result;
  if (!choice) return null;
  const name = "Occupancy API's choice";
  const block = `block ${shapeText(choice.block)}`;
  if (hasFailed(choice)) return keyFigure(name, 'Fails', `${block}: ${wordsOf(choice.status)}`);
  if (choice.unverified) return keyFigure(name, 'Unverified', block);
  if (!slowdown) return keyFigure(name, block, 'a hint, not a measurement');
  if ([best, ...ties].map(configurationOf).includes(configurationOf(choice)))
    return keyFigure(name, 'As fast', block);
  return keyFigure(
    name,
    slowdownText(slowdown.ratio),
    `time, with ${block}${result.settings.length ? " and the baseline's other values" : ''}`,
  );
}

function verificationFigure(result) {
  const {verification, also_verified_at: ragged, interrupted, best, captured} = result;
  if (verification === 'none') return keyFigure('Output', 'Not verified');
  if (captured)
    return keyFigure('Output', 'Verified', `on the captured input${result.holds_for ? '' : ' only'}`);
  const alsoRight = ragged && !interrupted && !best.size_limit;
  return keyFigure(
    'Output',
    'Verified',
    joined([`against the ${verification}`, alsoRight && `also at ${scopeText(ragged)}`], ', '),
  );
}

function tiesText(result) {
  const names = result.ties.slice(0, mostTiesNamed).map((tie) => launchText(result, tie));
  const unnamed = result.ties.length - names.length;
  return `As fast as the best: ${joined([...names, unnamed && `${numberText(unnamed)} more`], '; ')}.`;
}

function describeEquivalence({best, baseline}) {
  if (!best?.equivalence || configurationOf(best) === configurationOf(baseline)) return '';
  if (best.equivalence === 'proved')
    return 'Analysis of the code proves that the best computes what the baseline does.';
  const [min, max] = ['min', 'max'].map((bound) => scopeText(best.verified_range?.[bound] ?? {}));
  const sizes = min === max ? '' : `, from ${min} to ${max}`;
  return `The best was tested, not proved, to compute what the baseline does${sizes}.`;
}

function describeCoveredLaunches({holds_for: groups, captured, keep_baseline: keep}) {
  if (!groups || keep) return '';
  const launchCount = groups.reduce((sum, {launches}) => sum + launches, 0);
  const totalCount = Math.max(launchCount, captured?.launches ?? 0);
  const names = [...groups]
    .sort((a, b) => b.launches - a.launches)
    .slice(0, maxNamedLaunchGroups)
    .map((group) => joined([`grid ${shapeText(group.grid)}`, group.arguments], ', '));
  const unnamedCount = groups.length - names.length;
  const list = joined([...names, unnamedCount && `${numberText(unnamedCount)} more`], '; ');
  const noun = totalCount === 1 ? 'launch' : 'launches';
  return `The best holds for ${numberText(launchCount)} of ${numberText(totalCount)} ${noun}: ${list}.`;
}

const findNothingToTuneMessage = ({warnings}) =>
  warnings.find(({kind}) => kind === 'nothing_to_tune')?.message;

function verdict(result) {
  const {best, failure, ties} = result;
  const figures = !best
    ? [occupancyChoiceFigure(result)]
    : [
        timeFigure(best),
        !isConverted(result) && speedupFigure(result),
        occupancyChoiceFigure(result),
        rateFigure(best),
        verificationFigure(result),
      ];
  return html(
    'section',
    {id: 'verdict', class: 'card stack'},
    html('p', {class: 'headline'}, headline(result)),
    failure && html('pre', {}, failure),
    figures.some(Boolean) && html('dl', {class: 'figures'}, figures),
    [findNothingToTuneMessage, describeEquivalence, describeCoveredLaunches]
      .map((describe) => describe(result))
      .map((text) => text && muted(text)),
    ties?.length && muted(tiesText(result)),
  );
}
