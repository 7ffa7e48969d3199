// Builds elements. A string becomes a text node, so nothing in a report is ever parsed as markup.

/** Children may be nested in arrays. Those that are absent, false or empty are left out. */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') node.addEventListener(name, value);
    else if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);

const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

const muted = (...text) => html('p', {class: 'muted'}, text);

const row = (...cards) => html('div', {class: 'row'}, cards);

const card = (id, title, caption, ...children) =>
  html('section', {id, class: 'card'}, html('h3', {}, title), caption && muted(caption), children);

const keyFigure = (name, value, detail) =>
  html(
    'div',
    {},
    html('dt', {}, name),
    html('dd', {class: 'figure'}, value),
    html('dd', {class: 'muted'}, detail),
  );

const table = (headings, rows) =>
  html(
    'div',
    {class: 'scrolls'},
    html('table', {}, html('thead', {}, html('tr', {}, headings)), html('tbody', {}, rows)),
  );

const plainTable = (headings, rows) =>
  table(
    headings.map((heading) => html('th', {scope: 'col'}, heading)),
    rows.map((cells) =>
      html(
        'tr',
        {},
        cells.map((cell) => html('td', {}, cell)),
      ),
    ),
  );

/** A bar filled to `share`, from 0 to 1. It only repeats a figure that stands beside it. */
const meter = (share) =>
  svg(
    'svg',
    {class: 'meter', 'aria-hidden': true},
    svg('rect', {class: 'track', width: '100%', height: 8, rx: 4}),
    svg('rect', {class: 'bar', width: `${100 * Math.min(share, 1)}%`, height: 8, rx: 4}),
  );
