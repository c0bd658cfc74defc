// The whole state of the page, and its form in the address: `#q=h100&vendor=nvidia&view=plot`.
'use strict';

const mostCompared = 8;
const isColumn = name => fields.has(name) && !['reason', 'scope', 'features', 'memory_options'].includes(name);

/** Each key with its test. A key with `most` holds a list, and the others text. Empty is the default. */
const stateKeys = [
    {key: 'view', accepts: view => ['plot', 'compare', 'about'].includes(view)},
    {key: 'q', accepts: query => query.length <= $('#search').maxLength},
    ...facets.map(({key, values}) => ({key, accepts: value => values.has(value), most: Infinity})),
    ...bounds.map(({key, steps}) => ({key, accepts: text => steps.has(text)})),
    {key: 'sort', accepts: isColumn},
    {key: 'reverse', accepts: flag => flag === '1'},
    {key: 'column', accepts: isColumn, most: Infinity},
    {key: 'type', accepts: type => data.types.includes(type)},
    {key: 'compare', accepts: name => productNamed.has(name), most: mostCompared},
    {key: 'product', accepts: name => productNamed.has(name)},
    {key: 'figure', accepts: name => fields.has(name)},
];

/** Whatever does not fit this page is passed over, so any fragment gives a sound state. */
function parseState(fragment) {
    const given = new URLSearchParams(fragment);
    return Object.fromEntries(stateKeys.map(({key, accepts, most}) => {
        const values = [...new Set(given.getAll(key))].filter(accepts);
        return [key, most ? values.slice(0, most) : values[0] ?? ''];
    }));
}

function fragmentOf(state) {
    const pairs = stateKeys.flatMap(({key}) => [state[key]].flat().filter(Boolean).map(value => [key, value]));
    return new URLSearchParams(pairs).toString();
}

let state = parseState(location.hash.slice(1));
let lastGesture = null;

/** Changes the state and the page. Changes in a row with the same `gesture`, such as typing, are one step back. */
function change(changes, gesture = null) {
    const before = fragmentOf(state), fragment = fragmentOf({...state, ...changes});
    if (fragment === before) return;
    const goesOn = gesture !== null && gesture === lastGesture;
    lastGesture = gesture;
    state = parseState(fragment);
    render();
    history[goesOn ? 'replaceState' : 'pushState'](null, '', `#${fragment}`);
}

addEventListener('hashchange', () => {
    lastGesture = null;
    state = parseState(location.hash.slice(1));
    render();
});

const openProduct = (product, figure = '') => change({product: product.name, figure});
const toggleCompared = product => change({compare: toggled(state.compare, product.name)});
const canCompare = product => state.compare.length < mostCompared || state.compare.includes(product.name);
