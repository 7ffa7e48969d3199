// Numbers and launches as text.

const wholeNumbers = new Intl.NumberFormat('en-US', {maximumFractionDigits: 0});
const fourDigits = new Intl.NumberFormat('en-US', {maximumSignificantDigits: 4});

const numberText = (number) => (number >= 1000 ? wholeNumbers : fourDigits).format(number);
const countText = (count, noun) => `${numberText(count)} ${noun}${count === 1 ? '' : 's'}`;
const percentText = (share) => `${Math.round(100 * share)}%`;
const ratioText = (ratio) => `${ratio.toFixed(ratio < 1.1 ? 3 : ratio < 10 ? 2 : 1)}×`;
const valueText = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
const wordsOf = (name) => name.replaceAll('_', ' ');
const joined = (parts, separator) => parts.filter(Boolean).join(separator);

function timeText(microseconds) {
  if (microseconds >= 1e6) return `${numberText(microseconds / 1e6)} s`;
  if (microseconds >= 1e3) return `${numberText(microseconds / 1e3)} ms`;
  return `${numberText(microseconds)} µs`;
}

/** "+4.2%", or "3.10×" once a percentage is hard to picture. */
function slowdownText(ratio) {
  if (ratio >= 2) return ratioText(ratio);
  return `${ratio < 1 ? '−' : '+'}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
}

const intervalText = (estimate, text) =>
  hasInterval(estimate) ? `${text(estimate.low)} to ${text(estimate.high)}` : '';

const scopeText = (scope) =>
  Object.entries(scope)
    .map(([name, value]) => `${name}=${valueText(value)}`)
    .join(' ');

const shapeText = ([x, y, z]) => (z > 1 ? [x, y, z] : y > 1 ? [x, y] : [x]).join('×');

function launchText(result, trial) {
  const settings = result.settings.map((name) => `${name}=${valueText(trial.parameters[name])}`);
  return (
    joined([hasBlock(trial) && `block ${shapeText(trial.block)}`, ...settings], ', ') ||
    'the only configuration'
  );
}

const trialText = (result, trial) =>
  `${launchText(result, trial)}: ${timeOf(trial) ? timeText(timeOf(trial)) : wordsOf(trial.status)}`;
