// The catalog, unpacked from the tables that tables.hpp describes. Every value and every printed form is the library's.
'use strict';

const data = JSON.parse($('#data').textContent);

/** A product's row is stored as runs of equal length, so a field's place in it is a run and an offset. */
const fields = new Map(data.fields.map(([name, description, unit, isNumber], place) => {
    const length = data.runs[0]?.length;
    return [name, {description, unit, isNumber, run: Math.floor(place / length), offset: place % length}];
}));
const entryOf = (runs, {run, offset}) => data.runs[runs[run]][offset];

/** `text` is as `lookup` prints it, and `brief` as a table does. `low` and `high` are equal unless it is a range. */
const figures = data.figures.map(([text, value = text, brief = text, low = value, high = value]) => {
    return {text, value, brief, low, high};
});
const unknown = figures[0];

class Product {
    constructor([aliases, pciIds, unsureFeatures, figureRuns, sourceRuns]) {
        Object.assign(this, {aliases, pciIds, unsureFeatures, figureRuns, sourceRuns, terms: null});
        this.name = this.value('product');
        this.vendor = this.value('vendor');
    }

    figure(field) {
        const place = fields.get(field);
        return place ? figures[entryOf(this.figureRuns, place)] : unknown;
    }

    value(field) {
        return this.figure(field).value;
    }

    /** True, false, or null where no source settles it. */
    has(feature) {
        return this.unsureFeatures.includes(feature) ? null : this.value('features')?.includes(feature) ?? null;
    }

    /** `{kind, citations}`, or null for an unknown figure. */
    source(field) {
        const figure = this.figure(field);
        if (figure === unknown) return null;
        // A bare range has no source of its own: it comes from the product's row.
        const place = fields.get(figure.value === null ? 'product' : field);
        const [kind, ...cited] = data.sources[entryOf(this.sourceRuns, place)];
        return {kind, citations: cited.map(index => data.citations[index][0])};
    }
}

const products = data.products.map(row => new Product(row));
const productNamed = new Map(products.map(product => [product.name, product]));

/** Those of the names that this page has figures for. */
const present = names => names.filter(name => fields.has(name));
