/** The Games tab: watching an agent, running many games, comparing two versions, and playing. */

import { Steering, showFrame } from "./board";
import { byId, fillForm, formValues, make } from "./dom";
import { PageFrame } from "./frames";
import { makeRoom, showCode } from "./layout";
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
  let manyGames: Run | undefined;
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
    byId("back-to-games").hidden = !manyGames || !run || run === manyGames;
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
    const players = `${values.agent?.replace(/.*:/, "")} on ${values.maze}`;
    versions.forEach((files, index) => {
      const mean = outcome.means?.[index];
      if (mean) work.score(files, players, `mean ${mean} in ${played.length} games`);
    });
    const stopped = `Stopped after ${played.length} of ${values.games} games.`;
    return { ...outcome, error: outcome.error ?? (error === STOPPED ? stopped : error), place };
  }

  async function start(job: string, values: Form, versions: Files[]): Promise<void> {
    if (runner.isBusy) return;
    steering.end();
    show();
    editor.mark("games", []);
    byId("live").hidden = true;
    work.keep(editor.files, "Played");
    const details = { form: values, files: versions.at(-1) };
    const outcome =
      job === "many"
        ? await playMany(values, versions)
        : await runner.run(
            "Playing",
            `games.${job}`,
            details,
            (news) => news.frame && showFrame(news.frame, 0),
          );
    const run = { ...outcome, form: values, versions };
    if (job === "many") manyGames = run;
    await runner.keep("game", run.page ? run : undefined);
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
    if (job !== "start_game") manyGames = undefined;
    if (job !== "compare") return start(job, values, [editor.files]);
    const time = Number(byId<HTMLSelectElement>("other-version").value);
    const other = work.versions().find((each) => each.time === time);
    if (other) start("many", values, [other.files, editor.files]);
  };
  frame.onWatch = ({ seed = "", agent }) => {
    if (!shown) return;
    manyGames = shown;
    const files = shown.versions.at(Number(agent ?? -1));
    if (files) start("watch", { ...shown.form, seed }, [files]);
  };
  byId("back-to-games").onclick = async () => {
    await runner.keep("game", manyGames);
    show(manyGames);
  };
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
