// The table. Rows are added as they scroll into view, and the arrow keys move among the cells, which are one tab stop.
'use strict';

const narrow = matchMedia('(max-width: 720px)');
const table = $('#table table'), rowsAtOnce = 40;
let tableProducts = [], tableColumns = [], tableListing = '';

/** The columns after the product's name. The defaults include the one that orders the rows. */
function chosenColumns() {
    const memory = ['memory_bytes', 'bandwidth_bytes_per_s'];
    const wide = ['arch', 'compute_units', ...memory, 'fp64', 'fp32', 'fp16', 'bf16', 'fp8', 'int8', 'fp4', 'power_w'];
    const defaults = new Set([...(narrow.matches ? [...memory, data.sort || 'bf16'] : wide), orderOf(state).field]);
    return present(state.column.length ? state.column : [...defaults]).filter(name => name !== 'product');
}

const isRoomy = name => name !== 'product' && labelOf(name).length > 7;

function headerCell(name) {
    const {description, unit, isNumber} = fields.get(name), {field, descending} = orderOf(state);
    const isSorted = name === field && (state.sort || !state.q.trim());
    const sort = () => change({sort: name, reverse: isSorted && !state.reverse ? '1' : ''});
    const kind = name === 'product' ? 'name' : isNumber ? 'number' : 'text', label = labelOf(name);
    const order = isSorted && (descending ? 'descending' : 'ascending');
    const button = html(
        'button', {tabindex: -1, title: description, 'data-key': `sort ${name}`, onclick: sort},
        html('span', {}, label), unit && html('small', {}, unit));
    return html('th', {scope: 'col', class: `${kind}${isRoomy(name) ? ' roomy' : ''}`, 'aria-sort': order}, button);
}

function figureCell(product, name) {
    const {brief, high} = product.figure(name);
    const classes = `${fields.get(name).isNumber ? 'number' : 'text'}${high ? '' : ' faint'}`;
    return html(
        'td', {class: classes},
        html(
            'button', {tabindex: -1, 'data-key': `${name} ${product.name}`},
            name === 'vendor' && high ? vendorLabel(high) : brief));
}

function tableRow(product) {
    const box = html('input', {
        type: 'checkbox',
        tabindex: -1,
        title: 'Compare',
        'aria-label': `Compare ${product.name}`,
        'data-key': `tick ${product.name}`,
    });
    const about = [vendorLabel(product.vendor), product.value('family'), scopeOf(product)].filter(Boolean).join(' · ');
    const name = html(
        'button', {tabindex: -1, 'data-key': `product ${product.name}`}, html('b', {}, product.name),
        html('small', {}, vendorDot(product.vendor), about));
    return html(
        'tr', {}, html('td', {class: 'tick'}, html('label', {}, box)), html('th', {scope: 'row', class: 'name'}, name),
        tableColumns.map(each => figureCell(product, each)));
}

function markCompared() {
    [...table.tBodies[0].rows].forEach((row, index) => {
        const product = tableProducts[index], box = $('input', row);
        box.checked = state.compare.includes(product.name);
        box.disabled = !canCompare(product);
    });
}

function addRows(count = rowsAtOnce) {
    const body = table.tBodies[0], shown = body.rows.length;
    body.append(...tableProducts.slice(shown, shown + count).map(tableRow));
    markCompared();
    $('#more').hidden = body.rows.length === tableProducts.length;
    // Observing anew reports the button again if it is still in view.
    endWatcher.disconnect();
    endWatcher.observe($('#more'));
}

const endWatcher = new IntersectionObserver(
    entries => entries.at(-1).isIntersecting && addRows(), {root: $('#table'), rootMargin: '400px'});

function makeTabStop(control) {
    $('[tabindex="0"]', table)?.setAttribute('tabindex', -1);
    control.tabIndex = 0;
}

function renderTable(list) {
    const columns = chosenColumns();
    // Opening or ticking a product leaves the rows, and so the place in them, as they are.
    const listing = fragmentOf({...state, column: columns, compare: [], product: '', figure: '', type: ''});
    if (listing === tableListing) return markCompared();
    [tableProducts, tableColumns, tableListing] = [list, columns, listing];

    $('#table').scrollTop = 0;
    table.style.setProperty('--columns', columns.length);
    table.style.setProperty('--roomy-columns', columns.filter(isRoomy).length);
    table.setAttribute('aria-rowcount', list.length + 1);
    fill(
        table.tHead,
        html('tr', {}, html('th', {class: 'tick', 'aria-label': 'Compare'}), ['product', ...columns].map(headerCell)));
    fill(table.tBodies[0]);
    addRows(Math.ceil(innerHeight / 40));
    makeTabStop($('tbody button', table) ?? $('button', table));
    $('#no-rows').hidden = list.length > 0;
}

table.tBodies[0].addEventListener('click', ({target}) => {
    const control = target.closest('button, input'), cell = control?.closest('td, th');
    if (!cell) return;
    const product = tableProducts[cell.parentNode.sectionRowIndex];
    if (cell.cellIndex === 0)
        toggleCompared(product);
    else
        openProduct(product, tableColumns[cell.cellIndex - 2]);
});

table.addEventListener('focusin', ({target}) => makeTabStop(target));

table.addEventListener('keydown', event => {
    const steps = {
        ArrowUp: [-1, 0],
        ArrowDown: [1, 0],
        ArrowLeft: [0, -1],
        ArrowRight: [0, 1],
        PageUp: [-10, 0],
        PageDown: [10, 0],
        Home: [0, -Infinity],
        End: [0, Infinity],
    }[event.key];
    if (event.key === 'Enter' && event.target.type === 'checkbox') event.target.click();
    if (!steps || event.altKey || event.metaKey) return;
    event.preventDefault();
    const cell = event.target.closest('td, th'), within = (index, most) => Math.max(0, Math.min(index, most));
    const place = within(cell.parentNode.rowIndex + steps[0], tableProducts.length);
    if (place >= table.rows.length) addRows();
    const {cells} = table.rows[place], usable = 'button, input:enabled';
    ($(usable, cells[within(cell.cellIndex + steps[1], cells.length - 1)]) ?? $(usable, cells[1])).focus();
});

$('#more').addEventListener('click', () => addRows());
narrow.addEventListener('change', () => render());
