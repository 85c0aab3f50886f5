const MATRIX_ROWS = 300;

/** The cell that each run is in. @type {Map<number, Cell>} */
const cellOf = new Map(report.rows.flatMap((row) => row.cells.flatMap((cell) => cell.runs.map((run) => [run, cell]))));

/** @param {Standing} standing @returns {number} The worst has 0. */
const rank = (standing) => Object.keys(STANDINGS).indexOf(standing);

/** @param {Cell} cell @returns {number | undefined} */
const worstRun = (cell) => cell.runs.toSorted((a, b) => rank(report.runs[a].verdict) - rank(report.runs[b].verdict))[0];

const rows = report.rows.toSorted(
  (a, b) => Math.min(rank(a.standing), rank("passed")) - Math.min(rank(b.standing), rank("passed")),
);

/** @returns {string} */
function headline() {
  if (report.verdict === "passed") return "Passed";
  if (report.verdict === "inconclusive") return "Inconclusive: these results do not show that all is well";
  if (report.isSearch) return `The search found ${count(report.incidents.length, "bug")}`;
  const isBroken = (place) => rank(place.standing) <= rank("worse");
  const clouds = report.clouds.filter((_, column) => report.rows.some((row) => isBroken(row.cells[column])));
  const where = clouds.length > 4 ? count(clouds.length, "cloud") : clouds.join(", ");
  const only = clouds.length < report.clouds.length ? "only " : "";
  return `${count(report.rows.filter(isBroken).length, "scenario")} failed, ${only}on ${where}`;
}

function showTrouble() {
  const drawIncident = ({ run: position, clouds, runs }) => {
    const run = report.runs[position];
    const where = clouds.length > 4 ? count(clouds.length, "cloud") : clouds.join(", ");
    const title = [
      make("b", {}, run.scenario),
      make("span.dim", {}, ` on ${where}`, runs > clouds.length && `, ${runs} runs`),
    ];
    return make(
      `a.card.${run.verdict}`,
      { href: `#run=${position}` },
      make("span", {}, title),
      make("span.summary", {}, prose(run.reason)),
    );
  };
  const drawRemark = ([verdict, kind, text]) =>
    make(
      `div.card.${verdict === "passed" ? "known" : verdict}`,
      {},
      make("span", {}, make("b", {}, `${kind}: `), prose(text)),
    );
  const cards = [
    ...report.incidents.map((incident) => () => drawIncident(incident)),
    ...report.remarks.map((remark) => () => drawRemark(remark)),
  ];
  const title = report.verdict === "passed" ? "Worth knowing" : "What broke";
  const shown = cards.length > 0 && [
    make("h2", {}, title),
    firstOf(cards, cards.length === 5 ? 5 : 4, (draw) => draw()),
  ];
  fill(document.getElementById("trouble"), shown);
}

function showMatrix() {
  const words = document.getElementById("scenario-filter").value.toLowerCase();
  const limit = rank(document.getElementById("only-trouble").checked ? "known" : "skipped");
  const drawCell = (row) => (cell, column) => {
    const { sign, words: standing } = STANDINGS[cell.standing];
    const title = [`${row.scenario} on ${report.clouds[column]}: ${standing}`, ...cell.remarks].join("\n");
    const link = cell.runs.length > 0 ? { href: `#run=${worstRun(cell)}` } : {};
    return (cell.element = make(`a.cell.${cell.standing}`, { title, ariaLabel: title, ...link }, sign));
  };
  const drawRow = (row) =>
    make("div.row", {}, make("span.name", { title: row.scenario }, row.scenario), row.cells.map(drawCell(row)));
  const heads = report.clouds.map((cloud) => make("span.cloud", { title: cloud }, cloud));
  const shown = rows.filter((row) => row.scenario.toLowerCase().includes(words) && rank(row.standing) <= limit);
  const matrix = document.getElementById("matrix");
  matrix.classList.toggle("crowded", report.clouds.length > 3);
  fill(matrix, make("div.row.heads", {}, make("span.name"), heads), firstOf(shown, MATRIX_ROWS, drawRow));
}

/** Shows the run that the address names, or else the worst. */
function route() {
  const asked = Number(/^#run=(\d+)$/.exec(location.hash)?.[1]);
  const worstCell = rows.flatMap((row) =>
    row.cells.filter((cell) => cell.standing === row.standing && cell.runs.length > 0),
  )[0];
  const position = cellOf.has(asked) ? asked : (report.incidents[0]?.run ?? (worstCell && worstRun(worstCell)));
  if (position === undefined) return;
  document.querySelectorAll("nav .is-picked").forEach((element) => element.classList.remove("is-picked"));
  const card = document.querySelector(`.card[href="#run=${position}"]`);
  [cellOf.get(position).element, card].forEach((element) => element?.classList.add("is-picked"));
  showRun(position, cellOf.get(position));
  document.getElementById("run").scrollTop = 0;
}

function start() {
  const banner = document.getElementById("banner");
  banner.className = report.verdict;
  fill(
    banner,
    make("b", {}, `${STANDINGS[report.verdict].sign} ${headline()}`),
    make("span", {}, report.isSearch ? report.tally : `Runs: ${report.tally}`),
    make("span.brand", {}, "kubesquall"),
  );
  document.title = `${headline()} – kubesquall`;
  const present = new Set(report.rows.flatMap((row) => row.cells.map((cell) => cell.standing)));
  const explain = ([standing, { sign, words }]) =>
    present.has(standing) && make("span", {}, make(`i.cell.${standing}`, {}, sign), words);
  fill(document.getElementById("legend"), Object.entries(STANDINGS).map(explain));
  showTrouble();
  showMatrix();
  route();
  for (const id of ["scenario-filter", "only-trouble"]) document.getElementById(id).oninput = showMatrix;
  window.onhashchange = () => (route(), document.getElementById("run").scrollIntoView({ block: "nearest" }));
}

start();
