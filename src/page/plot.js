// A type's peak against memory bandwidth, on logarithmic axes.
'use strict';

const chart = $('#chart'), margin = {
    left: 58,
    right: 16,
    top: 12,
    bottom: 44
};
let plotProducts = [], points = [], pointed = null;

const plotType = () => state.type || (data.types.includes(data.sort) ? data.sort : 'bf16');

/** Places the figures between two pixels, and picks those of the library's `[value, text]` ticks that have room. */
function logAxis(axisFigures, ticks, from, to, room) {
    const least = Math.log10(axisFigures.reduce((low, each) => Math.min(low, each.low || each.high), Infinity)) - 0.2;
    const most = Math.log10(axisFigures.reduce((high, each) => Math.max(high, each.high), 0)) + 0.2;
    const place = value => from + (Math.log10(value) - least) / (most - least) * (to - from);
    const decade = Math.abs(to - from) / (most - least);
    // The ticks go 1, 2, 5, 10.
    const stride = decade > 3.3 * room ? 1 : 3 * Math.ceil(room / decade);
    const isShown = ([value], index) => index % stride === 0 && Math.log10(value) >= least && Math.log10(value) <= most;
    return {place, ticks: ticks.filter(isShown).map(([value, text]) => ({at: place(value), text}))};
}

function axesPicture(x, y, width, height) {
    const right = width - margin.right, bottom = height - margin.bottom, type = plotType();
    const upright = `translate(12 ${bottom / 2}) rotate(-90)`;
    return svg(
        'g', {class: 'axes'},
        x.ticks.map(
            ({at, text}) =>
                [svg('line', {x1: at, x2: at, y1: margin.top, y2: bottom}),
                 svg('text', {class: 'x', x: Math.min(at, width - 28), y: bottom + 17}, text),
    ]),
        y.ticks.map(
            ({at, text}) =>
                [svg('line', {x1: margin.left, x2: right, y1: at, y2: at}),
                 svg('text', {class: 'y', x: margin.left - 7, y: at + 4}, text),
    ]),
        svg('path', {d: `M${margin.left} ${margin.top}V${bottom}H${right}`}),
        svg('text', {class: 'title', x: (margin.left + right) / 2, y: height - 6}, 'Memory bandwidth'),
        svg('text', {class: 'title', transform: upright}, `Dense ${labelOf(type)}, ${fields.get(type).unit}`));
}

/** Which squares of the picture hold a point or a name, and whose it is. */
class Ground {
    #owners = new Map();

    #squares({left, top, width, height}, side = 6) {
        const squares = [];
        for (let x = Math.floor(left / side); x * side < left + width; x++)
            for (let y = Math.floor(top / side); y * side < top + height; y++) squares.push(x * 4096 + y);
        return squares;
    }

    take(box, owner) {
        for (const square of this.#squares(box)) this.#owners.set(square, this.#owners.get(square) ?? owner);
    }

    /** How many of the box's squares are not free for `owner`. */
    clashes(box, owner) {
        return this.#squares(box).filter(square => (this.#owners.get(square) ?? owner) !== owner).length;
    }
}

/**
 * The boxes in which a point's name may stand: to its right, to its left, above and below it. They have room to spare,
 * and a long name stays at the side, so that it is not taken for another point's.
 */
function nameBoxes({product, x, y, isCompared}) {
    const width = product.name.length * (isCompared ? 7 : 6.4) + 10, height = 12, gap = isCompared ? 11 : 8;
    const boxes = [
        {left: x + gap, top: y - 6, anchor: 'start', x: x + gap},
        {left: x - gap - width, top: y - 6, anchor: 'end', x: x - gap},
        {left: x - width / 2, top: y - gap - height, anchor: 'middle', x},
        {left: x - width / 2, top: y + gap, anchor: 'middle', x},
    ];
    return boxes.slice(0, isCompared || width < 60 ? 4 : 2).map(box => ({...box, width, height}));
}

/** Names the compared products, and then, from the top, those whose name would cover nothing. */
function namesPicture(width, height) {
    const ground = new Ground(), names = [], placeOf = ({x, y}) => Math.round(x) * 4096 + Math.round(y);
    const isInside = box => box.left > margin.left && box.left + box.width < width && box.top >= 0 &&
        box.top + box.height < height - margin.bottom;
    for (const point of points) ground.take({left: point.x - 3, top: point.y - 3, width: 6, height: 6}, placeOf(point));
    for (const point of [...points].sort((a, b) => b.isCompared - a.isCompared || a.y - b.y).slice(0, 400)) {
        const boxes = nameBoxes(point).filter(isInside).map(box => [ground.clashes(box, placeOf(point)), box]);
        const [clashes, box] = boxes.sort((a, b) => a[0] - b[0])[0] ?? [];
        if (!box || (clashes && !point.isCompared)) continue;
        ground.take(box, 'a name');
        const {name, vendor} = point.product, place = {x: box.x, y: box.top + 10, 'text-anchor': box.anchor};
        names.push(svg('text', {...place, class: point.isCompared && 'compared', 'data-vendor': vendor}, name));
    }
    return svg('g', {class: 'names'}, names.slice(0, Math.max(width / 16, mostCompared)));
}

