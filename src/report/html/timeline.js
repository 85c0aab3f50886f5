/** @typedef {{lane: string, row: string, from: number, to: number, tone: string, label: string, text: string}} Mark */

// Both are in the order of the enums in scenario/timeline.rs.
const LANES = ["subject", "steps", "faults", "requests", "retries", "pods", "notes"];
const TONES = ["plain", "good", "slow", "fault", "bad"];
const TONE_WORDS = {
  good: "went well",
  plain: "under way, or neutral",
  slow: "held up",
  fault: "injected fault",
  bad: "went wrong",
};

const ROWS_OF_A_LANE = 7;
const TICKS = 7;

/** What is chosen stays so from one run to the next. */
const view = { hidden: new Set(), words: "", onlyTrouble: false, trueScale: false };

/** @param {Run} run @returns {Mark[]} */
function marksOf(run) {
  return Array.from({ length: run.marks.length / 7 }, (_, index) => {
    const [lane, row, from, to, tone, label, text] = run.marks.slice(index * 7, index * 7 + 7);
    const { texts } = report;
    return { lane: LANES[lane], row: texts[row], from, to, tone: TONES[tone], label: texts[label], text: texts[text] };
  });
}

/** @param {Mark} mark @returns {number} */
const gravity = (mark) => TONES.indexOf(mark.tone);

/** @param {Mark} mark @returns {boolean} */
const isTrouble = (mark) => gravity(mark) >= TONES.indexOf("slow");

/**
 * Where each moment stands, in percent. Requests take milliseconds and outages minutes, so long gaps are shortened.
 * @param {Mark[]} marks @returns {Map<number, number>}
 */
function placesOf(marks) {
  const moments = [...new Set([0, ...marks.flatMap((mark) => [mark.from, mark.to])])].sort((a, b) => a - b);
  const gaps = moments.map((moment, index) => (moment - (moments[index - 1] ?? 0)) ** (view.trueScale ? 1 : 0.4));
  const sum = (limit) => gaps.reduce((total, gap) => total + Math.min(gap, limit), 0);
  // Each round brings the widest gap nearer to a fifth of the whole.
  const widest =
    view.trueScale || gaps.length < 8 ? Infinity : [1, 2, 3, 4].reduce((limit) => sum(limit) / 5, Infinity);
  let total = 0;
  const offsets = gaps.map((gap) => (total += Math.min(gap, widest)));
  return new Map(moments.map((moment, index) => [moment, (100 * offsets[index]) / (total || 1)]));
}

/** @param {Map<number, number>} places @returns {HTMLElement} */
function axis(places) {
  const ticks = [];
  for (const [moment, place] of places) {
    const isClear =
      ticks.length === 0 || (place - ticks.at(-1).place >= 100 / (TICKS + 2) && place < 100 - 100 / (TICKS + 2));
    if (isClear || place > 99.999) ticks.push({ moment, place });
  }
  const draw = ({ moment, place }) => make("span.tick", { style: `left:${place}%` }, duration(moment));
  return make("div.line.axis", {}, make("span"), make("span"), make("div.track", {}, ticks.map(draw)));
}

/** @param {Mark} mark @returns {string} */
function span(mark) {
  return duration(mark.from) + (mark.to > mark.from ? ` for ${duration(mark.to - mark.from)}` : "");
}

/**
 * @param {string} lane @param {Mark[]} marks @param {Map<number, number>} places @param {(mark: Mark) => void} pick
 * @returns {HTMLElement}
 */
