// The controls of the filters and of the table's columns.
'use strict';

/**
 * A button that opens a list of checkboxes for the state's list `key`. `groups` gives `[title, items]` when it opens,
 * where an item is `{value, label}`; `ticked` gives the ticked values, and `counts` a number for each value.
 */
function menu({key, title, groups, ticked = () => state[key], stored = list => list, counts}) {
    const badge = html('span', {class: 'badge'});
    const button =
        html('button', {class: 'opens', 'aria-expanded': 'false', onclick: () => show(list.hidden)}, title, ' ', badge);
    const list = html('div', {class: 'choices', role: 'group', 'aria-label': title, tabindex: -1, hidden: true});
    const node = html('div', {class: 'menu', id: `menu-${key}`}, button, list);

    function show(open) {
        list.hidden = !open;
        button.setAttribute('aria-expanded', open);
        if (!open) return;
        const row = ({value, label}) =>
            html('label', {}, html('input', {type: 'checkbox', value}), html('span', {}, label), html('small'));
        fill(list, groups().map(([heading, items]) => [heading && html('h3', {}, heading), items.map(row)]));
        refresh();
        // It hangs from the button's left edge, unless that takes it off the screen.
        const room = document.documentElement.clientWidth - 12 - button.getBoundingClientRect().left;
        list.style.left = `${Math.min(0, room - list.offsetWidth)}px`;
    }

    function refresh() {
        button.classList.toggle('set', state[key].length > 0);
        badge.textContent = (counts && state[key].length) || '';
        if (list.hidden) return;
        const chosen = ticked(), numbers = counts?.();
        for (const label of $$('label', list)) {
            const box = label.control;
            box.checked = chosen.includes(box.value);
            if (!numbers) continue;
            $('small', label).textContent = numbers.get(box.value) ?? 0;
            label.classList.toggle('faint', !numbers.has(box.value));
        }
    }

    list.addEventListener('change', ({target}) => change({[key]: stored(toggled(ticked(), target.value))}));
    node.addEventListener('keydown', event => {
        const stops = [button, ...$$('input', list)], step = {ArrowDown: 1, ArrowUp: -1}[event.key];
        if (list.hidden || (!step && event.key !== 'Escape')) return;
        event.preventDefault();
        (step ? stops[stops.indexOf(event.target) + step] : button)?.focus();
        if (!step) show(false);
    });
    for (const type of ['pointerdown', 'focusin'])
        document.addEventListener(type, ({target}) => list.hidden || node.contains(target) || show(false));
    return {node, refresh};
}

function tally(list, facet) {
    const counts = new Map();
    for (const value of list.flatMap(facet.of)) counts.set(value, (counts.get(value) ?? 0) + 1);
    return counts;
}

/** The vendors with the most products come first. */
const vendors = [...tally(products, facets[0])].sort((a, b) => b[1] - a[1]).map(([vendor]) => vendor);

function facetGroups(facet) {
    const items = values => values.map(value => ({value, label: facet.label?.(value) ?? value}));
    if (facet.key === 'vendor') return [['', items(vendors.filter(Boolean))]];
    if (facet.key === 'feature') return [['', items(data.features.filter(name => facet.values.has(name)))]];
    if (!['family', 'arch'].includes(facet.key)) return [['', items([...facet.values].sort(naturally))]];
    const shown = state.vendor.length && !state[facet.key].length ? state.vendor : vendors;
    const valuesOf = vendor => [...tally(products.filter(product => product.vendor === vendor), facet).keys()];
    return shown.map(vendor => [vendorLabel(vendor), items(valuesOf(vendor).filter(Boolean).sort(naturally))])
        .filter(([, found]) => found.length);
}

function facetMenu(facet) {
    // Each count is of the products that would be shown with that value.
    const counts = () => tally([...search(state.q).keys()].filter(passing(state, !facet.needsAll && facet)), facet);
    return menu({key: facet.key, title: facet.title, groups: () => facetGroups(facet), counts});
}

function boundMenu({key, title, sign, steps}) {
    const name = `${sign === '≥' ? 'Min' : 'Max'} ${title.toLowerCase()}`;
    const node = html(
        'select', {id: key, 'aria-label': name, onchange: () => change({[key]: node.value}, key)},
        html('option', {value: ''}, name),
        [...steps.keys()].map(text => html('option', {value: text}, `${sign} ${text}`)));
    const refresh = () => {
        node.value = state[key];
        node.classList.toggle('set', Boolean(state[key]));
    };
    return {node, refresh};
}

const filterMenus = [...facets.filter(facet => facet.values.size).map(facetMenu), ...bounds.map(boundMenu)];

const columnMenu = menu({
    key: 'column',
    title: 'Columns',
    groups: () => fieldGroups.filter(([, names]) => names.some(isColumn)).map(([title, names]) => {
        return [title, names.filter(isColumn).map(value => ({value, label: labelOf(value)}))];
    }),
    ticked: () => chosenColumns(),
    // An empty list would mean the default columns.
    stored: list => list.length ? list : ['product'],
});

fill($('#filters'), filterMenus.map(({node}) => node));
fill($('#table-tools'), columnMenu.node);

$('#show-filters').addEventListener('click', ({currentTarget: button}) => {
    button.setAttribute('aria-expanded', $('#filters').classList.toggle('open'));
});

function renderMenus() {
    for (const {refresh} of [...filterMenus, columnMenu]) refresh();
    $('#show-filters .badge').textContent = activeFilters(state).length || '';
}
