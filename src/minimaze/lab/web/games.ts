/** Watching an agent, running many games, and playing one. */

import { showFrame } from "./board";
import { byId, formValues, make } from "./dom";
import { makeRoom, showPage } from "./layout";
import type { Files, Outcome } from "./protocol";
import type { Python } from "./python";
import type { Runner } from "./runner";
import { Steering } from "./steering";
import type { Workspace } from "./workspace";

/** The student's agents and ghosts, as `file:Class`. Read from the text, which may not compile. */
function findAgents(files: Files): { agents: string[]; ghosts: string[] } {
  const agents: string[] = [];
  const ghosts: string[] = [];
  for (const [file, text] of Object.entries(files)) {
    for (const [line, name] of text.matchAll(/^class\s+(\w+).*/gm)) {
      if (!/agent|ghost/i.test(line) || name === "MultiAgentSearchAgent") continue;
      (/\(.*Ghost/.test(line) ? ghosts : agents).push(`${file}:${name}`);
    }
  }
  return { agents, ghosts };
}

function offer(groupId: string, names: string[]): void {
  const group = byId<HTMLOptGroupElement>(groupId);
  const select = group.parentElement as HTMLSelectElement;
  if (`${[...group.querySelectorAll("option")].map(({ value }) => value)}` === `${names}`) return;
  const chosen = select.value;
  group.replaceChildren(
    ...names.map((value) => make("option", { value }, value.split(":")[1] ?? "")),
  );
  group.hidden = !names.length;
  select.value = chosen;
  if (select.selectedIndex < 0) select.selectedIndex = 0;
}

export function setUpGames(workspace: Workspace, runner: Runner, python: Python): void {
  const { editor } = workspace;
  const form = byId<HTMLFormElement>("game-form");
  const steering = new Steering(python, showOutcome);

  function offerAgents(): void {
    const { agents, ghosts } = findAgents(editor.files);
    offer("own-agents", agents);
    offer("own-ghosts", ghosts);
  }

  function showOutcome({ page, text, error, place }: Outcome): void {
    byId("game-text").textContent = text ?? "";
    byId("game-fault").textContent = error ?? "";
    showPage("game-page", page);
    if (page) byId("live").hidden = true;
    if (!place) return;
    editor.mark([{ ...place, words: error?.trim().split("\n").at(-1) ?? "" }]);
    editor.reveal(place, false);
  }

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (runner.isBusy) return;
    const job = (event.submitter as HTMLButtonElement | null)?.value ?? "watch";
    steering.end();
    showOutcome({});
    byId("live").hidden = byId("no-game").hidden = true;
    workspace.work.keep(editor.files, "Played");
    const outcome = await runner.run("Playing", job, { form: formValues(form) }, ({ frame }) => {
      if (frame) showFrame(frame, 0);
    });
    showOutcome(outcome);
    if (outcome.frame) {
      showFrame(outcome.frame, 0);
      makeRoom(byId("live"));
      steering.begin();
    }
  };
  workspace.watchers.push(offerAgents);
  offerAgents();
  byId<HTMLSelectElement>("agent").selectedIndex = 0;
}
