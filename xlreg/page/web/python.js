// The page's side of the worker: one job at a time, and of each kind only the latest.
import { find } from "#dom";

/** @typedef {{job: string, request: JobRequest, doing: string, settle: (outcome: any) => void}} Task */

// A browser gives Python 4 GB at most. This leaves room for 200,000 rows by 20 in any format.
const MOST_MEGABYTES = 100;

/** @type {Map<string, Task>} */
const waiting = new Map();
/** @type {Task | undefined} */
let running;
/** @type {Worker | undefined} */
let worker;
/**
 * The latest file for each use, such as the table or its new cases.
 * @type {Map<string, {path: string, content: Uint8Array, isSent: boolean}>}
 */
const files = new Map();
let filesOpened = 0;
const progress = find("progress");

/**
 * Runs a job. The promise is never settled if a newer job of the same name takes its place.
 * @template {string} Job
 * @template [Other=View]
 * @param {Job} job @param {JobRequest} request @param {string} doing Words for the progress bar.
 * @returns {Promise<Outcome<Job extends keyof Results ? Results[Job] : Other>>}
 */
export function run(job, request, doing) {
  return new Promise((settle) => {
    forget((task) => task.job === job);
    waiting.set(job, { job, request: structuredClone(request), doing, settle });
    next();
  });
}

/** Drops jobs whose outcome is no longer wanted. @param {(task: Task) => unknown} isUnwanted */
export function forget(isUnwanted) {
  if (running && isUnwanted(running)) running.settle = () => {};
  for (const task of waiting.values()) if (isUnwanted(task)) waiting.delete(task.job);
}

/**
 * Hands Python a file, in place of the last one for that use, and gives its path there.
 * @param {string} use @param {File} file
 * @returns {Promise<Outcome<{path: string}>>}
 */
export async function store(use, file) {
  const refusal = (/** @type {string} */ why) => ({ error: { message: `${file.name} ${why}`, choices: [] } });
  const megabytes = Math.ceil(file.size / 1e6);
  if (megabytes > MOST_MEGABYTES) {
    return refusal(
      `is ${megabytes} MB, and this page reads up to ${MOST_MEGABYTES} MB. ` +
        "Save a copy with fewer rows or columns, or use the xlreg command, which reads far more.",
    );
  }
  const content = await file.arrayBuffer().catch(() => undefined);
  if (!content) return refusal("cannot be opened. If it is a folder, choose a file in it.");
  // A folder for each, so that Python never takes a new file for an earlier one of its name.
  const path = `/data/${++filesOpened}/${file.name}`;
  files.set(use, { path, content: new Uint8Array(content), isSent: false });
  return { path };
}

/** Python cannot be interrupted in a page opened from disk, so its worker is replaced. */
export function stop(message = "Stopped.") {
  worker?.terminate();
  const tasks = [running, ...waiting.values()];
  worker = running = undefined;
  waiting.clear();
  for (const task of tasks) task?.settle({ error: { message } });
  next();
}

document.addEventListener("DOMContentLoaded", next);

function next() {
  if (running || document.readyState === "loading") return;
  [running] = waiting.values();
  find("work").hidden = !running;
  find("doing").textContent = running?.doing ?? "";
  progress.removeAttribute("value");
  if (!running) return;
  waiting.delete(running.job);
  worker ??= start();
  const { job, request } = running;
  worker.postMessage({ job, request, unsent: [...files].filter(([, { isSent }]) => !isSent) });
  for (const file of files.values()) file.isSent = true;
}

function start() {
  const started = new Worker(import.meta.resolve("#worker"), { type: "module" });
  const parts = [...document.querySelectorAll("script[type='application/gzip']")];
  const packed = Object.fromEntries(parts.map((part) => [part.id, part.textContent]));
  started.postMessage({ packed, unpacker: import.meta.resolve("#unpack") });
  started.onerror = () => stop("xlreg cannot start here. Use a recent Edge, Chrome or Firefox.");
  started.onmessage = ({ data }) => {
    if (data.fault) return stop(`xlreg met a fault of its own, and stopped.\n${data.fault}`);
    if (!data.outcome) return progress.setAttribute("value", data.progress);
    running?.settle(data.outcome);
    running = undefined;
    next();
  };
  for (const file of files.values()) file.isSent = false;
  return started;
}
