// Numbers, times and reasons in words.

export const counted = (count, one, many = `${one}s`) => `${count} ${count === 1 ? one : many}`;
export const sentence = (text) => text[0].toUpperCase() + text.slice(1).replace(/\.?$/, ".");
export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const fileName = (path) => path.split(/[\\/]/).pop();
export const timecode = (seconds) => new Date(1000 * seconds).toISOString().slice(seconds < 3600 ? 14 : 11, 19);

export function timeOrDay(time) {
  const then = new Date(time), isToday = then.toDateString() === new Date().toDateString();
  return then.toLocaleString([], isToday ? { timeStyle: "short" } : { day: "numeric", month: "short" });
}

export function duration(seconds) {
  const minutes = Math.round(seconds / 60);
  if (seconds < 60) return `${Math.round(seconds)} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const REASONS = {
  brief: "not seen for long enough",
  small: "too small",
  dark: "too dark",
  blurred: "too blurred",
  turned: "turned away",
  covered: "covered",
  lookalike: "resembles somebody enrolled",
  duplicate: "another face has the name",
  loading: "the gallery is loading",
};
