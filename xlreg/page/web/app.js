// What the person has chosen so far, and which jobs follow from each change.
import { optionFields, problem } from "#controls";
import { showData } from "#data";
import { afterTyping, box, element, fill, find, fold } from "#dom";
import { showPicks } from "#picks";
import { forget, run, stop, store } from "#python";
import { clearResult, downloadButton, showResult } from "#result";
import { unpack } from "#unpack";

/** @type {JobRequest} */
let request = {};
/** Until the person changes the model, it follows the suggestion for the table as now read. */
let isSuggested = true;
let columnNames = "";
const modelText = /** @type {HTMLTextAreaElement} */ (find("model"));
const fileInput = /** @type {HTMLInputElement} */ (find("file"));

/** @param {File} file */
async function openFile(file, pasted = false) {
  const stored = await store("table", file);
  if (stored.error) complain(stored.error.message);
  else open({ path: stored.path, pasted });
}

/** @param {string} message */
function complain(message) {
  fill(find("trouble"), problem({ message, choices: [] }, choose));
  scrollTo({ top: 0 });
}

/** @param {JobRequest["source"]} source @param {Values} options @param {string} [model] */
function open(source, options = {}, model) {
  forget((task) => task.request.source);
  clearResult();
  showStart(false);
  if (source !== request.source) {
    fill(find("data"), element("h2", {}, "Reading the table…"));
    find("data").focus();
  }
  request = { source };
  isSuggested = true;
  columnNames = "";
  find("modelling").hidden = true;
  choose({ options, model });
}

/** @param {boolean} wanted */
function showStart(wanted) {
  fill(find("trouble"));
  find("start").hidden = !wanted;
  find("analysis").hidden = wanted;
  find("another").hidden = false;
  find("another").textContent = wanted ? "Back to the result" : "Open other data";
}

/** @type {import("#controls").Choose} */
function choose({ options, model }) {
  if (model !== undefined) {
    request.model = modelText.value = model;
    isSuggested = false;
  }
  request.options = { ...request.options, ...options };
  return model !== undefined && !options ? pick() : describe();
}

async function describe() {
  outdate();
  const found = await run("describe", request, "Reading the table");
  find("modelling").hidden = found.error !== undefined || !found.table;
  if (found.error) return fill(find("data"), problem(found.error, choose));
  showData(found, choose, (sheet) => open(request.source, sheet));
  if (!found.table) return;
  const options = optionFields("option", found.options, choose);
  fill(find("options"), fold("more", "Options", false, options));
  // Another range or header row gives other columns, of which the old model knows nothing.
  const names = JSON.stringify(found.table.columns.map(({ name }) => name));
  isSuggested ||= columnNames !== "" && names !== columnNames;
  columnNames = names;
  if (isSuggested) request.model = modelText.value = found.table.model;
  return pick();
}

/** Brings the ticks and the text into line, and fits. @param {Picked} [picked] If the ticks lead. */
async function pick(picked) {
  outdate();
  const picks = await run("picks", { ...request, picked }, "Fitting");
  if (picks.error) return showProblem(picks.error);
  if (picked) request.model = modelText.value = picks.model;
  showPicks(picks, (changed) => {
    isSuggested = false;
    pick(changed);
  });
  const view = await run("fit", request, "Fitting");
  showProblem(view.error);
  if (!view.error) showResult(view, { ...request }, choose);
}

function outdate() {
  forget(({ job }) => job === "picks" || job === "fit");
  find("result").ariaBusy = "true";
}

/** The last result stays in sight under a problem, but out of reach. @param {Problem} [found] */
function showProblem(found) {
  fill(find("problem"), found && problem(found, choose));
  find("result").inert = Boolean(found);
  find("result").ariaBusy = "false";
}

/** @param {Examples} found */
function showExamples(found) {
  const tables = found.tables.map(({ name, label, about, model }) =>
    element(
      "button",
      { className: "example", onclick: () => open({ example: name }, {}, model) },
      element("b", {}, label),
      element("span", {}, about),
    ),
  );
  fill(
    find("examples"),
    element("h3", {}, "Or try an example"),
    box("examples", ...tables),
    element("h3", {}, "Lessons, as workbooks to download"),
    box("buttons", ...found.lessons.map((lesson) => downloadButton(lesson, {}, "link"))),
  );
}

find("choose").onclick = () => fileInput.click();
fileInput.onchange = () => {
  for (const file of fileInput.files ?? []) openFile(file);
  fileInput.value = "";
};
document.ondragover = (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
};
document.ondrop = (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  openFile(file);
};
document.addEventListener("paste", (event) => {
  if (find("start").hidden) return;
  event.preventDefault();
  // Excel puts a picture of the cells on the clipboard too, so their text comes first.
  const text = event.clipboardData?.getData("text/plain");
  const file = text ? new File([text], "pasted.txt") : event.clipboardData?.files[0];
  if (file) openFile(file, Boolean(text));
});
modelText.addEventListener("input", outdate);
modelText.oninput = afterTyping(() => choose({ model: modelText.value }));
find("another").onclick = () => showStart(Boolean(find("start").hidden));
find("cancel").onclick = () => stop();
find("about").ontoggle = async () => {
  const text = await unpack(find("licences.txt").textContent);
  find("licences").textContent = new TextDecoder().decode(text);
};

showExamples(JSON.parse(find("example-list").textContent));
run("", {}, "Getting ready").then(({ error }) => error && complain(error.message));
