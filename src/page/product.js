// One product in full, where each figure opens to its sources.
'use strict';

const sheet = $('#product');
let shownProduct = null, openerKey = null;

const sourceKinds = new Map([
    ['catalog', 'From the catalog, which cites'],
    ['architecture', 'From the table of architectures'],
    ['derived', 'Derived from'],
    ['user', 'From a user\'s catalog'],
]);

/** Only http and https addresses become links. Punctuation after one belongs to the sentence. */
function withLinks(text) {
    const link = href => html('a', {href, target: '_blank', rel: 'noopener noreferrer'}, href);
    const parts = text.split(/(\bhttps?:\/\/(?:[^\s<>"()]|\([^\s<>"()]*\))*(?:[^\s<>"().,;:!?']|\([^\s<>"()]*\)))/i);
    return parts.map((part, index) => index % 2 ? link(part) : part);
}

function sourcesOf(product, field) {
    const {description, unit} = fields.get(field), source = product.source(field);
    const cited = (title, {citations}) =>
        [html('h4', {}, title), html('ul', {}, citations.map(citation => html('li', {}, withLinks(citation))))];
    // A peak by the formula cites only its rate.
    const isByFormula = source?.kind === 'derived' && unit.endsWith('OP/s') && !field.startsWith('sparse');
    const inputs = isByFormula && product.figure(field).high > 0 && product.source('compute_units');
    return html(
        'div', {class: 'sources'}, html('p', {}, `${description}.`),
        source ? cited(sourceKinds.get(source.kind) ?? source.kind, source) :
                 html('h4', {}, 'Unknown: no source gives it.'),
        inputs && html('div', {}, cited('The units and the clock are from', inputs)));
}

function figureRow(product, field) {
    const {text, high} = product.figure(field);
    const onclick = () => change({figure: state.figure === field ? '' : field}, 'figure');
    return html(
        'div', {class: 'figure', 'data-field': field},
        html(
            'button', {'aria-expanded': 'false', onclick}, html('span', {}, labelOf(field)),
            html('b', {class: !high && 'faint'}, text)));
}

function sheetContents(product) {
    // As in `gpuspec lookup`, an unknown figure is listed only where it would be missed.
    const expected = [...data.types, 'memory_bytes', 'bandwidth_bytes_per_s', state.figure];
    const isListed = field => product.figure(field) !== unknown || expected.includes(field);
    const group = ([title, names]) => names.some(isListed) &&
        html('section', {}, html('h3', {}, title), names.filter(isListed).map(field => figureRow(product, field)));
    const list = (title, items) => items.length > 0 &&
        html('section', {}, html('h3', {}, title),
             html('ul', {class: 'words'}, items.map(item => html('li', {}, item))));
    const about = [vendorLabel(product.vendor), product.value('family'), product.value('kind')].filter(Boolean);
    return [
        html(
            'div', {class: 'head'},
            html(
                'div', {}, html('h2', {id: 'product-name'}, product.name),
                html('p', {}, vendorDot(product.vendor), about.join(' · '))),
            html('button', {id: 'pick', onclick: () => toggleCompared(product)}, 'Compare'),
            html('button', {id: 'close', 'aria-label': 'Close', autofocus: true, onclick: closeSheet}, '×')),
        html(
            'div', {class: 'body'}, caveatsOf(product).map(caveat => html('p', {class: 'caveat'}, caveat)),
            fieldGroups.map(group), list('Other names', product.aliases), list('PCI ids', product.pciIds),
            html(
                'p', {class: 'note'},
                `Figures are for one device, and the power is the board's. ? is unknown; none is not in the hardware.`)),
    ];
}

const closeSheet = () => change({product: '', figure: ''});

function renderProduct() {
    const product = productNamed.get(state.product) ?? null, wasShown = shownProduct;
    shownProduct = product;
    if (!product) {
        if (!wasShown) return;
        sheet.close();
        return withKey(openerKey)?.focus();
    }
    if (!wasShown) openerKey = document.activeElement.dataset.key;
    if (product !== wasShown) fill(sheet, sheetContents(product));
    if (!sheet.open) sheet.showModal();
    dress($('#pick'), {'aria-pressed': String(state.compare.includes(product.name))}, []).disabled =
        !canCompare(product);

    for (const row of $$('.figure', sheet)) {
        const isOpen = row.dataset.field === state.figure, sources = $('.sources', row), button = $('button', row);
        button.setAttribute('aria-expanded', isOpen);
        if (!isOpen) sources?.remove();
        if (!isOpen || sources) continue;
        row.append(sourcesOf(product, state.figure));
        button.focus({preventScroll: true});
        row.scrollIntoView({block: product === wasShown ? 'nearest' : 'center'});
    }
}

// Escape cancels the dialog, or closes it at once on a page that has had no click or key yet.
sheet.addEventListener('cancel', closeSheet);
sheet.addEventListener('close', () => sheet.open || closeSheet());
// Only the backdrop has the dialog itself as its target.
sheet.addEventListener('click', ({target}) => target === sheet && closeSheet());
