/** The Games tab: watching an agent, running many games, comparing two versions, and playing. */

import { Steering, showFrame } from "./board";
import { linkCommands } from "./commands";
import { byId, fillForm, formValues, make } from "./dom";
import { PageFrame } from "./frames";
import { makeRoom, showCode, showTab } from "./layout";
import type { Files, Outcome } from "./protocol";
import { type Python, STOPPED } from "./python";
import type { Runner } from "./runner";
import { same, type Version } from "./storage";
import { versionScores, versionTitle } from "./versions";
import type { Workspace } from "./workspace";

type Form = Record<string, string>;

/** A finished run, with what is needed to play one of its games again. */
interface Run extends Outcome {
  form: Form;
  /** The files of each version that played. The last is the code as it was then. */
  versions: Files[];
  /** The many games that this is one of. */
  from?: Run;
}

const MAX_SEED = 1_000_000;

/** Fill a list with choices, and keep the chosen one if it is still there. */
function offer(parent: HTMLElement, choices: [value: string, label: string][], wanted = ""): void {
  const select = parent.closest("select") as HTMLSelectElement;
  if (parent.dataset.choices === `${choices}`) return; // the list may be open
  parent.dataset.choices = `${choices}`;
  parent.replaceChildren(...choices.map(([value, label]) => make("option", { value }, label)));
  select.value = wanted;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

export function setUpGames(workspace: Workspace, runner: Runner, python: Python): void {
  const { editor, memory, work } = workspace;
  const form = byId<HTMLFormElement>("game-form");
  const frame = new PageFrame("game-page", memory);
  const steering = new Steering(python, (outcome) => show({ ...outcome, form: {}, versions: [] }));
  const saved = () => memory.get<Form>("game-form") ?? {};
  let shown: Run | undefined;
  let chosenVersion = ""; // until the student chooses one, it is the newest
  let listedStamp = "";
  let listing = Promise.resolve();

  function offerPlayers(): void {
    const { agents = [], ghosts = [] } = memory.get<Outcome["players"]>("players") ?? {};
    const choices = (names: string[]) =>
      names.map((n): [string, string] => [n, n.replace(/.*:/, "")]);
    offer(byId("own-agents"), choices(agents), saved().agent);
    offer(byId("own-ghosts"), choices(ghosts), saved().ghost);
    byId("own-ghosts").hidden = !ghosts.length;
  }

  /** Python finds the agents by running the files. While those fail, the last list stays. */
  function updatePlayers(): void {
    if (listedStamp === workspace.stamp()) return;
    listedStamp = workspace.stamp();
    listing = python
      .run("games.list_players", { files: editor.files })
      .then(({ players, error }) => {
        if (error === STOPPED) listedStamp = "";
        if (players) memory.set("players", players);
        byId("players-fault").textContent = error === STOPPED ? "" : (error ?? "");
        offerPlayers();
      });
  }

  function earlierVersions(): Version[] {
    return work.versions().filter(({ files }) => !same(files, editor.files));
  }

  function offerVersions(): void {
    const select = byId<HTMLSelectElement>("other-version");
    const label = (each: Version) => [versionTitle(each), ...versionScores(each)].join(" · ");
    const versions = earlierVersions().reverse();
    offer(
      select,
      versions.map((each) => [`${each.time}`, label(each)]),
      chosenVersion,
    );
    byId("comparing").hidden = !versions.length;
  }

  function showStale(): void {
    const files = shown?.versions.at(-1);
    byId("game-stale").hidden = !shown?.page || !files || same(files, editor.files);
  }

  function show(run?: Run): void {
    shown = run;
    byId("game-text").textContent = run?.text ?? "";
    byId("game-fault").textContent = run?.error ?? "";
    byId("no-game").hidden = true;
    byId("back-to-games").hidden = !run?.from;
    frame.show(run?.page);
    if (run?.page) byId("live").hidden = true;
    showStale();
  }

  /** The games come one seed at a time, so that those before a Stop still make a page. */
  async function playMany(values: Form, versions: Files[]): Promise<Outcome> {
    const played: unknown[] = [];
    const details = { form: values, versions };
    const { error, place } = await runner.run("Playing", "games.play_many", details, (news) => {
      if (news.played) played[news.number ?? 0] = news.played;
    });
    if (!played.length) return { error, place };
    const outcome = await runner.run("Adding up", "games.show_many", { form: values, played });
    const agent = `${values.agent?.replace(/.*:/, "")} ${values.options}`.trim();
    const players = `${agent} against ${values.ghost} on ${values.maze}`;
    versions.forEach((files, index) => {
      const mean = outcome.means?.[index];
      if (mean) work.score(files, players, `mean ${mean} in ${played.length} games`);
    });
    const stopped = `Stopped after ${played.length} of ${values.games} games.`;
    return { ...outcome, error: outcome.error ?? (error === STOPPED ? stopped : error), place };
  }

  /** A game that has ended is kept, if the student stops the search for its reasons. */
  async function playOne(job: string, values: Form, files?: Files): Promise<Outcome> {
    let soFar: Outcome | undefined;
    const outcome = await runner.run("Playing", `games.${job}`, { form: values, files }, (news) => {
      if (news.frame) showFrame(news.frame, 0);
      soFar = news.soFar ?? soFar;
    });
    return outcome.error === STOPPED ? (soFar ?? outcome) : outcome;
  }

  async function start(job: string, values: Form, versions: Files[], from?: Run): Promise<void> {
    if (runner.isBusy) return;
    steering.end();
    show();
    editor.mark("games", []);
    byId("live").hidden = true;
    work.keep(editor.files, "Played");
    const playing = job === "many" ? playMany(values, versions) : playOne(job, values, versions[0]);
    const run = { ...(await playing), form: values, versions, from };
    await runner.keep("game", run.page ? run : from);
    show(run);
    if (run.page || run.frame) makeRoom(byId("live"));
    // A page needs the whole width, unless the student has gone back to the code meanwhile.
    if (run.page && !run.place && byId("games").contains(document.activeElement)) showCode(false);
    if (run.place && same(versions.at(-1) ?? {}, editor.files)) {
      editor.mark("games", [{ ...run.place, words: run.error?.trim().split("\n").at(-1) ?? "" }]);
      editor.reveal(run.place, false);
    }
    if (run.frame) {
      showFrame(run.frame, 0);
      steering.begin();
    }
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    const job = (event.submitter as HTMLButtonElement | null)?.value ?? "watch";
    if (runner.isBusy) return;
    if (!memory.get("players")) await runner.wait("Finding your agents", listing);
    const values = formValues(form);
    memory.set("game-form", values);
    values.seed = values.seed?.trim() || `${Math.floor(Math.random() * MAX_SEED)}`;
    if (job !== "compare") return start(job, values, [editor.files]);
    const time = Number(byId<HTMLSelectElement>("other-version").value);
    const other = work.versions().find((each) => each.time === time);
    if (other) start("many", values, [other.files, editor.files]);
  };
  frame.onWatch = ({ seed = "", agent }) => {
    if (!shown) return;
    const files = shown.versions.at(Number(agent ?? -1));
    if (files) start("watch", { ...shown.form, seed }, [files], shown);
  };
  byId("back-to-games").onclick = async () => {
    const run = shown?.from;
    await runner.keep("game", run);
    show(run);
  };
  linkCommands(async (fields) => {
    showTab("games");
    await listing;
    const options = [...byId<HTMLSelectElement>("agent").options];
    const agent = options.find(({ text }) => text === fields.agent)?.value ?? "";
    form.reset();
    fillForm(form, { ...formValues(form), ...fields, agent });
    memory.set("game-form", formValues(form));
    form.querySelector("details")?.setAttribute("open", "");
    form.querySelector<HTMLElement>(`[value=${fields.agent ? "watch" : "start_game"}]`)?.focus();
  });
  byId("other-version").onchange = ({ target }) => {
    chosenVersion = (target as HTMLSelectElement).value;
  };
  form.oninput = () => memory.set("game-form", formValues(form));
  const refresh = () => {
    updatePlayers();
    offerVersions();
  };
  for (const kind of ["shown", "pointerenter", "focusin"])
    byId("games").addEventListener(kind, refresh);
  workspace.watchers.push(showStale);
  offerPlayers();
  if (memory.get("game-form")) fillForm(form, saved());
  memory.getLarge<Run>("game").then((run) => run && !shown && !runner.isBusy && show(run));
}
