// What a person answers with: fields, offers, and the choices under a problem.
import { box, button, element, fill } from "#dom";
import { store } from "#python";
import { table } from "#sections";

/** @typedef {(choice: Omit<Choice, "label">) => unknown} Choose */

/** For a problem that has no list of choices, such as work that was cancelled. */
const RETRY = { label: "Try again" };

/**
 * @param {string} group Tells this control's id from that of one with the same name elsewhere.
 * @param {Field} field
 * @param {(values: Values) => unknown} change
 */
export function control(group, field, change) {
  if (field.kind === "file") return fileControl(field, change);
  const id = `${group}-${encodeURIComponent(field.name)}`;
  const label = element("label", { htmlFor: id }, field.label);
  const help = element("small", { id: `help-${id}` }, field.help);
  const choices = field.choices.map(({ label, value }) => element("option", { value }, label));
  const input =
    field.kind === "menu"
      ? element("select", { id }, ...choices)
      : element("input", { id, autocomplete: "off" });
  const isSwitch = field.kind === "switch";
  Object.assign(input, isSwitch ? { type: "checkbox", checked: field.value } : { value: field.value });
  input.setAttribute("aria-describedby", help.id);
  input.onchange = () => change({ [field.name]: isSwitch ? input.matches(":checked") : input.value });
  return isSwitch ? box("switch", input, label, help) : box("field", label, input, help);
}

/** A button, and a place to drop a file. @param {Field} field @param {(values: Values) => unknown} change */
function fileControl({ name, label, help, value }, change) {
  const input = element("input", { type: "file", ariaLabel: label, hidden: true });
  const chosen = element("div", {}, typeof value === "object" && value.path.split("/").pop());
  const take = async (/** @type {File} */ file) => {
    const stored = await store(name, file);
    fill(chosen, stored.error ? problem(stored.error, () => {}) : file.name);
    change({ [name]: stored.error ? "" : { path: stored.path, options: {} } });
  };
  input.onchange = () => {
    for (const file of input.files ?? []) take(file);
    input.value = "";
  };
  const choose = button("Choose or drop a file", () => input.click(), "", `${label}: choose or drop a file`);
  const whole = box("file", choose, input, chosen, element("small", {}, help));
  whole.ondrop = (event) => {
    const file = event.dataTransfer?.files[0];
    if (!file) return;
    event.preventDefault();
    event.stopPropagation(); // or it would open as the table
    take(file);
  };
  return whole;
}

/** @param {string} group @param {Field[]} fields @param {Choose} choose */
export function optionFields(group, fields, choose) {
  const set = (/** @type {Values} */ options) => choose({ options });
  return box("fields", ...fields.map((field) => control(group, field, set)));
}

/** @param {Offer} offered @param {Choose} choose */
export function offer({ text, choices, fields }, choose) {
  const controls = optionFields("offer", fields, choose);
  return box("offer", element("p", {}, text), controls, buttons(choices, choose));
}

/** @param {Problem} found @param {Choose} choose */
export function problem({ message, rows, choices = [RETRY] }, choose) {
  const words = element("p", { role: "alert" }, message);
  return box("problem", words, rows && table(rows), buttons(choices, choose));
}

/** @param {Choice[]} choices @param {Choose} choose */
function buttons(choices, choose) {
  return box("buttons", ...choices.map((each) => button(each.label, () => choose(each))));
}
