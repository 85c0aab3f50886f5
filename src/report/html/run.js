/** @param {string} title @param {...*} children @returns {HTMLElement} */
const section = (title, ...children) => make("section", {}, make("h2", {}, title), children);

/** @param {string} title @param {string[]} items @returns {HTMLElement | false} */
const listing = (title, items) =>
  items.length > 0 &&
  section(
    title,
    make(
      "ul",
      {},
      items.map((item) => make("li", {}, item)),
    ),
  );

/** The problems, with the lines of their diffs in colour. @param {string} problems @returns {HTMLElement} */
function drawProblems(problems) {
  const side = (line) => (line.startsWith("  - ") ? ".expected" : line.startsWith("  + ") ? ".found" : "");
  return make(
    "pre",
    {},
    problems.split("\n").map((line) => make(`span${side(line)}`, {}, `${line}\n`)),
  );
}

/** @param {Run} run @param {Cell} cell @returns {HTMLElement | false} */
function drawWhy(run, cell) {
  const remarks = cell.remarks.filter((remark) => !run.reason || remark !== `new failure: ${run.reason}`);
  const hasMore = run.problems.length > 1 || run.problems.some((problem) => problem.includes("\n"));
  const tone = cell.standing === "known" || run.verdict === "passed" ? cell.standing : run.verdict;
  const engineAdvice = run.verdict === "failed" && /^ {2}what to do: (.*)$/m.exec(run.output ?? "")?.[1];
  const fixes = engineAdvice && run.reason.startsWith("step") ? [engineAdvice] : run.fixes;
  const parts = [
    run.reason && make("p.reason", {}, prose(run.reason)),
    fixes.map((fix) => make("p", {}, make("b", {}, "What to do: "), prose(fix))),
    remarks.map((remark) => make("p", {}, prose(remark))),
    hasMore && drawProblems(run.problems.join("\n").replace(`${run.reason}\n`, "")),
  ];
  return (run.reason !== "" || remarks.length > 0) && make(`div.why.${tone}`, {}, parts);
}

/** @param {string} command @returns {HTMLElement} */
function drawReplay(command) {
  const text = make("pre", {}, command);
  const copy = make("button.more", {}, "Copy");
  copy.onclick = () => {
    getSelection().selectAllChildren(text);
    navigator.clipboard?.writeText(command).then(
      () => (copy.textContent = "Copied"),
      () => {},
    );
  };
  return section("Replay it", make("div.replay", {}, text, copy));
}

/** @param {number} position @param {Cell} cell @returns {HTMLElement} */
function drawSeeds(position, cell) {
  const option = (other) => {
    const { seed, verdict } = report.runs[other];
    return make("option", { value: other, selected: other === position }, `seed ${seed}: ${verdict}`);
  };
  const choice = make(
    "select",
    { ariaLabel: "Seed", onchange: () => (location.hash = `run=${choice.value}`) },
    cell.runs.map(option),
  );
  return choice;
}

/** @param {number} position @param {Cell} cell */
function showRun(position, cell) {
  const run = report.runs[position];
  const [timeline, events] = run.marks.length > 0 ? drawTimeline(run) : [];
  const figures = [
    run.seconds > 0 && `took ${duration(run.seconds * 1000)}`,
    run.retries > 0 && count(run.retries, "retry", "retries"),
  ];
  fill(
    document.getElementById("run"),
    make(
      "div.heading",
      {},
      make(`span.pill.${run.verdict}`, {}, run.verdict),
      make("h1", {}, run.scenario, make("span.dim", {}, " on "), run.cloud),
      cell.runs.length > 1 && drawSeeds(position, cell),
      make("span.dim", {}, figures.filter(Boolean).join(" · ")),
    ),
    run.about && make("p.about", {}, run.about),
    run.faults.length > 0 &&
      make(
        "p.faults",
        {},
        "Injected: ",
        run.faults.map((fault) => make("code", {}, fault)),
      ),
    drawWhy(run, cell),
    timeline,
    run.output && section("The subject said", make("pre.output", {}, run.output)),
    run.replay && drawReplay(run.replay),
    listing("Notes", run.notes),
    listing("The simulator assumed", run.assumptions),
    events && section("Events", events),
  );
}