function drawLane(lane, marks, places, pick) {
  const rows = new Map();
  marks.forEach((mark) => rows.get(mark.row)?.push(mark) ?? rows.set(mark.row, [mark]));
  const worst = ([, own]) => Math.max(TONES.indexOf("good"), ...own.map(gravity));
  const ordered = rows.size > ROWS_OF_A_LANE + 1 ? [...rows].sort((a, b) => worst(b) - worst(a)) : [...rows];
  const widthOf = (mark) => places.get(mark.to) - places.get(mark.from);
  const drawMark = (mark, hasLongBar) => {
    const [left, width] = [places.get(mark.from), widthOf(mark)];
    const isPoint = mark.to === mark.from && lane !== "requests" && lane !== "subject";
    const style = `left:${left}%;width:${width}%;z-index:${(isPoint ? 10 : 0) + gravity(mark)}`;
    const detail =
      lane === "steps" && width > 25 && mark.text.slice(mark.text.indexOf(mark.label, `step ${mark.row}`.length));
    const label = width > mark.label.length * 1.1 + 1 && (detail || mark.label);
    const properties = { style, title: `${span(mark)}: ${mark.text}`, tabIndex: -1, onclick: () => pick(mark) };
    // Small things that happen during a bar must not hide its label.
    const shape = !isPoint ? "bar" : hasLongBar && (lane === "faults" || mark.label === "") ? "notch" : "point";
    return (mark.element = make(`button.mark.${mark.tone}.${shape}`, properties, label));
  };
  const drawRow = ([row, own]) => {
    const hasLongBar = own.some((mark) => widthOf(mark) > 5);
    const name = make(
      "span.name",
      { title: row },
      lane === "pods" ? row.slice(row.indexOf("/") + 1) : row !== lane && row,
    );
    return make(
      "div.line",
      {},
      make("span.title", {}, row === ordered[0][0] && lane),
      name,
      make(
        "div.track",
        {},
        own.map((mark) => drawMark(mark, hasLongBar)),
      ),
    );
  };
  return make(
    `div.lane.${lane}`,
    {},
    firstOf(ordered, rows.size > ROWS_OF_A_LANE + 1 ? ROWS_OF_A_LANE : rows.size, drawRow),
  );
}

/** The chart with its filters, and the same marks as a list. @param {Run} run @returns {HTMLElement[]} */
function drawTimeline(run) {
  const marks = marksOf(run);
  const [chart, picked, events] = [make("div.chart"), make("p.picked", { ariaLive: "polite" }), make("div.events")];
  const pick = (mark) => {
    document.querySelectorAll("#run .is-picked").forEach((element) => element.classList.remove("is-picked"));
    [mark.element, mark.entry].forEach((element) => element?.classList.add("is-picked"));
    fill(picked, make(`i.swatch.${mark.tone}`), make("b", {}, `At ${span(mark)}`), " ", mark.text);
  };
  const drawEvent = (mark) => {
    const onclick = () => (pick(mark), picked.scrollIntoView({ block: "nearest" }));
    const parts = [
      make("span.when", {}, duration(mark.from)),
      make(`i.swatch.${mark.tone}`),
      make("span", {}, mark.text),
    ];
    return (mark.entry = make("button.event", { onclick }, parts));
  };
  const redraw = () => {
    const fits = (mark) => `${mark.row} ${mark.text}`.toLowerCase().includes(view.words.toLowerCase());
    const shown = marks.filter(
      (mark) => !view.hidden.has(mark.lane) && (!view.onlyTrouble || isTrouble(mark)) && fits(mark),
    );
    const places = placesOf(marks);
    const lanes = LANES.map((lane) => [lane, shown.filter((mark) => mark.lane === lane)]).filter(
      ([, own]) => own.length > 0,
    );
    fill(
      chart,
      axis(places),
      lanes.map(([lane, own]) => drawLane(lane, own, places, pick)),
    );
    fill(
      events,
      firstOf(shown, 100, drawEvent),
      run.leftOut > 0 && make("p.dim", {}, `${run.leftOut} more were left out; --trace prints them.`),
    );
    fill(
      picked,
      make("span.dim", {}, shown.length > 0 ? "Click a bar or a point to see what it is." : "Nothing fits the filter."),
    );
    const lastWrong = shown.findLast((mark) => mark.tone === "bad" && mark.lane !== "subject");
    if (lastWrong && run.verdict !== "passed") pick(lastWrong);
  };
  const change = (alter) => (value) => (alter(value), redraw());
  const laneToggle = (lane) =>
    toggle(
      lane,
      !view.hidden.has(lane),
      change((on) => view.hidden[on ? "delete" : "add"](lane)),
    );
  const search = make("input", {
    type: "search",
    id: "event-filter",
    placeholder: "Filter events",
    ariaLabel: "Filter events",
    value: view.words,
  });
  search.oninput = change(() => (view.words = search.value));
  const controls = make(
    "div.controls",
    {},
    search,
    LANES.slice(1)
      .filter((lane) => marks.some((mark) => mark.lane === lane))
      .map(laneToggle),
    make("span.spacer"),
    toggle(
      "only trouble",
      view.onlyTrouble,
      change((on) => (view.onlyTrouble = on)),
    ),
    toggle(
      "shorten quiet stretches",
      !view.trueScale,
      change((on) => (view.trueScale = !on)),
    ),
  );
  const legend = make(
    "p.legend",
    {},
    Object.entries(TONE_WORDS).map(([tone, words]) => make("span", {}, make(`i.swatch.${tone}`), words)),
  );
  redraw();
  return [make("section", { id: "timeline" }, make("h2", {}, "Timeline"), controls, chart, picked, legend), events];
}
