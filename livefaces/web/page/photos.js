// Pictures made small enough to send many at once.

const LONGEST_SIDE = 2000; // the detector needs no more
const SMALL_BYTES = 900_000; // 32 of these fit in a request

export function jpegOf(image, width, height) {
  const scale = Math.min(1, LONGEST_SIDE / Math.max(width, height));
  const canvas = Object.assign(document.createElement("canvas"), { width: width * scale, height: height * scale });
  const context = Object.assign(canvas.getContext("2d"), { fillStyle: "white", imageSmoothingQuality: "high" });
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => canvas.toBlob(resolve, "image/jpeg", 0.9));
}

/** What the browser cannot read, such as HEIC, is left to the server. */
export async function shrunk(file) {
  const bitmap = file.size > SMALL_BYTES && (await createImageBitmap(file).catch(() => null));
  return bitmap ? jpegOf(bitmap, bitmap.width, bitmap.height).finally(() => bitmap.close()) : file;
}
