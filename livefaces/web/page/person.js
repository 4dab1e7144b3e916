// One enrolled person: their faces by enrolment, and what can be done with them.
import { address, erase, get, post } from "./api.js";
import { chooseCard, confirmThen, erased, openDialog, submitButton } from "./dialog.js";
import { button, face, fill, h } from "./dom.js";
import { openEnrolment } from "./enrol.js";
import { nameField } from "./naming.js";
import { counted, fileName, moment } from "./words.js";

export function personCard({ name, samples }) {
  return { picture: address("people/face", { name }), title: name, note: counted(samples, "picture") };
}

export function openPerson(name, everybody) {
  const list = h("ul"), others = everybody.filter((person) => person.name !== name);
  const actions = h(
    "div.row",
    button("Add pictures", () => openEnrolment(name)),
    button("Rename", () => rename(name)),
    others.length > 0 && button("Merge", () => merge(name, others)),
    button("Remove", () => remove(name), ".danger"),
  );
  openDialog(name, [actions, list]).attempt(async () => {
    const enrolments = await get("enrolments", { name });
    let index = 0;
    fill(list, enrolments.map((enrolment) => {
      const faces = Array.from({ length: enrolment.samples }, () => address("people/face", { name, index: index++ }));
      const facts = h("small.grow", `${moment(enrolment.at)}, from ${fileName(enrolment.source)}`);
      const undo = enrolments.length > 1 && button("Erase", () => takeBack(name, enrolment), ".danger");
      return h("li", h("div.row", facts, undo), h("div.faces", faces.map(face)));
    }));
  });
}

function rename(name) {
  const field = nameField(name);
  openDialog(`Rename “${name}”`, field, submitButton("Rename"), async () => {
    const person = await post("people/rename", { name, new_name: field.control.value });
    return `“${name}” is now “${person.name}”.`;
  });
  field.control.select();
}

function merge(name, others) {
  chooseCard(`Merge “${name}”`, "Choose who is the same person. Their name stays.", others.map(personCard), (into) => {
    const text = `“${into}” gets all the pictures and visits of “${name}”. This cannot be undone.`;
    confirmThen("Are they one person?", text, "Merge", async () => {
      await post("people/merge", { name, into });
      return `Merged “${name}” into “${into}”.`;
    }, "");
  });
}

function remove(name) {
  const text = "This erases their pictures and visits for good. It does not reach backups or saved results.";
  confirmThen(`Remove “${name}”?`, text, "Remove", async () => erased(`“${name}”`, await erase("people", { name })));
}

function takeBack(name, { id, samples }) {
  const what = `${counted(samples, "picture")} of “${name}”`;
  const change = async () => erased(what, await erase(`enrolments/${id}`));
  confirmThen(`Erase ${what}?`, "Their other pictures stay. This cannot be undone.", "Erase", change);
}
