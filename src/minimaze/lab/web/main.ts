/** The lab's page. It has no rules and no grader: those are the kit's Python, in a worker. */

import { byId, notify } from "./dom";
import { setUpFiles } from "./files";
import { setUpGames } from "./games";
import { setUpLayout } from "./layout";
import type { Settings } from "./protocol";
import { Python } from "./python";
import { setUpQuestions } from "./questions";
import { Runner } from "./runner";
import { setUpTrees } from "./trees";
import { setUpVersions } from "./versions";
import { Workspace } from "./workspace";

const settings: Settings = JSON.parse(byId("settings").textContent ?? "");
const python = new Python(settings);
const workspace = new Workspace(settings, python);
const runner = new Runner(python, workspace);

setUpFiles(settings, workspace, python);
setUpVersions(settings.starter, workspace);
setUpQuestions(settings.mainFile, workspace, runner);
setUpGames(workspace, runner, python);
if (document.getElementById("trees")) setUpTrees(workspace, runner, python);
setUpLayout(workspace.memory);

if (location.protocol === "file:") {
  const fix = "Put it on a web server, or preview it with: minimaze lab --serve";
  notify("python", `A browser will not run this lab from a folder. ${fix}`);
} else {
  // By the time that Python answers, the browser has the files, so keeping them costs little.
  python
    .run("jobs.check_syntax", { source: "" })
    .then(() => navigator.serviceWorker.register("offline.js"))
    .catch(() => {}); // the lab also works without it, as on plain http
}
