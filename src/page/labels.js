// What the page calls fields and vendors, and how it groups them. One that is not listed keeps its own name.
'use strict';

const fieldLabels = new Map([
    ['product', 'Product'],
    ['vendor', 'Vendor'],
    ['kind', 'Kind'],
    ['arch', 'Arch'],
    ['family', 'Family'],
    ['sm_version', 'SM version'],
    ['compute_units', 'Units'],
    ['clock_mhz', 'Clock'],
    ['matrix_clock_mhz', 'Matrix clock'],
    ['power_w', 'Power'],
    ['memory_bytes', 'Memory'],
    ['memory_nominal_bytes', 'Nominal memory'],
    ['memory_bus_bits', 'Memory bus'],
    ['bandwidth_bytes_per_s', 'Bandwidth'],
    ['l2_bytes', 'L2 cache'],
    ['link_bandwidth_bytes_per_s', 'Link bandwidth'],
    ['link_peer_bandwidth_bytes_per_s', 'To one peer'],
    ['shared_memory_per_unit_bytes', 'Shared memory per unit'],
    ['shared_memory_per_block_optin_bytes', 'Shared memory per block'],
]);

function labelOf(field) {
    if (fieldLabels.has(field)) return fieldLabels.get(field);
    const words = field.replace(/^sparse_peak_flops\.(.*)/, '$1 sparse')
                      .replace('_fp16acc', ', fp16 acc.')
                      .replaceAll('_', ' ')
                      .replace(/\b((mx|nv)?fp|tf|bf|int)\d+/g, type => type.toUpperCase());
    return words[0].toUpperCase() + words.slice(1);
}

const vendorLabels = new Map(data.vendors);
for (const [vendor, , colour] of data.vendors)
    document.styleSheets[0].insertRule(`[data-vendor="${vendor}"] { --colour: ${colour}; }`);
const vendorLabel = vendor => vendorLabels.get(vendor) ?? vendor ?? 'Unknown vendor';
const vendorDot = vendor => html('i', {class: 'dot', 'data-vendor': vendor});

/** The fields that can be shown, as `[title, names]`. A field is in the first group that takes it. */
const fieldGroups = (() => {
    const groups = [
        ['Dense peaks', name => data.types.includes(name) || /^(mx|nv)fp/.test(name)],
        ['Memory', name => /^(memory|bandwidth|unified|l2)/.test(name)],
        ['Chip', name => !/^link|^sparse|_vector|_matrix|^warp|_per_(unit|block)/.test(name)],
        ['Links to peers, in one direction', name => name.startsWith('link')],
        ['Peaks with 2:4 sparsity', name => name.startsWith('sparse')],
        ['Dense rates of the vector and matrix units', name => /_vector|_matrix/.test(name)],
        ['Limits', () => true],
    ];
    const names = [...fields.keys()].filter(name => !['product', 'reason', 'scope'].includes(name));
    const titleOf = name => groups.find(([, takes]) => takes(name))[0];
    return groups.map(([title]) => [title, names.filter(name => titleOf(name) === title)]);
})();

const counted = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** What one device is, where a board or a chip has several. */
function scopeOf(product) {
    const devices = product.value('devices_per_board');
    return product.value('scope') ?? (devices > 1 ? `one of ${devices} on a board` : null);
}

/** What a reader must know before using a product's figures. */
function caveatsOf(product) {
    const scope = scopeOf(product);
    return [scope && `one device is ${scope}`, product.value('reason')].filter(Boolean).map(words => `${words}.`);
}
