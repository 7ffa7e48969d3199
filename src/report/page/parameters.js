// Which parameters matter: what a wrong value costs when all the others are chosen well.

function parameterEffects(result) {
  const timed = timedTrials(result);
  const effects = result.tuned
    .flatMap((name) => {
      const valueOf = (trial) => valueText(trial.parameters[name]);
      const leaders = leadersBy(timed, valueOf);
      if (leaders.length < 2) return [];
      const worst = leaders.at(-1);
      return {
        name,
        best: valueOf(leaders[0]),
        worst: valueOf(worst),
        cost: slowdownOf(result, worst),
      };
    })
    .sort((a, b) => b.cost - a.cost);
  // The block chart says more about a block size that is tuned alone.
  if (effects.length < (result.settings.length ? 1 : 2)) return null;

  const share = (cost) => (cost > 1 ? Math.log(cost) / Math.log(effects[0].cost) : 0);
  return card(
    'parameters',
    'Which parameters matter',
    "What a parameter's worst value costs, with the best of the other values that were tried with it.",
    plainTable(
      ['Parameter', 'Effect', 'Cost', 'Best value', 'Worst value'],
      effects.map(({name, best, worst, cost}) => [
        name,
        meter(share(cost)),
        slowdownText(cost),
        best,
        worst,
      ]),
    ),
  );
}
