// Making elements. Text only ever becomes a text node or an attribute's value, never markup.
'use strict';

const $ = (selector, within = document) => within.querySelector(selector);
const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

/** Replaces a node's children. They are nodes, text or arrays of those; false and null are left out. */
function fill(node, ...children) {
    node.replaceChildren(...children.flat(Infinity).filter(child => child || child === 0));
    return node;
}

/** `on...` is a listener, and an attribute that is false or null is left out. */
function dress(node, attributes, children) {
    for (const [name, value] of Object.entries(attributes)) {
        if (name.startsWith('on')) {
            node.addEventListener(name.slice(2), value);
        } else if (name === 'style') {
            // The page's security policy allows no style attribute.
            for (const [property, setting] of Object.entries(value)) node.style.setProperty(property, setting);
        } else if (value !== false && value != null) {
            node.setAttribute(name, value === true ? '' : value);
        }
    }
    return children.length ? fill(node, children) : node;
}

const html = (tag, attributes = {}, ...children) => dress(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
    dress(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Runs `redraw`, and gives the focus to the element that takes the place of the focused one, by their `data-key`. */
function keepingFocus(redraw) {
    const focused = document.activeElement;
    redraw();
    if (!focused || focused.isConnected) return;
    (withKey(focused.dataset.key) ?? $('nav [aria-current]')).focus({preventScroll: true});
}

const withKey = key => key && $$('main > :not([hidden]) [data-key]').find(node => node.dataset.key === key);

/** The list without `item` if it has it, else with it. */
const toggled = (list, item) => list.includes(item) ? list.filter(other => other !== item) : [...list, item];
