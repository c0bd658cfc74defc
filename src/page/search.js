// Finding products by what is typed. Case, spacing and punctuation do not count, and a word may be unfinished.
'use strict';

const plain = text => text.normalize('NFKD').toLowerCase().replace(/\p{M}|\((r|tm)\)|[®™]/gu, '');

/** " instinct mi_300_x ": the words between spaces, with `_` where a word goes from letters to digits or back. */
function tokens(text) {
    const words = plain(text).match(/[\p{L}\p{N}]+/gu) ?? [];
    return ` ${words.join(' ').replace(/\p{L}(?=\p{N})|\p{N}(?=\p{L})/gu, '$&_')} `;
}

/** All that a product answers to, its name first, with `|` between the terms. Made when first needed. */
function termsOf(product) {
    if (product.terms) return product.terms;
    const traits = ['arch', 'family', 'memory_type'].map(field => product.value(field) ?? '');
    const size = product.value('memory_bytes') ? product.figure('memory_bytes').text : '';
    const names = [product.name, ...product.aliases, `${product.vendor ?? ''} ${product.name}`];
    return product.terms = [...names, ...traits, size, size.replace('i', '')].map(tokens).join('|');
}

/** Makes the terms between other tasks, so that the first key need not wait for them. */
function prepareSearch(first = 0, count = 200) {
    products.slice(first, first + count).forEach(termsOf);
    if (first + count < products.length) setTimeout(prepareSearch, 0, first + count);
}

/** A pattern for a word, however it is spaced. */
const spread = word => [...word.replace(/[^\p{L}\p{N}]/gu, '')].join('[ _]?');

function wordTest(word) {
    const begun = new RegExp(`[ _]${spread(word)}`, 'u'), whole = new RegExp(` ${spread(word)}[ _]`, 'u');
    const id = word.replaceAll('0x', '');
    const isId = each => id.length >= 4 && (each.startsWith(id) || each.endsWith(`:${id}`));
    return {
        fits: product => begun.test(termsOf(product)) || product.pciIds.some(isId),
        isWhole: product => whole.test(termsOf(product)),
    };
}

/** The products that fit, each with its rank: 0 for the best kind of match. */
function search(query) {
    const words = (plain(query).match(/[\p{L}\p{N}]+([.:_][\p{L}\p{N}]+)*/gu) ?? []);
    if (!words.length) return new Map(products.map(product => [product, 0]));
    // Drivers add words such as "Graphics" and "Tesla", which the catalog's names may lack.
    const telling = words.filter(word => !data.noise.includes(word));
    const found = matches(words);
    return found.size || !telling.length ? found : matches(telling);
}

function matches(words) {
    const tests = words.map(wordTest), phrase = spread(words.join(''));
    const name = new RegExp(`^ ${phrase} \\|`, 'u'), run = new RegExp(` ${phrase} `, 'u');
    const rank = product => {
        if (name.test(termsOf(product))) return 0;
        if (run.test(termsOf(product))) return 1;
        return tests.every(test => test.isWhole(product)) ? 2 : 3;
    };
    const fitting = products.filter(product => tests.every(test => test.fits(product)));
    return new Map(fitting.map(product => [product, rank(product)]));
}
