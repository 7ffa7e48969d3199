// All the trials of a result, sorted by any column and shown a page at a time.

const rowsPerPage = 50;
const naturalOrder = new Intl.Collator('en', {numeric: true});

/** `value` orders the rows and is absent for an empty cell. `text` gets it and the trial. */
function columnsOf(result) {
  const roles = groupBy(
    [...landmarksOf(result), ...(result.ties ?? []).map((trial) => ({name: 'tie', trial}))],
    ({trial}) => configurationOf(trial),
  );
  const statusText = (status, trial) =>
    joined(
      [
        hasFailed(trial) && wordsOf(status),
        ...(roles.get(configurationOf(trial)) ?? []).map(({name}) => name),
        trial.unverified && 'unverified',
        trial.size_limit && 'not at every size',
      ],
      ', ',
    ) || wordsOf(status);
  const field = (id, heading, text) => ({id, heading, text, value: (trial) => trial[id]});
  return [
    {
      id: 'block',
      heading: 'Block',
      value: (trial) => (hasBlock(trial) ? threadsOf(trial) : null),
      text: (_, trial) => shapeText(trial.block),
    },
    ...result.settings.map((name) => ({
      id: `parameter.${name}`,
      heading: name,
      value: (trial) => trial.parameters[name],
      text: valueText,
    })),
    {id: 'time', heading: 'Time', value: timeOf, text: timeText},
    {
      id: 'interval',
      heading: '95% interval',
      value: ({time_us: time}) => (time && hasInterval(time) ? time.high - time.low : null),
      text: (_, trial) => intervalText(trial.time_us, timeText),
    },
    {
      id: 'slowdown',
      heading: 'Against best',
      value: (trial) => (!isBarred(result, trial) && slowdownOf(result, trial)) || null,
      text: slowdownText,
    },
    ...rates.map(({key, unit}) => field(key, unit, numberText)),
    field('occupancy', 'Occupancy', percentText),
    field('registers', 'Registers', numberText),
    {
      id: 'spills',
      heading: 'Spilled bytes',
      value: (trial) => trial.spill_bytes?.stores || null,
      text: numberText,
    },
    field('status', 'Status', statusText),
    field('equivalence', 'Equivalence', valueText),
    {
      id: 'reason',
      heading: 'Reason',
      value: (trial) => trial.reason ?? trial.unverified ?? trial.size_limit,
      text: valueText,
    },
  ].flatMap((column) => {
    const example = result.trials.find((trial) => column.value(trial) != null);
    return example
      ? {...column, class: typeof column.value(example) === 'number' ? 'numeric' : null}
      : [];
  });
}

/** Empty cells come last in either direction. */
function sortedTrials(trials, column, descending) {
  const compare = (a, b) =>
    typeof a === 'number' && typeof b === 'number'
      ? a - b
      : naturalOrder.compare(valueText(a), valueText(b));
  const groups = groupBy(trials, (trial) => column.value(trial) ?? null);
  const values = [...groups.keys()].filter((value) => value !== null).sort(compare);
  if (descending) values.reverse();
  return [...values, null].flatMap((value) => groups.get(value) ?? []);
}

/** `view` holds `sort`, `order` and `page`, and `change` asks for other values of them. */
function trialTable(result, view, change) {
  if (!result.trials.length) return null;
  const columns = columnsOf(result);
  const sorted = columns.find(({id}) => id === view.sort);
  const order = view.order === 'descending' ? 'descending' : 'ascending';
  const trials = sorted
    ? sortedTrials(result.trials, sorted, order === 'descending')
    : result.trials;
  const pages = Math.ceil(trials.length / rowsPerPage);
  const page = Math.min(Math.max(parseInt(view.page, 10) || 1, 1), pages);

  const heading = (column) => {
    const next = column === sorted && order === 'ascending' ? 'descending' : 'ascending';
    return html(
      'th',
      {scope: 'col', class: column.class, 'aria-sort': column === sorted ? order : null},
      html(
        'button',
        {id: `sort-${column.id}`, click: () => change({sort: column.id, order: next, page: 1})},
        column.heading,
      ),
    );
  };
  const cell = (column, trial) => {
    const value = column.value(trial);
    const text = value == null ? '' : column.text(value, trial);
    return html('td', {class: column.class, title: text.length > 30 ? text : null}, text);
  };
  const rows = trials.slice((page - 1) * rowsPerPage, page * rowsPerPage).map((trial) =>
    html(
      'tr',
      {class: result.best && trial === result.trials[0] ? 'best' : null},
      columns.map((column) => cell(column, trial)),
    ),
  );
  // A button that is really disabled would drop the keyboard's focus on the last page.
  const turn = (name, to) =>
    html(
      'button',
      {id: `page-${name}`, 'aria-disabled': to < 1 || to > pages, click: () => change({page: to})},
      name,
    );

  return card(
    'trials',
    countText(trials.length, 'trial'),
    'Choose a heading to sort by it.',
    table(columns.map(heading), rows),
    pages > 1 &&
      html(
        'div',
        {class: 'pager'},
        turn('Previous', page - 1),
        muted(`Page ${numberText(page)} of ${numberText(pages)}`),
        turn('Next', page + 1),
      ),
  );
}
