// Lays out the page. What is shown is kept in the address, as in #result=2&sort=time&page=3, so
// that a view can be linked to.

const report = JSON.parse(document.getElementById('report').textContent);
const results = prepared(report.results);
let shownResult;

const currentView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function changeView(changes) {
  location.replace(`#${new URLSearchParams({...currentView(), ...changes})}`);
}

const sharing = (result, ...keys) =>
  results.filter((other) => keys.every((key) => other[key] === result[key]));

/** By default the first result's largest size, which a launch affects the most. */
function chosenResult(view) {
  const numbered = (number) => results.find(({index}) => `${index + 1}` === number);
  return numbered(view.result) ?? sharing(numbered('1'), 'kernel', 'gpu').at(-1);
}

/** A choice of `key` among `candidates`, which keeps as much as it can of the other choices. */
function selector(name, key, result, candidates) {
  const likeness = (other) => 2 * (other.size === result.size) + (other.gpu === result.gpu);
  const options = [...groupBy(candidates, (other) => other[key])].map(([text, group]) => {
    const nearest = group.reduce((a, b) => (likeness(b) >= likeness(a) ? b : a));
    return html(
      'option',
      {value: nearest.index + 1, selected: text === result[key] ? '' : null},
      text,
    );
  });
  return (
    options.length > 1 &&
    html(
      'label',
      {},
      name,
      html(
        'select',
        {id: `choose-${key}`, change: ({target}) => changeView({result: target.value, page: 1})},
        options,
      ),
    )
  );
}

function header(result) {
  const trials = results.reduce((sum, other) => sum + other.trials.length, 0);
  const {shard} = report;
  return html(
    'header',
    {},
    html(
      'div',
      {},
      html('p', {class: 'brand'}, `cutune ${report.cutune_version}`),
      html('h1', {}, result ? result.kernel : 'No results'),
      result &&
        muted(
          joined(
            [
              result.size,
              `${countText(trials, 'trial')} in ${countText(results.length, 'result')}`,
              shard && `shard ${shard.index}/${shard.count}`,
            ],
            ' · ',
          ),
        ),
    ),
    result &&
      html(
        'nav',
        {'aria-label': 'Result'},
        selector('Kernel', 'kernel', result, results),
        selector('Size', 'size', result, sharing(result, 'kernel')),
        selector('GPU', 'gpu', result, sharing(result, 'kernel')),
      ),
  );
}

function resultSections(result, view) {
  const tuned = sharing(result, 'kernel').filter(({best}) => best && timeOf(best));
  const gpus = distinct([result, ...tuned].map(({gpu}) => gpu));
  const compared = tuned.filter(({gpu}) => gpus.indexOf(gpu) < seriesColours);
  const onEachGpu = compared.filter(({size}) => size === result.size);
  const sideBySide = gpusSideBySide(onEachGpu);
  const scaling = scalingChart(compared);
  return [
    sideBySide && [sideBySide, row(blockChartOfGpus(onEachGpu), scaling)],
    gpus.length > seriesColours &&
      muted(`${seriesColours} of ${gpus.length} GPUs are compared, the chosen one among them.`),
    html('h2', {}, `On ${result.gpu}`),
    verdict(result),
    findings(result),
    row(blockChart(result), heatMap(result), !sideBySide && scaling),
    parameterEffects(result),
    failures(result),
    trialTable(result, view, changeView),
    runFacts(result),
  ];
}

function render() {
  const view = currentView();
  const result = results.length ? chosenResult(view) : null;
  const focused = document.activeElement?.id;
  const oldTable = document.getElementById('trials');
  if (result === shownResult && oldTable) {
    oldTable.replaceWith(trialTable(result, view, changeView));
  } else {
    shownResult = result;
    document.title = joined([result?.kernel, 'cutune report'], ' · ');
    document
      .querySelector('main')
      .replaceWith(
        html(
          'main',
          {},
          header(result),
          report.error &&
            card('error', 'The command failed', null, html('pre', {}, report.error.message)),
          result && resultSections(result, view),
        ),
      );
    paintCharts();
  }
  if (focused) document.getElementById(focused)?.focus();
}

addEventListener('hashchange', render);
addEventListener('resize', paintCharts);
render();
