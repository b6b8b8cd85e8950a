// A fit's result: the answer, the report, the panels under it, and the comparison of kept models.
import { control, offer, problem } from "#controls";
import { afterTyping, box, button, element, fill, find, fold } from "#dom";
import { run } from "#python";
import { section } from "#sections";

/** @typedef {import("#controls").Choose} Choose */

/** @type {Set<string>} */
const kept = new Set();
/**
 * What the panels' fields hold, by job. It outlasts a change of model.
 * @type {Map<string, Values>}
 */
const entered = new Map();

export function clearResult() {
  kept.clear();
  entered.clear();
  for (const id of ["problem", "answer", "comparison", "report", "panels"]) fill(find(id));
}

/** @param {Results["fit"]} view @param {JobRequest} request @param {Choose} choose */
export function showResult(view, request, choose) {
  const keep = button("Keep to compare", () => {
    kept.add(request.model ?? "");
    showComparison(request, choose);
  });
  const links = view.panels.map(({ job, title }) => button(title, () => reveal(job), "link"));
  fill(find("answer"), ...answer(view, request, choose, keep), box("buttons links", ...links));
  fill(find("report"), ...view.sections.map(section));
  fill(find("panels"), ...view.panels.map((each) => panel(each, request, choose)));
  showComparison(request, choose);
}

/** @param {Download} download @param {JobRequest} request @param {string} className */
export function downloadButton({ label, job, inputs }, request, className) {
  const failure = element("div");
  const save = async () => {
    fill(failure);
    /** @type {Outcome<{name: string, content: Uint8Array<ArrayBuffer>}>} */
    const made = await run(job, { ...request, inputs: { ...request.inputs, ...inputs } }, "Writing the file");
    if (made.error) return fill(failure, problem({ ...made.error, choices: [] }, save));
    const href = URL.createObjectURL(new Blob([made.content]));
    element("a", { href, download: made.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return box("download", button(label, save, className), failure);
}

/**
 * @param {View} view
 * @param {JobRequest} request The one that gave the view, so that a download is what was on show.
 * @param {Choose} choose
 * @param {HTMLElement} [keep] Only for the main view.
 */
function answer({ headline, downloads, offers }, request, choose, keep) {
  const saves = downloads.map((each, i) => downloadButton(each, request, keep && !i ? "primary" : ""));
  const lines = headline.map((line) => element("p", {}, line));
  return [
    element("div", { className: "headline", role: "status" }, ...lines),
    box("buttons", ...saves, keep),
    ...offers.map((each) => offer(each, choose)),
  ];
}

/** @param {string} job */
function reveal(job) {
  const whole = find(`panel-${job}`);
  whole.toggleAttribute("open", true);
  whole.querySelector("summary")?.focus({ preventScroll: true });
  whole.scrollIntoView();
}

/** A job's last view stays until its new one comes, so that the page does not jump. */
function placeFor(/** @type {string} */ job) {
  return document.getElementById(`view-${job}`) ?? element("div", { id: `view-${job}` });
}

/** @param {string} job @param {JobRequest} request @param {Choose} choose */
async function showJob(job, request, choose) {
  const place = placeFor(job);
  place.ariaBusy = "true";
  /** @type {Outcome<View>} */
  const view = await run(job, request, "Working it out");
  /** @type {Choose} */
  const chooseAndLook = (choice) => {
    find("answer").scrollIntoView({ block: "nearest" });
    choose(choice);
  };
  if (view.error) fill(place, problem(view.error, choose));
  else fill(place, ...answer(view, request, chooseAndLook), ...view.sections.map(section));
  place.ariaBusy = "false";
}

/** @param {Panel} declared @param {JobRequest} request @param {Choose} choose */
function panel({ job, title, open, slow, fields }, request, choose) {
  if (slow) document.getElementById(`panel-${job}`)?.remove();
  const filled = fields.map((field) => {
    const value = /** @type {Field["value"] | undefined} */ (entered.get(job)?.[field.name]);
    const isGone = field.kind === "menu" && !field.choices.some((each) => each.value === value);
    return value === undefined || isGone ? field : { ...field, value };
  });
  const inputs = Object.fromEntries(filled.map(({ name, value }) => [name, value]));
  const remember = () => entered.set(job, { ...entered.get(job), ...inputs });
  remember();
  const update = () => whole.open && showJob(job, { ...request, inputs }, chooseHere);
  /** @type {Choose} */
  const chooseHere = (choice) => (choice.inputs ? enter(choice.inputs) : choose(choice));
  const enter = (/** @type {Values} */ values) => {
    Object.assign(inputs, values);
    remember();
    if (whole.isConnected) update();
  };
  const form = box("fields", ...filled.map((field) => control(job, field, enter)));
  for (const text of form.querySelectorAll(".field input")) {
    text.addEventListener("input", afterTyping(() => text.dispatchEvent(new Event("change"))));
  }
  const whole = fold(`panel-${job}`, element("h2", {}, title), open, form, placeFor(job));
  // A disclosure that is made open is toggled too, so this also gives the first view.
  whole.ontoggle = update;
  whole.className = "card";
  return whole;
}

/** @param {JobRequest} request @param {Choose} choose */
function showComparison(request, choose) {
  const models = [...new Set([...kept, request.model ?? ""])];
  const rows = models.map((model, i) => {
    const remove = () => kept.delete(model) && showComparison(request, choose);
    return box(
      "kept",
      element("b", {}, `Model ${i + 1}`),
      element("code", {}, model),
      model === request.model
        ? element("em", {}, "shown")
        : button("Show", () => choose({ model }), "link", `Show model ${i + 1}`),
      kept.has(model) && button("Remove", remove, "link", `Remove model ${i + 1}`),
    );
  });
  const hint = element("p", { className: "quiet" }, "Now change the model, to compare the two.");
  const view = models.length > 1 ? placeFor("compare") : hint;
  fill(find("comparison"), kept.size > 0 && box("card", element("h2", {}, "Compare"), ...rows, view));
  if (models.length > 1) showJob("compare", { ...request, models }, choose);
}
