// Enrolment, from photos and from the browser's camera.
import { post } from "./api.js";
import { cameraView } from "./camera.js";
import { openDialog, submitButton } from "./dialog.js";
import { button, face, fill, h } from "./dom.js";
import { enrolOrAsk, nameField } from "./naming.js";
import { shrunk } from "./photos.js";
import { counted } from "./words.js";

export function openEnrolment(name = "") {
  const field = nameField(name, !name), previews = h("div.faces"), count = h("div.row");
  const files = h("input", { type: "file", accept: "image/*", multiple: true, hidden: true, onchange: addFiles });
  const camera = cameraView(add);
  const useCamera = button("Use the camera", () => dialog.attempt(camera.start));
  const content = [
    field,
    camera.element,
    h("p.faint", "Use clear photos of this person alone. Only the face is stored, in grey, and never the photo."),
    h("div.row", button("Choose photos", () => files.click()), useCamera, files),
    previews,
    count,
  ];
  const title = name ? `Add pictures of “${name}”` : "Enrol somebody";
  const dialog = openDialog(title, content, submitButton("Enrol"), send);
  let pictures = [];

  function add(picture) {
    pictures.push(picture);
    previews.append(face(URL.createObjectURL(picture)));
    fill(count, h("small.grow", counted(pictures.length, "picture")), button("Clear", clear, ".plain"));
  }

  function addFiles() {
    const chosen = [...files.files];
    files.value = "";
    dialog.attempt(async () => {
      for (const file of chosen) add(await shrunk(file));
    });
  }

  function clear() {
    for (const preview of previews.children) URL.revokeObjectURL(preview.src);
    pictures = [];
    fill(previews);
    fill(count);
  }

  function send() {
    if (!pictures.length) throw new Error("Choose photos first, or use the camera.");
    camera.stop();
    return enrolOrAsk(field.control.value, (force) => {
      const form = new FormData();
      form.append("name", field.control.value);
      form.append("force", force);
      for (const picture of pictures) form.append("pictures", picture, "picture");
      return post("people", form);
    });
  }

  dialog.addEventListener("close", () => {
    camera.stop();
    clear();
  });
}
