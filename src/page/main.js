// Draws the page from the state, and connects the controls of its frame.
'use strict';

const views = new Map([['table', renderTable], ['plot', renderPlot], ['compare', renderCompare], ['about', () => {}]]);
const searchBox = $('#search');

function renderFrame(view, list) {
    const isNarrowed = Boolean(state.q || activeFilters(state).length);
    if (searchBox.value !== state.q) searchBox.value = state.q;
    for (const name of views.keys()) $(`#${name}`).hidden = name !== view;
    for (const tab of $$('nav button')) tab.ariaCurrent = tab.dataset.view === view ? 'page' : null;
    document.body.dataset.shows = view;
    document.title = [state.product || state.q, 'gpuspec catalog'].filter(Boolean).join(' · ');
    $('#compared').textContent = state.compare.length || '';
    $('#clear').hidden = !isNarrowed;
    $('#count').textContent = (isNarrowed ? `${list.length} of ` : '') + counted(products.length, 'product') +
        (data.selection ? ` (${data.selection})` : '');
    $('#copy').textContent = 'Copy link';
    renderMenus();
}

function render() {
    const view = state.view || 'table', ranks = search(state.q);
    const list = ordered([...ranks.keys()].filter(passing(state)), ranks, state);
    keepingFocus(() => {
        renderFrame(view, list);
        views.get(view)(list);
    });
    renderProduct();
}

searchBox.addEventListener('input', () => {
    change({q: searchBox.value, view: state.view === 'about' ? '' : state.view}, 'typing');
});

searchBox.addEventListener('keydown', event => {
    if (!['ArrowDown', 'Enter'].includes(event.key) || event.isComposing) return;
    event.preventDefault();
    $('main > :not([hidden]) :is([tabindex="0"], #offers button)')?.focus();
});

addEventListener('keydown', event => {
    if (event.key !== '/' || event.target === searchBox || event.ctrlKey || event.metaKey || sheet.open) return;
    event.preventDefault();
    searchBox.focus();
    searchBox.select();
});

for (const button of $$('[data-view]'))
    button.addEventListener('click', () => change({view: button.dataset.view === 'table' ? '' : button.dataset.view}));

$('#clear').addEventListener('click', () => {
    change(Object.fromEntries([{key: 'q'}, ...facets, ...bounds].map(({key}) => [key, ''])));
    (narrow.matches ? $('#show-filters') : searchBox).focus();
});

// A page that is served without TLS has no clipboard.
$('#copy').hidden = !navigator.clipboard;
$('#copy').addEventListener('click', () => {
    const say = text => () => $('#copy').textContent = text;
    navigator.clipboard.writeText(location.href).then(say('Copied'), say('Not allowed'));
});

$('#edition').textContent = `gpuspec ${data.version} made this page of ${counted(products.length, 'product')}` +
    `${data.selection ? ` (${data.selection})` : ''}. It uses no network.`;
render();
requestAnimationFrame(() => setTimeout(prepareSearch));
