// The parts of a result that are prose: findings, warnings, failures and how it was run.

const mostReasonsShown = 20;

const note = (kind, message, isCaution) =>
  html(
    'p',
    {class: isCaution ? 'note caution' : 'note'},
    html('strong', {}, `${kind.charAt(0).toUpperCase()}${wordsOf(kind.slice(1))}. `),
    message,
  );

function findings(result) {
  const sanitizerErrors = Object.entries(result.sanitizer ?? {}).filter(
    ([, {outcome}]) => outcome === 'errors',
  );
  const notes = [
    result.interrupted && note('interrupted', 'The run was stopped before its end.', true),
    result.best?.size_limit &&
      note('size limit', `The best is right ${result.best.size_limit}.`, true),
    ...result.warnings.map(({kind, message}) => note(`warning: ${kind}`, message, true)),
    ...sanitizerErrors.map(([tool, {output}]) => [
      note(tool, 'compute-sanitizer finds errors in the best.', true),
      html('pre', {}, output),
    ]),
    ...result.findings.map(({kind, message}) => note(kind, message)),
    result.assumptions.length && note('assumed', `${result.assumptions.join('; ')}.`),
  ];
  return notes.some(Boolean) && card('findings', 'Findings and warnings', null, notes);
}

function failures(result) {
  const failed = result.trials.filter(hasFailed);
  if (!failed.length) return null;
  const byStatus = [...groupBy(failed, ({status}) => status)].map(([status, trials], place) => {
    const reasons = [...groupBy(trials, ({reason}) => reason)].sort(
      (a, b) => b[1].length - a[1].length,
    );
    const unshown = reasons.length - mostReasonsShown;
    return html(
      'details',
      {open: place === 0 || reasons.length === 1 ? '' : null},
      html(
        'summary',
        {},
        html('strong', {}, wordsOf(status)),
        `: ${countText(trials.length, 'trial')}`,
      ),
      reasons
        .slice(0, mostReasonsShown)
        .map(([reason, [first, ...others]]) => [
          muted(
            launchText(result, first),
            others.length && ` and ${numberText(others.length)} more`,
          ),
          reason && html('pre', {}, reason),
        ]),
      unshown > 0 && muted(`The table has ${countText(unshown, 'more reason')}.`),
    );
  });
  return card(
    'failures',
    'Failures',
    `${numberText(failed.length)} of ${countText(result.trials.length, 'trial')}, by reason.`,
    byStatus,
  );
}

function runFacts(result) {
  const {device, clock_mhz: clock} = result;
  const facts = [
    ['GPU', joined([device.name, device.uuid, device.driver && `driver ${device.driver}`], ', ')],
    ['SM clock', clock && `${clock.lowest} to ${clock.highest} MHz`],
    ['Entry', result.entry],
    ['Source', result.source],
    ['SHA-256', result.source_hash],
    ['Compiled', joined([result.toolkit && `CUDA ${result.toolkit}`, ...result.flags], ' ')],
    [
      'Search',
      joined(
        [
          result.strategy,
          result.whole_space ? 'the whole space' : 'part of the space',
          result.seconds && `${numberText(result.seconds)} s`,
        ],
        ', ',
      ),
    ],
    ['Cache', !isConverted(result) && result.cache],
    [
      'Sanitizer',
      Object.entries(result.sanitizer ?? {})
        .map(([tool, {outcome}]) => `${tool}: ${wordsOf(outcome)}`)
        .join(', '),
    ],
  ].filter(([, value]) => value);
  return card(
    'run',
    'How it was run',
    null,
    html(
      'dl',
      {class: 'facts'},
      facts.map(([name, value]) => [html('dt', {}, name), html('dd', {}, value)]),
    ),
  );
}
