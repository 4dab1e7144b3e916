// Giving a face a name, whether it comes from photos or from a kept stranger.
import { get } from "./api.js";
import { confirmThen } from "./dialog.js";
import { h } from "./dom.js";
import { counted } from "./words.js";

const DOUBTS = {
  already_enrolled: (who, name) => `This face is already enrolled as “${who}”. Is “${name}” somebody else?`,
  unlike: (who) => `This does not look like “${who}”. Is it really them?`,
};

/** A labelled box that suggests the enrolled names. The box itself is its `control`. */
export function nameField(value = "", autofocus = true) {
  const box = h("input", { value, required: true, maxLength: 255, autocomplete: "off", autofocus });
  const names = h("datalist", { id: `names-${document.querySelectorAll("datalist").length}` });
  box.setAttribute("list", names.id);
  get("people").then((people) => names.append(...people.map(({ name }) => h("option", { value: name }))), () => {});
  return h("label.field", "Name", box, names);
}

/** `enrol(force)` makes the request. If the face seems to be somebody else's, the user decides. */
export async function enrolOrAsk(name, enrol, advice = "") {
  const run = async (force) => told(await enrol(force)) + advice;
  try {
    return await run(false);
  } catch (error) {
    if (!DOUBTS[error.reason]) throw error;
    confirmThen("Are you sure?", DOUBTS[error.reason](error.person, name), "Enrol anyway", () => run(true));
  }
}

function told({ name, samples }) {
  return samples ? `Enrolled “${name}” from ${counted(samples, "picture")}.` : `“${name}” has these already.`;
}
