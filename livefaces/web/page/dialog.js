// Dialogs. One may open over another, and a finished change closes them all.
import { searchableGrid } from "./cards.js";
import { button, fill, h, problemLine, toast } from "./dom.js";

/** Returns the dialog. Its `attempt` runs a change, which returns what to tell the user, and shows its error. */
export function openDialog(title, content, actions = [], submit = null) {
  const problem = problemLine(), close = button("✕", () => dialog.close(), ".plain");
  const form = h("form.stack", h("div.row", h("h2", title), close), content, problem, h("div.row.actions", actions));
  const dialog = h("dialog", { ariaLabel: title }, form);
  close.ariaLabel = "Close";

  async function attempt(change) {
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    fill(problem);
    try {
      const told = await change();
      if (told) finish(told);
    } catch (error) {
      if (dialog.open) fill(problem, error.message).scrollIntoView({ block: "nearest" });
      else toast(error.message);
    }
    form.ariaBusy = "false";
  }

  form.onsubmit = (event) => {
    event.preventDefault();
    if (submit) attempt(submit);
  };
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return Object.assign(dialog, { attempt });
}

export const submitButton = (text, classes = "") => h(`button.primary${classes}`, { type: "submit" }, text);

/** Asks before a change that cannot be taken back. */
export function confirmThen(title, text, verb, change, classes = ".danger") {
  const actions = [button("Cancel", () => dialog.close()), submitButton(verb, classes)];
  const dialog = openDialog(title, h("p", text), actions, change);
}

/** Offers some cards, and gives `choose` the title of the one that is clicked. */
export function chooseCard(title, text, cards, choose) {
  const grid = searchableGrid(choose);
  grid.show(cards);
  return openDialog(title, [h("p.faint", text), grid]);
}

/** What to say after an erasure. */
export function erased(what, { fragments_remain }) {
  return `Erased ${what}.${fragments_remain ? " Fragments may remain until you run: livefaces people purge" : ""}`;
}

function finish(told) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  toast(told);
  document.dispatchEvent(new Event("changed"));
}
