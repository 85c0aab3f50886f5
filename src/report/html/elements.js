"use strict";

/**
 * @typedef {"skipped" | "passed" | "known" | "inconclusive" | "worse" | "vanished" | "failed"} Standing
 * @typedef {{standing: Standing, runs: number[], remarks: string[]}} Cell
 * @typedef {{scenario: string, standing: Standing, cells: Cell[]}} Row
 * @typedef {{run: number, clouds: string[], runs: number}} Incident
 * @typedef {object} Run
 * @property {string} scenario
 * @property {string} cloud
 * @property {string} seed As text, since it may not fit a number.
 * @property {Standing} verdict
 * @property {string} about
 * @property {string[]} faults
 * @property {number} seconds
 * @property {number} retries
 * @property {string} reason
 * @property {string[]} problems
 * @property {string[]} fixes
 * @property {?string} output
 * @property {string[]} notes
 * @property {string[]} assumptions
 * @property {string} replay
 * @property {number[]} marks Seven numbers for each.
 * @property {number} leftOut
 */

/**
 * @type {{verdict: Standing, isSearch: boolean, tally: string, clouds: string[], rows: Row[], incidents: Incident[],
 *   remarks: [Standing, string, string][], texts: string[], runs: Run[]}}
 */
const report = JSON.parse(document.getElementById("data").textContent);

/** @type {Record<Standing, {sign: string, words: string}>} */
const STANDINGS = {
  failed: { sign: "✕", words: "failed" },
  vanished: { sign: "∅", words: "vanished" },
  worse: { sign: "▲", words: "worse than its baseline" },
  inconclusive: { sign: "?", words: "inconclusive" },
  known: { sign: "!", words: "known failure" },
  passed: { sign: "✓", words: "passed" },
  skipped: { sign: "·", words: "skipped" },
};

/**
 * Makes an element. Strings among the children become text, never markup.
 * @param {string} name A tag, with `.class` for each class.
 * @param {object} properties
 * @param {...*} children Nodes, strings, lists of them, or something falsy for nothing.
 * @returns {HTMLElement}
 */
function make(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes);
  fill(element, ...children);
  return element;
}

/** @param {HTMLElement} element @param {...*} children As for `make`. */
function fill(element, ...children) {
  element.replaceChildren();
  children
    .flat(Infinity)
    .filter(Boolean)
    .forEach((child) => element.append(child));
}

/** @param {number} number @param {string} one @param {string} many @returns {string} */
function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

/** @param {number} millis @returns {string} */
function duration(millis) {
  if (millis < 1000) return millis === 0 ? "0" : `${Math.round(millis)}ms`;
  if (millis < 60_000) return `${Number((millis / 1000).toFixed(millis < 10_000 ? 2 : 1))}s`;
  const seconds = Math.round(millis / 1000);
  const parts = [
    [Math.floor(seconds / 3600), "h"],
    [Math.floor(seconds / 60) % 60, "m"],
    [seconds % 60, "s"],
  ];
  return parts
    .filter(([amount]) => amount > 0)
    .map((part) => part.join(""))
    .join("");
}

/**
 * The first `most` of some items, and a button for the next ones.
 * @template T
 * @param {T[]} items @param {number} most @param {(item: T) => HTMLElement} draw
 * @returns {HTMLElement[]}
 */
function firstOf(items, most, draw) {
  const rest = items.slice(most);
  const more = make(
    "button.more",
    { onclick: () => more.replaceWith(...firstOf(rest, 200, draw)) },
    `${rest.length} more`,
  );
  return [...items.slice(0, most).map(draw), ...(rest.length > 0 ? [more] : [])];
}

/** @param {string} label @param {boolean} checked @param {(checked: boolean) => void} changed @returns {HTMLElement} */
function toggle(label, checked, changed) {
  const box = make("input", { type: "checkbox", checked, onchange: () => changed(box.checked) });
  return make("label", {}, box, ` ${label}`);
}

/** A message, with what stands between backticks as code. @param {string} text @returns {(string | HTMLElement)[]} */
function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 === 1 ? make("code", {}, part) : part));
}
