// A few products side by side: bars for the figures that `gpuspec compare` has, and a table of the rest.
'use strict';

const barFields = present(['memory_bytes', 'bandwidth_bytes_per_s', 'link_bandwidth_bytes_per_s', ...data.types]);
const factFields = present([
    'arch', 'family', 'compute_units', 'clock_mhz', 'memory_type', 'memory_bus_bits', 'l2_bytes', 'link_type', 'power_w'
]);

const seriesDot = index => html('i', {class: 'dot', 'data-series': index});

function figureButton(product, field, attributes, ...children) {
    const onclick = () => openProduct(product, field);
    return html('button', {...attributes, 'data-key': `${field} ${product.name}`, onclick}, children);
}

/** A bar is solid up to the low end of a range, and pale from there to its top. */
function barCard(field, chosen) {
    const most = Math.max(...chosen.map(product => product.figure(field).high));
    const row = (product, index) => {
        const {text, low, high} = product.figure(field);
        const style = {width: `${100 * high / most}%`, '--solid': `${100 * low / high}%`};
        return figureButton(
            product, field, {class: 'bar', 'data-series': index}, html('span', {}, product.name),
            html('b', {class: !high && 'faint'}, text), html('span', {class: 'track'}, high > 0 && html('i', {style})));
    };
    return html('article', {'data-field': field}, html('h2', {}, labelOf(field)), chosen.map(row));
}

function factsTable(chosen) {
    const row = (label, cell) => html('tr', {}, html('th', {scope: 'row'}, label), chosen.map(cell));
    const fact = field => row(labelOf(field), product => {
        const {text, high} = product.figure(field);
        return html('td', {class: !high && 'faint'}, figureButton(product, field, {}, text));
    });
    const feature = name => row(html('code', {}, name), product => {
        const has = product.has(name);
        return html('td', {class: !has && 'faint'}, has ? 'yes' : has === null ? '?' : '-');
    });
    const names = chosen.map((product, index) => html('th', {scope: 'col'}, seriesDot(index), product.name));
    return html(
        'table', {}, html('tr', {}, html('td'), names), factFields.map(fact),
        data.features.filter(name => chosen.some(product => product.has(name))).map(feature));
}

function offersFrom(list) {
    if (state.compare.length === mostCompared)
        return `${mostCompared} products are the most. Remove one to add another.`;
    const others = list.filter(product => !state.compare.includes(product.name)).slice(0, 8);
    const offer = (product, index) => html(
        'button', {
            'aria-label': `Add ${product.name}`,
            'data-key': `offer ${index}`,
            onclick: () => toggleCompared(product),
        },
        `+ ${product.name}`);
    if (state.q.trim() || activeFilters(state).length)
        return others.length ? others.map(offer) : 'No other product fits.';
    return 'Search for a product to add it, or tick it in the table.';
}

function renderCompare(list) {
    const chosen = state.compare.map(name => productNamed.get(name));
    const chip = (product, index) => html(
        'li', {}, figureButton(product, '', {}, seriesDot(index), product.name),
        html(
            'button', {
                'aria-label': `Remove ${product.name}`,
                'data-key': `remove ${index}`,
                onclick: () => toggleCompared(product),
            },
            '×'));
    const withBars = barFields.filter(field => chosen.some(product => product.figure(field).high > 0));
    fill($('#chosen'), chosen.map(chip));
    fill($('#offers'), offersFrom(list)).classList.toggle('empty', !chosen.length && !$('#offers button'));
    fill($('#bars'), withBars.map(field => barCard(field, chosen)));
    fill($('#facts'), chosen.length > 0 && factsTable(chosen));
    fill(
        $('#compare-notes'),
        chosen.map(product => caveatsOf(product).map(caveat => html('p', {}, `${product.name}: ${caveat}`))));
}
