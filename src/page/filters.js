// Which products a view shows, and in what order.
'use strict';

/** Filters by ticked values. A product needs one of them, or with `needsAll` each. */
const facets = [
    {key: 'vendor', title: 'Vendor', of: product => [product.vendor], label: vendorLabel},
    {key: 'kind', title: 'Kind', of: product => [product.value('kind')]},
    {key: 'family', title: 'Family', of: product => [product.value('family')]},
    {key: 'arch', title: 'Arch', of: product => [product.value('arch')]},
    {key: 'feature', title: 'Features', of: product => product.value('features') ?? [], needsAll: true},
    {key: 'memory_type', title: 'Memory type', of: product => [product.value('memory_type')]},
    {key: 'link', title: 'Links', of: product => [product.value('link_type')]},
].map(facet => ({...facet, values: new Set(products.flatMap(facet.of).filter(Boolean))}));

/** Filters by a bound, which is one of the library's `[value, text]` steps. An unknown figure passes none. */
const bounds = [
    {key: 'min_memory', title: 'Memory', field: 'memory_bytes', sign: '≥'},
    {key: 'min_bandwidth', title: 'Bandwidth', field: 'bandwidth_bytes_per_s', sign: '≥'},
    {key: 'max_power', title: 'Power', field: 'power_w', sign: '≤'},
].map(bound => ({...bound, steps: new Map(data.steps[bound.field].map(([value, text]) => [text, value]))}));

const activeFilters = state => [...facets, ...bounds].filter(({key}) => state[key].length);

/** A test of all the state's filters but `except`. */
function passing(state, except) {
    const testOf = filter => {
        const wanted = state[filter.key];
        if (filter.needsAll) return product => wanted.every(value => filter.of(product).includes(value));
        if (filter.of) return product => filter.of(product).some(value => wanted.includes(value));
        const limit = filter.steps.get(wanted);
        return product => {
            const top = product.figure(filter.field).high;
            return top !== null && (filter.sign === '≥' ? top >= limit : top <= limit);
        };
    };
    const tests = activeFilters(state).filter(filter => filter !== except).map(testOf);
    return product => tests.every(test => test(product));
}

/** Compares text with the numbers in it by size: sm_90 comes before sm_100. A collator is slow to make. */
let collator;
const naturally = (a, b) => (collator ??= new Intl.Collator('en', {numeric: true})).compare(a, b);

/** The column that orders the products. Numbers start with the highest, and text with the first. */
function orderOf(state) {
    const field = state.sort || data.sort || 'bf16';
    return {field, descending: fields.get(field).isNumber !== Boolean(state.reverse)};
}

/** Until a column is chosen, a search puts its best matches first. Unknown figures come last in either direction. */
function ordered(list, ranks, state) {
    const {field, descending} = orderOf(state);
    const compare = fields.get(field).isNumber ? (a, b) => a - b : naturally;
    const keyed = list.map(product => {
        return {product, rank: state.sort ? 0 : ranks.get(product), key: product.figure(field).high};
    });
    keyed.sort((a, b) => {
        if (a.rank !== b.rank) return a.rank - b.rank;
        if (a.key === null || b.key === null) return (a.key === null) - (b.key === null);
        return descending ? compare(b.key, a.key) : compare(a.key, b.key);
    });
    return keyed.map(({product}) => product);
}
