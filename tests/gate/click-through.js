// The body of a function that uses the report as a reader would. browser.rs gives it `all` and `texts`.

/** @param {string} selector @param {string} words */
const type = (selector, words) => {
  all(selector)[0].value = words;
  all(selector)[0].dispatchEvent(new Event("input"));
};
const rowNames = () => texts(".row .name");

const seen = {
  banner: texts("header b"),
  firstRow: rowNames()[0],
  title: texts("h1"),
  reason: texts(".reason"),
  lanes: texts(".title"),
};
all(".requests .mark.bad")[0].click();
seen.picked = texts(".picked");
type("#event-filter", "OOMKilled");
seen.lanesWithWord = texts(".title");
type("#scenario-filter", "s499");
seen.rowsWithWord = rowNames();
location.hash = all(".row .cell").at(-1).hash;
window.dispatchEvent(new Event("hashchange"));
seen.titleAfterClick = texts("h1");
return seen;
