// Runs Python away from the page's own thread. The first message brings the parts; each later
// one is a job, which is answered with its progress and then its outcome.

const GLUE = `
import json
from pyodide.ffi import to_js
from xlreg import jobs

lambda job, request, progress: to_js(jobs.run(job, json.loads(request), progress))
`;

/**
 * @param {Record<string, string>} packed
 * @param {string} unpacker The address of unpack.js, for a worker cannot use the import map.
 */
async function start(packed, unpacker) {
  /** @type {typeof import("#unpack")} */
  const { unpack } = await import(unpacker);
  const part = (/** @type {string} */ name) => unpack(packed[name]);
  const text = async (/** @type {string} */ name) => new TextDecoder().decode(await part(name));
  const module = async (/** @type {string} */ name) =>
    import(`data:text/javascript,${encodeURIComponent(await text(name))}`);

  // Pyodide asks for its WebAssembly and its standard library by address.
  self.fetch = async (address) => {
    const name = String(address).split("/").pop() ?? "";
    const type = name.endsWith(".wasm") ? "application/wasm" : "application/zip";
    return new Response(await part(name), { headers: { "Content-Type": type } });
  };
  /** @type {typeof import("pyodide")} */
  const { loadPyodide } = await module("pyodide.mjs");
  const pyodide = await loadPyodide({
    indexURL: "file:///parts/",
    createPyodideModule: (await module("pyodide.asm.mjs")).default,
    lockFileContents: await text("pyodide-lock.json"),
  });
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const name of ["wheels.zip", "xlreg.zip"]) {
    pyodide.unpackArchive(await part(name), "zip", { extractDir });
  }
  return { files: pyodide.FS, run: pyodide.runPython(GLUE) };
}

/** @type {ReturnType<typeof start>} */
let started;
/** @type {Map<string, string>} By their use. */
const storedPaths = new Map();

/** @param {{job: string, request: JobRequest, unsent: [string, {path: string, content: Uint8Array}][]}} task */
async function work({ job, request, unsent }) {
  const { files, run } = await started;
  for (const [use, { path, content }] of unsent) {
    const old = storedPaths.get(use);
    if (old) files.unlink(old);
    storedPaths.set(use, path);
    files.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    files.writeFile(path, content);
  }
  const progress = (/** @type {number} */ done, /** @type {number} */ total) =>
    postMessage({ progress: done / total });
  // A job without a name only waits for Python to start.
  if (!job) return {};
  return run(job, JSON.stringify(request), progress);
}

self.onmessage = async ({ data }) => {
  try {
    if (data.packed) await (started = start(data.packed, data.unpacker));
    else postMessage({ outcome: await work(data) });
  } catch (fault) {
    postMessage({ fault: String(fault) });
  }
};