/** Each vendor's points are one path, which keeps thousands of them quick. A line runs down a range to its low end. */
function pointsPicture(vendor) {
    const own = points.filter(point => point.product.vendor === vendor), radius = points.length > 150 ? 3.5 : 5;
    const half = across => `a${radius} ${radius} 0 1 0 ${across} 0`;
    const disc = ({x, y}) => `M${x - radius} ${y}${half(2 * radius)}${half(-2 * radius)}`;
    const reach = ({x, y, lowX, lowY}) => x === lowX && y === lowY ? '' : `M${lowX} ${y}H${x}V${lowY}`;
    return svg(
        'g', {'data-vendor': vendor}, svg('path', {class: 'ranges', d: own.map(reach).join('')}),
        svg('path', {class: 'points', d: own.map(disc).join('')}));
}

function drawPlot() {
    const type = plotType(), {clientWidth: width, clientHeight: height} = chart;
    const figuresOf = product => [product.figure('bandwidth_bytes_per_s'), product.figure(type)];
    const known = plotProducts.filter(product => figuresOf(product).every(figure => figure.high > 0));
    const [across, up] = [0, 1].map(axis => known.map(product => figuresOf(product)[axis]));
    const x = logAxis(across, data.ticks.bandwidth, margin.left, width - margin.right, 70);
    const y = logAxis(up, data.ticks.peak, height - margin.bottom, margin.top, 26);
    points = known.map((product, index) => ({
                           product,
                           x: x.place(across[index].high),
                           y: y.place(up[index].high),
                           lowX: x.place(across[index].low || across[index].high),
                           lowY: y.place(up[index].low || up[index].high),
                           isCompared: state.compare.includes(product.name),
                       }));

    const plotted = new Set(known.map(product => product.vendor)), shown = vendors.filter(each => plotted.has(each));
    const ring = ({x, y}) => svg('circle', {class: 'compared', cx: x, cy: y, r: 7.5});
    const picture = known.length ?
        [
            axesPicture(x, y, width, height), shown.map(pointsPicture),
            points.filter(point => point.isCompared).map(ring), namesPicture(width, height)
        ] :
        svg('text', {class: 'title', x: width / 2, y: height / 2}, 'Nothing to plot.');
    fill($('svg', chart), picture, svg('circle', {id: 'marker', r: 8}));
    fill($('#vendors'), shown.map(vendor => html('li', {}, vendorDot(vendor), vendorLabel(vendor))));
    pointAt(points.find(point => point.product === pointed?.product));

    const lacking = plotProducts.filter(product => product.figure(type).high === 0).length;
    const missing = plotProducts.length - known.length - lacking;
    const left = [lacking && `${lacking} without ${labelOf(type)}`, missing && `${missing} with an unknown figure`];
    $('#plot-note').textContent = `${counted(known.length, 'point')}; a line spans a range.` +
        (lacking || missing ? ` Left out: ${left.filter(Boolean).join(' and ')}.` : '');
}

function pointAt(point) {
    const tip = $('#tip'), marker = $('#marker');
    pointed = point;
    chart.classList.toggle('pointing', Boolean(point));
    if (!point) return fill(tip);
    const {product, x, y} = point;
    const line = field => html('span', {}, html('small', {}, labelOf(field)), ' ', product.figure(field).text);
    const hidden = points.filter(other => other !== point && Math.hypot(other.x - x, other.y - y) < 2);
    const others = hidden.slice(0, 4).map(other => other.product.name).join(', ') + (hidden.length > 4 ? ', …' : '');
    fill(
        tip, html('b', {}, vendorDot(product.vendor), product.name),
        [plotType(), 'bandwidth_bytes_per_s', 'memory_bytes'].map(line),
        others && html('p', {class: 'note'}, `Also here: ${others}`));
    dress(marker, {cx: x, cy: y}, []);
    tip.style.left = `${Math.max(0, Math.min(x + 14, chart.clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${y + 14 + tip.offsetHeight < chart.clientHeight ? y + 14 : y - 14 - tip.offsetHeight}px`;
}

function pointNear({clientX, clientY}) {
    const {left, top} = chart.getBoundingClientRect();
    const distance = point => Math.hypot(left + point.x - clientX, top + point.y - clientY);
    return points.reduce((best, point) => distance(point) < (best ? distance(best) : 24) ? point : best, null);
}

function renderPlot(list) {
    plotProducts = list;
    for (const button of $$('#types button')) button.setAttribute('aria-pressed', button.value === plotType());
    drawPlot();
}

fill($('#types'), data.types.map(type => html('button', {value: type, onclick: () => change({type})}, labelOf(type))));
new ResizeObserver(() => state.view === 'plot' && drawPlot()).observe(chart);

chart.addEventListener('pointermove', event => pointNear(event) === pointed || pointAt(pointNear(event)));
chart.addEventListener('pointerleave', () => pointAt(null));
chart.addEventListener('click', event => pointNear(event) && openProduct(pointNear(event).product, plotType()));
chart.addEventListener('keydown', event => {
    const moves = {ArrowLeft: ['x', -1], ArrowRight: ['x', 1], ArrowUp: ['y', -1], ArrowDown: ['y', 1]};
    const [axis, step] = moves[event.key] ?? [];
    if (axis && !event.altKey && !event.metaKey) {
        const row = [...points].sort((a, b) => a[axis] - b[axis]);
        pointAt(pointed ? row[row.indexOf(pointed) + step] ?? pointed : row.at(step > 0 ? 0 : -1));
    } else if (pointed && ['Enter', ' '].includes(event.key)) {
        openProduct(pointed.product, plotType());
    } else if (event.key === 'Escape') {
        pointAt(null);
    } else {
        return;
    }
    event.preventDefault();
});
