// Prints, as CSV, the CPU milliseconds of the browser app's WebAssembly in Node.js, which has Chromium's engine.
//
//     node bench/browser.ts web/generated STUDY_FOLDER...

import { readdirSync, readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";

// A quick call is repeated until it has used this many CPU milliseconds. The clock is coarse, so their mean counts.
const ENOUGH = 300;

const [generated, ...folders] = process.argv.slice(2);
Object.assign(globalThis, { isomixHost: { progress() {}, panicked: console.error } });
const { initSync, Session } = await import(pathToFileURL(resolve(generated, "isomix.js")).href);
initSync({ module: readFileSync(join(generated, "isomix_bg.wasm")) });

/** The engine compiles hot code on other threads, so only this one counts, and only after a first run. */
function milliseconds(work: () => unknown) {
  work();
  const start = process.threadCpuUsage();
  for (let runs = 1; ; runs++) {
    work();
    const { user, system } = process.threadCpuUsage(start);
    if (user + system >= 1000 * ENOUGH) return (user + system) / 1000 / runs;
  }
}

function tasks(folder: string): Record<string, () => unknown> {
  const session = new Session();
  const call = (task: string, request: object) => session.call(JSON.stringify({ task, ...request }));
  for (const name of readdirSync(folder).filter((name) => /\.(csv|toml)$/.test(name))) {
    session.set_file(name, readFileSync(join(folder, name)));
  }
  const settings = JSON.parse(call("read_analysis", { name: "analysis.toml" })[0]);
  const fit = () => call("sample", { id: "fit", settings });
  const [[, saved]] = fit()[1];
  const ask = (name: string, topic: object = { fits: [["fit", "fit"]] }) => {
    // A change of the files makes the session forget its last answer.
    session.set_file("none");
    return call("ask", { query: { name, topic, options: {} }, rows: 200 });
  };
  return {
    fit,
    "fit --out": () => [fit(), call("folder", { id: "fit" })],
    check: () => ask("check", { settings }),
    summary: () => [session.open_fit("fit", "fit", saved), ask("summary")],
    resolve: () => ask("resolve"),
    effects: () => ask("effects"),
    diagnose: () => ask("diagnose"),
  };
}

console.log("study,task,Browser");
for (const folder of folders) {
  for (const [task, work] of Object.entries(tasks(folder))) console.log(`${basename(folder)},${task},${milliseconds(work)}`);
}
