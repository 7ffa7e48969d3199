// GPUs side by side. `results` are of one kernel and size, and each has a best.

/** What the winners of the other GPUs cost on this one. */
function otherWinnersText(result, results) {
  const winners = new Map(results.map(({best}) => [configurationOf(best), null]));
  for (const trial of result.trials) {
    const configuration = configurationOf(trial);
    if (winners.has(configuration)) winners.set(configuration, trial);
  }
  return results
    .filter((other) => other !== result)
    .map(({gpu, best}) => {
      const trial = winners.get(configurationOf(best));
      const outcome = !trial
        ? 'was not tried here'
        : !timeOf(trial)
          ? `fails here (${wordsOf(trial.status)})`
          : isBarred(result, trial)
            ? 'could not be verified here'
            : trial === result.trials[0]
              ? 'wins here too'
              : `takes ${slowdownText(slowdownOf(result, trial))} here`;
      return `The best of ${gpu} ${outcome}.`;
    })
    .join(' ');
}

function gpusSideBySide(results) {
  if (results.length < 2) return null;
  const times = results.map(({best}) => timeOf(best));
  const [fastest, slowest] = [Math.min(...times), Math.max(...times)];
  const gpuCard = (result) => {
    const time = timeOf(result.best);
    return html(
      'section',
      {class: `card stack ${seriesClass(result.series)}`},
      html(
        'div',
        {},
        html('h3', {}, seriesSwatch(result.series), result.gpu),
        muted(`Best: ${launchText(result, result.best)}`),
      ),
      html(
        'dl',
        {class: 'figures'},
        timeFigure(result.best),
        keyFigure(
          'Relative speed',
          time === slowest ? '1×' : ratioText(slowest / time),
          time === slowest ? 'the slowest here' : 'over the slowest',
        ),
        rateFigure(result.best),
      ),
      meter(fastest / time),
      muted(otherWinnersText(result, results)),
    );
  };
  return html('div', {id: 'gpus', class: 'row gpus'}, results.map(gpuCard));
}
